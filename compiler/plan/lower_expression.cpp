#include "compiler/plan/lower_expression.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rulec::plan {
namespace {

using check::Expr;

Operand unit() { return constant(Type::Unit, Word{}); }

bool isBool(const Expr& expr, bool value) {
  return expr.kind == Expr::Constant && expr.word == toWord(value);
}

/// Whether two values of the type are equal exactly when their words are.
bool comparesByWord(const Type& type) {
  return llvm::is_contained({Type::Bool, Type::Int, Type::DType, Type::Op}, type.kind());
}

} // namespace

std::optional<bool> onlyBranchFor(const Expr& expr, bool outcome) {
  if (expr.kind == Expr::If)
    for (const bool taken : {true, false})
      if (isBool(expr.operands[taken ? 2 : 1], !outcome))
        return taken;
  return std::nullopt;
}

Span textToBlame(const Expr& condition, bool outcome, Span enclosing) {
  if (outcome)
    return condition.isWritten ? condition.span : enclosing;
  return condition.denial.begin ? condition.denial : enclosing;
}

void ExpressionLowering::bind(check::LocalId local, Operand value) {
  builder_.suggestName(value, program_.locals[local].name);
  locals_[resolve(local)] = value;
}

const Operand* ExpressionLowering::find(check::LocalId local) const {
  const auto found = locals_.find(resolve(local));
  return found == locals_.end() ? nullptr : &found->second;
}

void ExpressionLowering::bindLength(check::LocalId star, std::function<Operand()> measure) {
  lengths_[resolve(star)] = std::move(measure);
}

bool ExpressionLowering::measuresUnlistedStar(const Expr& expr) const {
  return expr.calls(Instruction::Length) && expr.operands[0].kind == Expr::Local &&
         !find(expr.operands[0].local) && lengths_.contains(resolve(expr.operands[0].local));
}

std::vector<Operand> ExpressionLowering::lowerAll(llvm::ArrayRef<Expr> exprs) {
  std::vector<Operand> operands;
  operands.reserve(exprs.size());
  for (const Expr& expr : exprs)
    operands.push_back(lower(expr));
  return operands;
}

Operand ExpressionLowering::lower(const Expr& expr) {
  const llvm::ArrayRef<Expr> operands = expr.operands;
  switch (expr.kind) {
  case Expr::Constant:
    return {expr.type, std::nullopt, expr.word, expr.text};
  case Expr::Local:
    return *find(expr.local);
  case Expr::Call:
    if (measuresUnlistedStar(expr))
      return lengths_.at(resolve(operands[0].local))();
    return builder_.call(*expr.primitive, lowerAll(operands), expr.type, expr.span);
  case Expr::Invoke:
    return builder_.invoke(functions_.at(expr.function), lowerAll(operands), expr.type, expr.span);
  case Expr::If:
    return lowerIf(expr);
  case Expr::Let:
    bind(expr.local, lower(operands[0]));
    return operands.size() > 1 ? lower(operands[1]) : unit();
  case Expr::Sequence:
    return operands.empty() ? unit() : lowerAll(operands).back();
  case Expr::Require:
    require(operands[0]);
    return unit();
  case Expr::Surely: {
    const auto purpose = builder_.serve(Purpose::Surely);
    Operand holds = builder_.declare(boolConstant(false));
    builder_.enclose(Statement::Try, [&] { builder_.assign(holds, lower(operands[0])); });
    return holds;
  }
  case Expr::Collect:
    return lowerCollect(expr);
  case Expr::Any:
    return lowerAny(expr);
  case Expr::First:
    return lowerFirst(expr);
  case Expr::For:
    builder_.forEach(lower(operands[0]), expr.span, [&](const Operand& element) {
      bind(expr.local, element);
      lower(operands[1]);
    });
    return unit();
  case Expr::Yield:
    sink_(operands[0]);
    return unit();
  case Expr::Copy:
    return builder_.declare(lower(operands[0]));
  case Expr::Assign: {
    const Operand value = lower(operands[0]);
    builder_.assign(*find(expr.local), value);
    return unit();
  }
  }
  llvm_unreachable("every kind returns");
}

