// Runs the functions of a plan statement by statement, for tools that want to see more than the outcome. It
// calls the same built-ins as the back ends, and never changes the graph.
#pragma once

#include "compiler/plan/plan.h"
#include "runtime/rewrite/match_context.h"
#include "runtime/rewrite/rewrite_listener.h"

namespace rulec::probe {

/// One call of a function.
struct Frame {
  struct Cell {
    Word word{};
    /// What computed it; null for a parameter.
    const plan::Statement* source = nullptr;
    bool isSet = false;
    /// The finished call that gave it.
    std::unique_ptr<Frame> callee;
  };

  const plan::Function* function = nullptr;
  std::vector<Cell> cells;
  /// The statement that is running, or that ended the call.
  const plan::Statement* current = nullptr;

  /// The statement that computed an operand; null for a parameter or a constant.
  const plan::Statement* sourceOf(const plan::Operand& operand) const {
    return operand.variable ? cells[*operand.variable].source : nullptr;
  }
};

/// The name of the built-in that a statement calls, if there is a statement and it does.
inline llvm::StringRef primitiveOf(const plan::Statement* statement) {
  return statement && statement->kind == plan::Statement::Call ? statement->primitive->name : "";
}

class Stepper : private RewriteListener {
public:
  explicit Stepper(const plan::Plan& plan) : plan_(plan), context_(*this) {}

  /// Calls a function in a fresh attempt in `graph`. Nothing if it declines. A rewrite that would be applied
  /// counts as a success.
  std::optional<Word> run(const plan::Function& function, llvm::ArrayRef<Word> arguments, Graph& graph);

  Word read(const plan::Operand& operand, const Frame& frame);
  template <WordSized T> T readAs(const plan::Operand& operand, const Frame& frame) {
    return fromWord<T>(read(operand, frame));
  }
  MatchContext& context() { return context_; }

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
  enum class Flow : uint8_t { Next, Decline, Leave, Return };

  Flow invoke(Frame& frame, Word& result);
  Flow run(const plan::Block& block, Frame& frame, Word& result);
  Flow step(const plan::Statement& statement, Frame& frame, Word& result);
  Flow call(const plan::Statement& statement, Frame& frame);
  Flow invoke(const plan::Statement& statement, Frame& frame);
  Flow loop(const plan::Statement& statement, Frame& frame, Word& result);
  Flow attempt(const plan::Block& block, Frame& frame, Word& result);
  Flow decline();

  void rejected(Fault fault, llvm::StringRef reason) override;
  bool allow(const RewriteSummary& rewrite) override;
  void erasing(const Node& /*node*/) override {}
  void applied(const RewriteSummary& /*rewrite*/, const RewriteEffects& /*effects*/) override {}

  const plan::Plan& plan_;
  MatchContext context_;
  std::vector<const Frame*> stack_;
  Progress progress_;
  /// How many `surely` enclose the current statement. To decline there is no setback.
  unsigned shielded_ = 0;
  /// How many loops do. Their statements are no progress, or a longer list would count as a nearer miss.
  unsigned looping_ = 0;
  std::string rejection_;
  bool wasAllowed_ = false;
};

} // namespace rulec::probe
