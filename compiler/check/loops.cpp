// `for`. Names are still bound only once: each one that a loop carries has a variable, which a turn copies as
// it begins and assigns as it ends. So nothing but those copies ever reads something that may change.
#include "compiler/check/appends.h"
#include "compiler/check/descriptions.h"
#include "compiler/check/statements.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

/// Conversions lead up short chains, such as from `none` to `int?` to `value?`. Only `xs = [xs]` goes on.
constexpr unsigned maxWidenings = 8;

/// From a name to the first place where a loop assigns to it.
using Assigned = llvm::MapVector<llvm::StringRef, Span>;

/// The name to which assigning to `target` gives a new meaning, or null.
const ast::Expr* nameBoundBy(const ast::Expr& target, const Scope& scope) {
  if (const auto* star = target.as<ast::StarExpr>()) {
    const auto* counted = star->operand->as<ast::IndexExpr>();
    return nameBoundBy(counted ? *counted->base : *star->operand, scope);
  }
  // Setting a property of a tensor makes its name mean a constant.
  const auto* member = target.as<ast::MemberExpr>();
  const ast::Expr& base = member ? *member->base : target;
  const auto* name = base.as<ast::NameExpr>();
  const std::optional<LocalId> local = name ? scope.find(name->name) : std::nullopt;
  return local && !(member && scope.checker.program.locals[*local].type.mentions(Type::Value)) ? &base
                                                                                               : nullptr;
}

/// The names in `scope` that the loop assigns to. Its own targets hide those outside.
Assigned assignedIn(const ast::LoopStatement& loop, const Scope& scope) {
  Assigned assigned;
  for (const ast::Statement& statement : loop.body) {
    if (statement.loop)
      for (const auto& inner : assignedIn(*statement.loop, scope))
        assigned.insert(inner);
    for (const ast::Expr& target : statement.targets)
      if (const ast::Expr* name = nameBoundBy(target, scope))
        assigned.try_emplace(name->as<ast::NameExpr>()->name, name->span);
  }
  for (const ast::ComprehensionExpr::Clause& clause : loop.clauses)
    for (const ast::Identifier& target : clause.targets)
      assigned.erase(target.text);
  return assigned;
}

Expr copyOf(Expr value) {
  const Type type = value.type;
  const Span span = value.span;
  return makeExpr(Expr::Copy, type, span, exprs(std::move(value)));
}

} // namespace

struct StatementChecker::Carried {
  llvm::StringRef name;
  Span span;
  Expr initial;
  /// Takes in the initial value and what every turn leaves.
  Type type;
  /// The matched result that the loop replaces by the last value.
  std::optional<LocalId> replaced;
  LocalId variable = 0;
  unsigned widenings = 0;
  bool hasWidened = false;
  /// Whether a turn reads what the one before it has left.
  bool isRead = false;
  /// Whether a turn reads what it leaves itself.
  bool isLastValueRead = false;
};

void StatementChecker::checkLoop(const ast::Statement& statement) {
  const ast::LoopStatement& loop = *statement.loop;
  const Expr list = expressions_.iterable(*loop.clauses.front().iterable);
  std::vector<Carried> carried = carriedBy(loop);

  // The types of the carried names depend on the body and the other way round, so it is checked until they
  // stand. What was reported while they were too narrow does not count.
  Expr turns;
  while (true) {
    const size_t reportsBefore = diagnostics_.reportCount();
    turns = checkTurns(loop, list, carried);
    if (llvm::none_of(carried, std::mem_fn(&Carried::hasWidened)))
      break;
    diagnostics_.withdraw(reportsBefore, statement.span);
  }

  for (Carried& each : carried) {
    steps_.push_back({purpose_, each.variable, copyOf(build_.convert(std::move(each.initial), each.type))});
    if (const std::vector<Expr*> appends = findAppends(turns, each.name, checker_.program);
        !appends.empty()) {
      const Expr buffer = evaluate(build_.call(Instruction::StartList, {}, each.span));
      for (Expr* append : appends)
        appendInPlace(*append, buffer);
    }
  }
  // Through this, whatever reads a carried name later depends on the loop.
  const Expr end = evaluate(std::move(turns));
  for (const Carried& each : carried) {
    const LocalId local = assign({each.name, each.span, false, {}, each.replaced},
                                 sequence({end, build_.read(each.variable, each.span)}, each.span));
    checker_.program.locals[local].isUsed |= each.isLastValueRead;
    if (each.isRead)
      scope_.usedByLoops.insert(local);
  }
}

