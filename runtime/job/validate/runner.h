#pragma once

#include "runtime/ir/executor.h"

namespace rulec::validate {

/// A model with its session. What it gives depends on the feed alone: each op that draws random numbers and
/// has no seed is given the same one, and each run starts from that. So the model should not be written.
class Runner {
public:
  /// The model's dialect must have a runtime. Once it is asked to `stop`, every load and run fails.
  static llvm::Expected<Runner> create(std::unique_ptr<Model> model, std::stop_token stop);

  Model& model() const { return *model_; }
  const execute::Executor& executor() const { return *executor_; }

  /// Makes a session, unless there is one. Later changes to the model do not reach it.
  llvm::Error load();
  void unload() { session_.reset(); }

  /// Values for inputs that the model lacks are ignored.
  llvm::Expected<std::vector<Tensor>> run(execute::Feed feed);
  /// Of the last run.
  bool hasHit(size_t probe) const { return session_->hasHit(probe); }

private:
  Runner(std::unique_ptr<Model> model, const execute::Executor& executor, std::stop_token stop);

  std::unique_ptr<Model> model_;
  const execute::Executor* executor_;
  std::stop_token stop_;
  std::unique_ptr<execute::Session> session_;
  bool isRandom_;
  /// A session's random numbers go on from run to run.
  bool hasDrawn_ = false;
};

} // namespace rulec::validate
