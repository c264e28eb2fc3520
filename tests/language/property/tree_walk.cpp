#include "tests/language/property/tree_walk.h"

#include "runtime/engine/interpreter/machine.h"
#include "runtime/engine/rewrite/match_context.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::property {

using check::Expr;

bool TreeWalk::hasAllThatIsRead(const Expr& expr) const {
  llvm::SmallVector<check::LocalId> boundInside;
  bool hasAll = true;
  expr.walk([&](const Expr& part) {
    if (part.kind == Expr::Let || part.kind == Expr::For)
      boundInside.push_back(part.local);
    else if (part.kind == Expr::Local && !llvm::is_contained(boundInside, part.local))
      hasAll &= locals_.contains(variant_.resolve(part.local));
  });
  return hasAll;
}

bool TreeWalk::run(llvm::ArrayRef<check::Step> steps) {
  return llvm::all_of(steps, [&](const check::Step& step) {
    Yielded none;
    const std::optional<Word> value = evaluate(step.value, none);
    if (value && step.local)
      bind(*step.local, *value);
    return value && (step.local || fromWord<bool>(*value));
  });
}

std::optional<Word> TreeWalk::evaluate(const Expr& expr, Yielded& yielded) {
  const auto operand = [&](size_t index) { return evaluate(expr.operands[index], yielded); };
  std::optional<Word> result = Word{};
  switch (expr.kind) {
  case Expr::Constant:
    return constant(expr);
  case Expr::Local:
    return locals_.at(variant_.resolve(expr.local));
  case Expr::Call:
  case Expr::Invoke:
    return call(expr, yielded);
  case Expr::Collect:
  case Expr::Any:
  case Expr::First:
    return gather(expr);
  case Expr::Surely:
    return operand(0).value_or(toWord(false));
  case Expr::Sequence:
    for (size_t index = 0; index < expr.operands.size() && result && !yielded.hasStopped(); ++index)
      result = operand(index);
    return result;
  default:
    break;
  }

  // The other kinds need the value of their first operand.
  const std::optional<Word> first = operand(0);
  if (!first)
    return std::nullopt;
  switch (expr.kind) {
  case Expr::If:
    return operand(fromWord<bool>(*first) ? 1 : 2);
  case Expr::Let:
  case Expr::Assign:
    bind(expr.local, *first);
    return expr.operands.size() > 1 ? operand(1) : result;
  case Expr::Copy:
    return first;
  case Expr::Require:
    return fromWord<bool>(*first) ? result : std::nullopt;
  case Expr::For:
    for (const Word element : fromWord<List<Word>>(*first)) {
      bind(expr.local, element);
      result = operand(1);
      if (!result || yielded.hasStopped())
        break;
    }
    return result;
  case Expr::Yield:
    yielded.words.push_back(*first);
    return result;
  default:
    llvm_unreachable("every kind is in one of the two switches");
  }
}

Word TreeWalk::constant(const Expr& expr) {
  if (expr.type.is(check::Type::Str))
    return toWord(Text::copy(context_.scratch(), expr.text));
  return expr.type.is(check::Type::List) ? toWord(List<Word>()) : expr.word;
}

std::optional<Word> TreeWalk::call(const Expr& expr, Yielded& yielded) {
  llvm::SmallVector<Word> arguments;
  for (const Expr& operand : expr.operands) {
    const std::optional<Word> argument = evaluate(operand, yielded);
    if (!argument)
      return std::nullopt;
    arguments.push_back(*argument);
  }

  if (expr.kind == Expr::Invoke) {
    for (const auto& [parameter, argument] : llvm::zip_equal(expr.function->parameters, arguments))
      bind(parameter, argument);
    return evaluate(expr.function->body, yielded);
  }
  return bytecode::callBuiltin(context_, static_cast<uint32_t>(expr.primitive->overload), arguments);
}

std::optional<Word> TreeWalk::gather(const Expr& expr) {
  Yielded yielded{expr.kind, {}};
  if (!evaluate(expr.operands[0], yielded))
    return std::nullopt;
  if (expr.kind == Expr::First)
    return yielded.hasStopped() ? std::optional(yielded.words.front()) : std::nullopt;
  if (expr.kind == Expr::Any)
    return toWord(yielded.hasStopped());
  return toWord(List<Word>::copy(context_.scratch(), yielded.words));
}

} // namespace rulec::property