std::vector<StatementChecker::Carried> StatementChecker::carriedBy(const ast::LoopStatement& loop) {
  std::vector<Carried> carried;
  for (const auto& [name, span] : assignedIn(loop, scope_)) {
    Expr initial = expressions_.infer({span, ast::NameExpr{name.str()}});
    const Type known = scope_.carriedTypes.lookup_or(span.begin, Type::Never);
    const Type type = commonType(initial.type, known).value_or(initial.type);
    carried.push_back({name, span, std::move(initial), type, replacedBy(name, span)});
  }
  return carried;
}

Expr StatementChecker::checkTurns(const ast::LoopStatement& loop, Expr list,
                                  llvm::MutableArrayRef<Carried> carried) {
  return build_.forEach(std::move(list), [&](Expr element) {
    const Span span = element.span;
    const Scope::Mark mark = scope_.mark();
    std::vector<Step> steps;
    StatementChecker turn(scope_, steps, purpose_);
    turn.bindTargets(loop.clauses.front().targets, std::move(element));
    // Each further clause unpacks a nested target, which is the one element of its list.
    for (const ast::ComprehensionExpr::Clause& clause : llvm::drop_begin(loop.clauses))
      turn.bindTargets(clause.targets,
                       expressions_.infer(clause.iterable->as<ast::ListExpr>()->elements.front()));

    std::vector<LocalId> copies;
    for (Carried& each : carried) {
      if (const std::optional<LocalId> result = each.replaced ? each.replaced : carriedResult(each.name))
        turn.carriedResults_[each.name] = *result;
      each.variable = build_.addLocal(each.type, each.span, each.name.str());
      copies.push_back(scope_.declare(each.name, each.type, each.span));
      steps.push_back({purpose_, copies.back(), copyOf(build_.read(each.variable, each.span))});
    }
    for (const ast::Statement& statement : loop.body)
      turn.check(statement);
    for (const auto [each, copy] : llvm::zip(carried, copies)) {
      each.isLastValueRead = checker_.program.locals[*scope_.find(each.name)].isUsed;
      each.isRead = std::exchange(checker_.program.locals[copy].isUsed, true);
      turn.handOn(each);
      scope_.carriedTypes[each.span.begin] = each.type;
    }
    scope_.leave(mark);
    return blockOf(std::move(steps), sequence({}, span), span);
  });
}

void StatementChecker::bindTargets(llvm::ArrayRef<ast::Identifier> targets, Expr element) {
  std::vector<Expr> parts = targets.size() == 1 ? exprs(std::move(element))
                                                : expressions_.unpack(std::move(element), targets.size(),
                                                                      std::nullopt, purpose_, steps_);
  for (auto [target, part] : llvm::zip(targets, parts)) {
    Origin origin = originOf(part, checker_.program);
    const LocalId local = assign({target.text, target.span, false, {}, {}}, std::move(part));
    checker_.program.locals[local].origin = std::move(origin);
  }
}

/// Ends a turn for one name, or finds that its type has to widen.
void StatementChecker::handOn(Carried& carried) {
  const Span span = checker_.program.locals[*scope_.find(carried.name)].span;
  Expr last = expressions_.infer({span, ast::NameExpr{carried.name.str()}});
  const std::optional<Type> common = last.isError() ? carried.type : commonType(carried.type, last.type);
  carried.hasWidened = common && *common != carried.type && carried.widenings++ < maxWidenings;
  if (carried.hasWidened)
    carried.type = *common;
  else if (!common)
    diagnostics_.error(span, "the loop carries '{}' as {}, so it cannot become {}", carried.name,
                       carried.type, last.type);
  else if (*common != carried.type)
    diagnostics_.error(span, "the type of '{}' grows with each turn of the loop", carried.name);
  else {
    Expr assignment =
        makeExpr(Expr::Assign, Type::Unit, span, exprs(build_.convert(std::move(last), carried.type)));
    assignment.local = carried.variable;
    evaluate(std::move(assignment));
  }
}

} // namespace rulec::check
