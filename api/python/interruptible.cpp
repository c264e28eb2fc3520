#include "api/python/interruptible.h"

#include <nanobind/nanobind.h>

#include <condition_variable>
#include <mutex>
#include <pthread.h>
#include <unistd.h>

namespace rulec::python {
namespace {

constexpr std::chrono::milliseconds pollingInterval(10);
/// What the highest limits on nesting need. The default for a thread may be less.
constexpr size_t stackBytes = size_t{8} << 20;

/// A thread that is stopped and joined with this object, whose owner holds the GIL. `std::jthread` takes no
/// size for its stack.
class Worker {
public:
  enum class State : uint8_t { Working, Paused, Ended };

  explicit Worker(Work work) : work_(work) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stackBytes);
    const int status = pthread_create(&thread_, &attributes, run, this);
    pthread_attr_destroy(&attributes);
    if (status != 0)
      throw std::bad_alloc();
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    const nanobind::gil_scoped_release released;
    stop_.request_stop();
    pthread_join(thread_, nullptr);
  }

  /// Waits, without the GIL, for the work to pause or end. The main thread waits only a moment. No other has
  /// signals to handle, and one that took the GIL while Python exits would be killed in the attempt.
  State poll() {
    const nanobind::gil_scoped_release released;
    std::unique_lock lock(mutex_);
    const auto hasStopped = [&] { return state_ != State::Working; };
    if (gettid() == getpid())
      changed_.wait_for(lock, pollingInterval, hasStopped);
    else
      changed_.wait(lock, hasStopped);
    return state_;
  }
  void resume() { enter(State::Working); }
  /// The work must have ended.
  void rethrow() const {
    if (thrown_)
      std::rethrow_exception(thrown_);
  }

private:
  static void* run(void* self) {
    Worker& worker = *static_cast<Worker*>(self);
    try {
      worker.work_(worker.stop_.get_token(), [&] { worker.pause(); });
    } catch (...) {
      worker.thrown_ = std::current_exception();
    }
    worker.enter(State::Ended);
    return nullptr;
  }

  void pause() {
    enter(State::Paused);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop_.get_token(), [&] { return state_ != State::Paused; });
  }

  void enter(State state) {
    const std::scoped_lock lock(mutex_);
    state_ = state;
    changed_.notify_all();
  }

  Work work_;
  std::stop_source stop_;
  std::exception_ptr thrown_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  State state_ = State::Working;
  pthread_t thread_{};
};

} // namespace

void runInterruptibly(Work work, llvm::function_ref<void()> catchUp) {
  Worker worker(work);
  while (true) {
    const Worker::State state = worker.poll();
    if (PyErr_CheckSignals() != 0)
      throw nanobind::python_error();
    if (state == Worker::State::Working)
      continue;
    catchUp();
    if (state == Worker::State::Ended)
      return worker.rethrow();
    worker.resume();
  }
}

} // namespace rulec::python
