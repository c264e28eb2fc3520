#include "tools/verify/isolate.h"

#include "runtime/support/error.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace rulec::verify {
namespace {

/// Processor time does not depend on the load. The clock is for a task that waits forever.
constexpr time_t processorSeconds = 3;
constexpr unsigned clockSeconds = 120;

/// Precedes each answer in the pipe.
struct Header {
  size_t task;
  size_t size;
};

[[noreturn]] void serve(int pipe, size_t first, size_t taskCount,
                        llvm::function_ref<bool(size_t, Answer)> task) {
  // A crash here is an answer, and should leave no stack trace or core file.
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF, SIGALRM})
    std::signal(signal, SIG_DFL);
  const rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);

  llvm::raw_fd_ostream out(pipe, /*shouldClose=*/false);
  for (size_t index = first; index < taskCount; ++index) {
    const auto answer = [&](llvm::StringRef text) {
      const Header header{index, text.size()};
      out << llvm::StringRef(reinterpret_cast<const char*>(&header), sizeof(header)) << text;
      out.flush();
    };
    const itimerval limit{{}, {processorSeconds, 0}};
    setitimer(ITIMER_PROF, &limit, nullptr);
    alarm(clockSeconds);
    answer("");
    if (!task(index, answer))
      break;
  }
  _exit(0);
}

llvm::Error cannotStart() { return failure("cannot start a process: {}", llvm::sys::StrError()); }

} // namespace

llvm::Expected<std::vector<std::string>> runIsolated(size_t taskCount,
                                                     llvm::function_ref<bool(size_t, Answer)> task) {
  std::vector<std::string> answers;
  while (answers.size() < taskCount) {
    int ends[2];
    if (pipe(ends) != 0)
      return cannotStart();
    const size_t first = answers.size();
    const pid_t child = fork();
    if (child == 0) {
      close(ends[0]);
      serve(ends[1], first, taskCount, task);
    }
    llvm::Error error = child < 0 ? cannotStart() : llvm::Error::success();
    close(ends[1]);
    llvm::SmallString<0> bytes;
    error = llvm::joinErrors(std::move(error), llvm::sys::fs::readNativeFileToEOF(ends[0], bytes));
    close(ends[0]);
    int status = 0;
    if (child > 0)
      llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
    if (error)
      return error;

    answers.emplace_back();
    for (llvm::StringRef rest = bytes; rest.size() >= sizeof(Header);) {
      Header header{};
      std::memcpy(&header, rest.data(), sizeof(header));
      answers.resize(header.task + 1);
      answers.back() = rest.substr(sizeof(header), header.size);
      rest = rest.substr(sizeof(header) + header.size);
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
      break;
  }
  return answers;
}

} // namespace rulec::verify
