// Walks a plan, and keeps track of how far each way to match has come and why it was given up.
#pragma once

#include "tools/inspect/probe/walker.h"

namespace rulec::probe {

/// A rewrite that would be applied counts as a success.
class Stepper : public Walker {
public:
  using Walker::Walker;

  /// How far one way to match has come.
  struct Progress {
    bool hasMatchedPattern = false;
    unsigned ops = 0;
    unsigned statements = 0;

    auto operator<=>(const Progress&) const = default;
  };

  /// Why one way to match was given up.
  struct Setback {
    Progress progress;
    /// The rule's frame and then those of the helpers that declined, each with its `current` statement.
    llvm::ArrayRef<const Frame*> frames;
    /// What the engine said, if it refused the rewrite.
    llvm::StringRef rejection;
    bool isInLoop = false;
  };

protected:
  virtual void declined(const Setback& /*setback*/) {}
  /// A `Rewrite` function has come to its end. False goes on to the next way to match.
  virtual bool accept(const Frame& /*rewrite*/) { return true; }

private:
  Flow invoke(Frame& frame) override;
  Flow step(const plan::Statement& statement, Frame& frame) override;
  Flow enter(const plan::Statement& statement, size_t turn, Frame& frame) override;
  void rejected(Fault fault, llvm::StringRef reason) override;
  bool allow(const RewriteSummary& rewrite) override;

  /// Otherwise it only passes on that something inside it has declined.
  bool isCauseOfDecline(const plan::Statement& statement, const Frame& frame);
  void reportSetback();

  std::vector<const Frame*> stack_;
  Progress progress_;
  /// Above 0 inside `surely`, also in the helpers that it calls. To decline there is no setback.
  unsigned shielded_ = 0;
  /// How many loops enclose the current statement. Their statements are no progress, or a longer list would
  /// count as a nearer miss.
  unsigned looping_ = 0;
  std::string rejection_;
  bool wasAllowed_ = false;
};

} // namespace rulec::probe
