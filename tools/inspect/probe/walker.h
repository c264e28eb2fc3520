// Runs the functions of a plan statement by statement, for tools that want to see more than the outcome. It
// calls the same built-ins as the back ends, and never changes the graph.
#pragma once

#include "compiler/plan/plan.h"
#include "runtime/engine/rewrite/match_context.h"
#include "runtime/engine/rewrite/rewrite_listener.h"

namespace rulec::probe {

/// One call of a function.
struct Frame {
  struct Cell {
    Word word{};
    /// What computed it; null for a parameter.
    const plan::Statement* source = nullptr;
    bool isSet = false;
    /// The finished call that gave it. Those that this made in turn are not kept.
    std::unique_ptr<Frame> callee;
  };

  const plan::Function* function = nullptr;
  std::vector<Cell> cells;
  /// The statement that is running, or that ended the call.
  const plan::Statement* current = nullptr;
  Word result{};

  /// The statement that computed an operand; null for a parameter or a constant.
  const plan::Statement* sourceOf(const plan::Operand& operand) const {
    return operand.variable ? cells[*operand.variable].source : nullptr;
  }
};

/// What a statement calls, if there is a statement and it does.
inline std::optional<check::Instruction> instructionOf(const plan::Statement* statement) {
  return statement && statement->primitive ? std::optional(statement->primitive->instruction) : std::nullopt;
}

/// Whether it reads a named argument. Its operands then begin with the node and the name.
inline bool readsArgument(const plan::Statement* statement) {
  return instructionOf(statement) == check::Instruction::Argument ||
         instructionOf(statement) == check::Instruction::ConstantArgument;
}

/// A tool watches by wrapping the virtual functions.
class Walker : protected RewriteListener {
public:
  /// The settings must have passed `checkSettings`.
  explicit Walker(const plan::Plan& plan, const OptionSettings& settings = {})
      : plan_(plan), context_(*this) {
    context_.options = llvm::cantFail(resolveOptions(plan.options, settings));
  }

  /// Calls a function in a fresh attempt in `graph`. Nothing if it declines.
  std::optional<Word> run(const plan::Function& function, llvm::ArrayRef<Word> arguments, Graph& graph);

  Word read(const plan::Operand& operand, const Frame& frame);
  template <WordSized T> T readAs(const plan::Operand& operand, const Frame& frame) {
    return fromWord<T>(read(operand, frame));
  }
  MatchContext& context() { return context_; }

protected:
  enum class Flow : uint8_t { Next, Decline, Leave, Return };

  virtual Flow invoke(Frame& frame) { return runBlock(frame.function->body, frame); }
  virtual Flow step(const plan::Statement& statement, Frame& frame);
  /// The body of a `Try`, or that of a loop for the element at `turn`.
  virtual Flow enter(const plan::Statement& statement, size_t /*turn*/, Frame& frame) {
    return runBlock(statement.body, frame);
  }

  void rejected(Fault /*fault*/, llvm::StringRef /*reason*/) override {}
  bool allow(const RewriteSummary& /*rewrite*/) override { return false; }

private:
  void erasing(const Node& /*node*/) final {}
  void applied(const RewriteSummary& /*rewrite*/, const GraphChange& /*change*/) final {}

  llvm::SmallVector<Word, 8> readOperands(const plan::Statement& statement, const Frame& frame);
  Flow runBlock(const plan::Block& block, Frame& frame);
  Flow callPrimitive(const plan::Statement& statement, Frame& frame);
  Flow callFunction(const plan::Statement& statement, Frame& frame);
  Flow loop(const plan::Statement& statement, Frame& frame);

  const plan::Plan& plan_;
  MatchContext context_;
};

} // namespace rulec::probe
