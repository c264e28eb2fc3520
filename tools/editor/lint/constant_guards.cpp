#include "tools/editor/lint/constant_guards.h"

#include "compiler/plan/lower_expression.h"
#include "tools/editor/lint/meaning.h"
#include "tools/inspect/probe/walker.h"

#include <set>

namespace rulec::lint {
namespace {

using check::Expr;
using check::Instruction;
using check::Step;

enum class Outcome : uint8_t { Varies, True, False, Declines };

/// A warning is not worth a wait, least of all in an editor.
class BriefWalker final : public probe::Walker {
public:
  using Walker::Walker;
  bool hasGivenUp() const { return steps_ > maxSteps; }

private:
  static constexpr size_t maxSteps = 100'000;

  Flow step(const plan::Statement& statement, probe::Frame& frame) override {
    return ++steps_ > maxSteps ? Flow::Decline : Walker::step(statement, frame);
  }

  size_t steps_ = 0;
};

class GuardJudge {
public:
  explicit GuardJudge(const CompiledRules& rules) : rules_(rules) {}

  void bind(const Step& step) {
    const Meaning meaning = meanings_.of(step.value, scope_);
    scope_.locals[*step.local] = meaning;
    if (isClosed(step.value))
      closedSteps_[*step.local] = &step;
  }

  Outcome judge(const Expr& condition) {
    if (isClosed(condition))
      return evaluate(condition);
    const llvm::ArrayRef<Expr> operands = condition.operands;
    if (condition.calls(Instruction::Not)) {
      const Outcome inner = judge(operands[0]);
      return inner == Outcome::True ? Outcome::False : inner == Outcome::False ? Outcome::True : inner;
    }
    if (condition.kind != Expr::If)
      return comparesWithItself(condition)
                 ? condition.calls(Instruction::Less) ? Outcome::False : Outcome::True
                 : Outcome::Varies;
    const Outcome test = judge(operands[0]);
    if (test != Outcome::Varies)
      return test == Outcome::Declines ? test : judge(operands[test == Outcome::True ? 1 : 2]);
    const Outcome then = judge(operands[1]);
    return then == judge(operands[2]) ? then : Outcome::Varies;
  }

private:
  /// A float differs from itself if it is `nan`, which is one way to ask for that.
  bool comparesWithItself(const Expr& condition) {
    return (condition.calls(Instruction::Equal) || condition.calls(Instruction::EqualLists) ||
            condition.calls(Instruction::Less) || condition.calls(Instruction::LessEqual)) &&
           !condition.operands[0].type.is(check::Type::Float) &&
           meanings_.of(condition.operands[0], scope_) == meanings_.of(condition.operands[1], scope_);
  }

  /// Whether it reads no option, and nothing of the model. The built-ins that do so unasked are those without
  /// parameters.
  bool isClosed(const Expr& expr, llvm::ArrayRef<check::LocalId> parameters = {}) {
    llvm::DenseSet<check::LocalId> own(llvm::from_range, parameters);
    bool isClosed = true;
    expr.walk([&](const Expr& part) {
      if (part.kind == Expr::Let || part.kind == Expr::For)
        own.insert(part.local);
      else if (part.kind == Expr::Local)
        isClosed &= own.contains(part.local) || closedSteps_.contains(part.local);
      else if (part.kind == Expr::Call)
        isClosed &=
            !part.operands.empty() && !part.calls(Instruction::StartNode) && !part.calls(Instruction::Option);
      else if (part.kind == Expr::Invoke)
        isClosed = isClosed && isClosedFunction(*part.function);
    });
    return isClosed;
  }

  bool isClosedFunction(const check::Function& function) {
    if (!closedFunctions_.contains(&function)) {
      const bool verdict = isClosed(function.body, function.parameters);
      closedFunctions_[&function] = verdict;
    }
    return closedFunctions_[&function];
  }

  /// Adds the steps that `expr` reads, directly or not. False if they are too many to wait for.
  bool gatherSteps(const Expr& expr, std::set<const Step*>& steps) const {
    constexpr size_t maxLets = 64;
    bool areFew = true;
    expr.walk([&](const Expr& part) {
      const Step* step = part.kind == Expr::Local ? closedSteps_.lookup(part.local) : nullptr;
      if (areFew && step && steps.insert(step).second)
        areFew = steps.size() <= maxLets && gatherSteps(step->value, steps);
    });
    return areFew;
  }

  Outcome evaluate(const Expr& condition) {
    if (condition.kind == Expr::Constant)
      return fromWord<bool>(condition.word) ? Outcome::True : Outcome::False;
    // The steps lie in one array, so the set has them in the order written.
    std::set<const Step*> steps;
    if (!gatherSteps(condition, steps))
      return Outcome::Varies;
    // A plan starts with the program's functions, in their order.
    plan::FunctionIndices indices;
    for (const auto& [index, function] : llvm::enumerate(rules_.program->functions))
      indices[&function] = index;
    plan::Function function;
    plan::FunctionBuilder builder(function, check::Purpose::Guard);
    plan::ExpressionLowering locals(*rules_.program, indices, builder);
    for (const Step* step : steps)
      locals.bind(*step->local, locals.lower(step->value));
    builder.add(plan::Statement::Return, {locals.lower(condition)});

    Model empty(*rules_.dialect, rules_.limits);
    Graph& graph = empty.addGraph(rules_.dialect->defaultOpsets());
    BriefWalker walker(*rules_.plan);
    const std::optional<Word> result = walker.run(function, {}, graph);
    if (walker.hasGivenUp())
      return Outcome::Varies;
    return !result ? Outcome::Declines : fromWord<bool>(*result) ? Outcome::True : Outcome::False;
  }

  const CompiledRules& rules_;
  Meanings meanings_;
  Meanings::Scope scope_;
  llvm::DenseMap<check::LocalId, const Step*> closedSteps_;
  llvm::DenseMap<const check::Function*, bool> closedFunctions_;
};

} // namespace

void warnOfConstantGuards(const GuardedRule& rule, const CompiledRules& rules, Diagnostics& diagnostics) {
  GuardJudge judge(rules);
  for (const Step& step : rule.guards) {
    if (step.local) {
      judge.bind(step);
      continue;
    }
    if (step.purpose != check::Purpose::Guard)
      continue;
    forEachConjunct(step.value, [&](const Expr& condition) {
      const Outcome outcome = judge.judge(condition);
      if (outcome == Outcome::True)
        diagnostics.warning(condition.span, "this condition is never false");
      else if (outcome != Outcome::Varies)
        diagnostics.warning(condition.span, "this condition {}, so the rule never fires",
                            outcome == Outcome::False ? "is never true" : "always declines");
    });
  }
}

} // namespace rulec::lint