Operand ExpressionLowering::lowerIf(const Expr& expr) {
  const bool isNegated = expr.operands[0].calls(Instruction::Not);
  const Operand condition = lower(isNegated ? expr.operands[0].operands[0] : expr.operands[0]);
  const Operand result = expr.type.is(Type::Unit) ? unit() : builder_.declare(constant(expr.type, Word{}));
  auto lowerBranch = [&](const Expr& branch) {
    Operand value = lower(branch);
    if (result.variable)
      builder_.assign(result, value);
  };
  builder_.branch(
      condition, [&] { lowerBranch(expr.operands[isNegated ? 2 : 1]); },
      [&] { lowerBranch(expr.operands[isNegated ? 1 : 2]); });
  return result;
}

void ExpressionLowering::lowerYielding(const Expr& body, Sink sink) {
  const llvm::SaveAndRestore outer(sink_, sink);
  lower(body);
}

Operand ExpressionLowering::lowerCollect(const Expr& expr) {
  const Expr& body = expr.operands[0];
  if (expr.yieldsOfLiteral()) {
    std::vector<Operand> elements;
    lowerYielding(body, [&](const Expr& element) { elements.push_back(lower(element)); });
    return builder_.makeList(expr.type, std::move(elements), expr.span);
  }
  const Operand buffer = builder_.startList(expr.span);
  lowerYielding(body, [&](const Expr& element) { builder_.appendTo(buffer, lower(element), expr.span); });
  return builder_.finishList(buffer, expr.type, expr.span);
}

Operand ExpressionLowering::lowerAny(const Expr& expr) {
  Operand found = builder_.declare(boolConstant(false));
  auto stop = [&] {
    builder_.assign(found, boolConstant(true));
    builder_.add(Statement::Leave);
  };
  builder_.enclose(Statement::Search, [&] {
    lowerYielding(expr.operands[0],
                  [&](const Expr& element) { builder_.branch(lower(element), stop, [] {}); });
  });
  return found;
}

Operand ExpressionLowering::lowerFirst(const Expr& expr) {
  const Operand found = builder_.declare(boolConstant(false));
  Operand first = builder_.declare(constant(expr.type, Word{}));
  builder_.enclose(Statement::Search, [&] {
    lowerYielding(expr.operands[0], [&](const Expr& element) {
      builder_.assign(first, lower(element));
      builder_.assign(found, boolConstant(true));
      builder_.add(Statement::Leave);
    });
  });
  builder_.call(Overload::RequireFound, {found}, expr.span);
  return first;
}

void ExpressionLowering::require(const Expr& condition, bool outcome, Span blamed) {
  const llvm::ArrayRef<Expr> operands = condition.operands;
  blamed = textToBlame(condition, outcome, blamed);
  if (condition.calls(Instruction::Not))
    return require(operands[0], !outcome, blamed);
  if (condition.kind == Expr::Let) {
    bind(condition.local, lower(operands[0]));
    return require(operands[1], outcome, blamed);
  }
  if (const std::optional<bool> taken = onlyBranchFor(condition, outcome)) {
    require(operands[0], *taken, blamed);
    return require(operands[*taken ? 1 : 2], outcome, blamed);
  }
  // `all(...)`
  if (condition.kind == Expr::Any && !outcome)
    return lowerYielding(operands[0], [&](const Expr& element) { require(element, false, blamed); });

  const Span span = blamed.begin ? blamed : condition.span;
  if (outcome && condition.calls(Instruction::Equal) && operands[0].type == operands[1].type &&
      comparesByWord(operands[0].type))
    for (const unsigned side : {1, 0})
      if (operands[side].kind == Expr::Constant)
        return builder_.expect(lower(operands[1 - side]), lower(operands[side]), span);
  builder_.expect(lower(condition), boolConstant(outcome), span);
}

} // namespace rulec::plan
