// Conditions and assignments, and the blocks of them that an `fn` has.
#include "compiler/check/statements.h"

#include "compiler/check/descriptions.h"
#include "compiler/check/patterns.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

/// In how many variants of the rule `local` is the result of an op.
size_t countAsResult(const Rule& rule, LocalId local) {
  return llvm::count_if(rule.variants,
                        [&](const Variant& variant) { return variant.isResult(variant.resolve(local)); });
}

} // namespace

Expr ExpressionChecker::visit(const ast::BlockExpr& block, Span span, const Type& hint) {
  const Scope::Mark mark = scope_.mark();
  std::vector<Step> steps;
  StatementChecker statements(scope_, steps, Purpose::Binding);
  for (const ast::Section& line : block.lines) {
    if (line.kind == ast::Section::Kind::Before)
      diagnostics_.error(line.keyword,
                         "in an 'fn', a line before the result starts with 'let', 'when' or 'for'");
    else if (line.keyword.begin > block.value->span.begin && line.keyword.text() != "where")
      diagnostics_.error(line.keyword, "nothing can follow the result of an 'fn'");
    for (const ast::Statement& statement : line.statements)
      line.kind == ast::Section::Kind::When ? statements.checkCondition(statement)
                                            : statements.check(statement);
  }
  Expr value = infer(*block.value, hint);
  scope_.leave(mark);
  return blockOf(std::move(steps), std::move(value), span);
}

void StatementChecker::checkCondition(const ast::Statement& statement) {
  if (statement.kind != ast::Statement::Kind::Bare) {
    diagnostics_.error(statement.span,
                       "'when' takes a condition; use '==' to compare, or 'let' to bind a name");
    return;
  }
  steps_.push_back({Purpose::Guard, std::nullopt, expressions_.condition(*statement.value)});
  expressions_.assume(*statement.value, true);
}

void StatementChecker::check(const ast::Statement& statement) {
  const bool isBuilding = purpose_ == Purpose::Build;
  if (statement.kind == ast::Statement::Kind::Loop)
    checkLoop(statement);
  else if (statement.kind != ast::Statement::Kind::Assign)
    diagnostics_.error(statement.span, "expected 'NAME = ...' in '{}'", isBuilding ? "after" : "let");
  else if (const auto* member = statement.targets.front().as<ast::MemberExpr>();
           member && isBuilding && statement.targets.size() == 1)
    expressions_.assignProperty(*member, *statement.value, steps_);
  else
    checkAssignment(statement);
}

void StatementChecker::checkAssignment(const ast::Statement& statement) {
  const std::vector<Target> targets = targetsOf(statement);
  const ast::Expr& source = undescribed(*statement.value);
  const bool isPlainOp = expressions_.isPlainOp(source);
  // Several branches may ask, and a mistake in the targets is reported once.
  std::optional<ResultShape> shape;
  Expr value = expressions_.assigned(*statement.value, targets.size() > 1 || targets.front().isStar, [&] {
    if (!shape)
      shape = resultShape(targets, source.span);
    return *shape;
  });

  const auto star = llvm::find_if(targets, std::mem_fn(&Target::isStar));
  const std::optional<size_t> starPosition =
      star == targets.end() ? std::nullopt : std::optional<size_t>(star - targets.begin());
  std::vector<Expr> parts =
      targets.size() == 1 && !targets.front().length ? exprs(std::move(value))
      : llvm::count_if(targets, std::mem_fn(&Target::isStar)) > 1
          ? divide(std::move(value), targets)
          : expressions_.unpack(std::move(value), targets.size(), starPosition, purpose_, steps_);
  for (auto [target, part] : llvm::zip(targets, parts)) {
    const LocalId local = assign(target, std::move(part));
    if (target.length && !isPlainOp) {
      Expr length = build_.call(Instruction::Length, {build_.read(local, source.span)}, source.span);
      steps_.push_back(
          {Purpose::Unpacking, std::nullopt, build_.equal(std::move(length), *target.length, source.span)});
    }
  }
}

std::vector<StatementChecker::Target> StatementChecker::targetsOf(const ast::Statement& statement) {
  std::vector<Target> targets;
  for (const ast::Expr& syntax : statement.targets) {
    const auto* star = syntax.as<ast::StarExpr>();
    const auto* counted = star ? star->operand->as<ast::IndexExpr>() : nullptr;
    const ast::Expr& inner = counted ? *counted->base : star ? *star->operand : syntax;
    const ast::NameExpr* name = coreName(inner);
    if (!inner.is<ast::NameExpr>())
      diagnostics_.error(inner.span, "expected a plain name on the left of '='");
    Target& target = targets.emplace_back(
        Target{name ? llvm::StringRef(name->name) : "_", inner.span, star != nullptr, {}, {}});
    if (counted)
      target.length =
          evaluate(build_.call(Instruction::StarLength,
                               exprs(expressions_.check(*counted->index, Type::Int, "the length of a star")),
                               counted->index->span));
    target.replaced = replacedBy(target.name, target.span);
  }
  return targets;
}

/// Several stars can share a list if the length of each is stated, or is that of the results it replaces.
std::vector<Expr> StatementChecker::divide(Expr value, llvm::ArrayRef<Target> targets) {
  const Span span = value.span;
  const Expr whole = evaluate(std::move(value));
  std::vector<Expr> parts;
  Expr begin = intConstant(0, span);
  for (const Target& target : targets) {
    if (target.isStar && !target.length && !target.replaced)
      diagnostics_.error(target.span, "next to another star, this one needs a length, as in '*{}[n]'",
                         target.name);
    const Expr length = !target.isStar                     ? intConstant(1, span)
                        : target.length || target.replaced ? lengthOfResults(target)
                                                           : errorExpr(span);
    Expr end = evaluate(build_.call(Instruction::Add, {begin, length}, span));
    parts.push_back(target.isStar
                        ? build_.call(Instruction::Slice, {whole, begin, end, intConstant(1, span)}, span)
                        : build_.call(Instruction::At, {whole, begin}, span));
    begin = std::move(end);
  }
  steps_.push_back({Purpose::Unpacking, std::nullopt,
                    build_.equal(build_.call(Instruction::Length, {whole}, span), begin, span)});
  return parts;
}

/// The matched result that assigning to `name` replaces, if any.
std::optional<LocalId> StatementChecker::replacedBy(llvm::StringRef name, Span span) {
  if (!replacements_)
    return std::nullopt;
  const Rule& rule = *scope_.rule;
  const auto binding = llvm::find_if(
      rule.bindings, [&](LocalId local) { return checker_.program.locals[local].name == name; });
  const size_t asResult = binding == rule.bindings.end() ? 0 : countAsResult(rule, *binding);
  if (asResult == 0)
    return std::nullopt;
  if (asResult < rule.variants.size())
    diagnostics_.error(
        span, "'{}' cannot be replaced, since it is the result of an op in only some alternatives", name);
  checker_.program.locals[*binding].isUsed = true;
  return *binding;
}

std::optional<LocalId> StatementChecker::carriedResult(llvm::StringRef name) const {
  const auto found = carriedResults_.find(name);
  return found == carriedResults_.end() ? std::nullopt : std::optional(found->second);
}

/// An op has as many results as there are targets, where a star counts for its length.
ResultShape StatementChecker::resultShape(llvm::ArrayRef<Target> targets, Span span) {
  ResultShape shape;
  shape.writtenCount = targets.size() - llvm::count_if(targets, std::mem_fn(&Target::isStar));
  shape.hasStar = shape.writtenCount < targets.size();
  if (shape.hasStar || targets.size() > 1)
    shape.count = intConstant(static_cast<int64_t>(shape.writtenCount), span);
  for (const Target& target : targets)
    if (target.isStar)
      shape.count = build_.call(Instruction::Add, {*shape.count, lengthOfResults(target)}, span);
  if (const std::optional<LocalId> first = targets.front().replaced;
      first && checker_.program.locals[*first].type.is(Type::Value))
    shape.replaced = build_.read(*first, span);
  return shape;
}

/// Unless it states one, a star is as long as the star of results in `before`, or as the one of its name.
Expr StatementChecker::lengthOfResults(const Target& star) {
  if (star.length)
    return *star.length;
  if (scope_.rule && scope_.rule->variants.empty())
    return errorExpr(star.span);
  std::vector<LocalId> matched;
  for (const LocalId local : scope_.rule ? llvm::ArrayRef(scope_.rule->bindings) : llvm::ArrayRef<LocalId>())
    if (checker_.program.locals[local].type.is(Type::List) &&
        countAsResult(*scope_.rule, local) == scope_.rule->variants.size())
      matched.push_back(local);

  const auto model = matched.size() == 1 ? matched.begin() : llvm::find_if(matched, [&](LocalId local) {
    return checker_.program.locals[local].name == star.name;
  });
  if (model == matched.end()) {
    diagnostics_.error(star.span, "the number of results is not known here{}; state it, as in '*{}[n]'",
                       matched.empty() ? "" : ", since 'before' has several stars of results", star.name);
    return errorExpr(star.span);
  }
  checker_.program.locals[*model].isUsed = true;
  return build_.call(Instruction::Length, {build_.read(*model, star.span)}, star.span);
}

/// `y = none` removes a result that nothing reads.
Expr StatementChecker::nothingFor(Expr old) {
  const Span span = old.span;
  if (!old.type.is(Type::List))
    return build_.call(Instruction::Nothing, exprs(std::move(old)), span);
  Expr each =
      build_.forEach(std::move(old), [&](Expr element) { return yield(nothingFor(std::move(element))); });
  return makeExpr(Expr::Collect, Type::list(Type::Value), span, exprs(std::move(each)));
}

LocalId StatementChecker::assign(const Target& target, Expr value) {
  if (const std::optional<LocalId> result = target.replaced ? target.replaced : carriedResult(target.name);
      result && value.type == Type::optional(Type::Never))
    value = nothingFor(build_.read(*result, value.span));
  if (target.replaced) {
    const bool isList = checker_.program.locals[*target.replaced].type.is(Type::List);
    value = build_.expect(std::move(value), isList ? Type::list(Type::Value) : Type::Value,
                          fmt::format("the replacement of '{}'", target.name));
  }
  const LocalId local = scope_.declare(target.name, value.type, target.span);
  steps_.push_back({purpose_, local, std::move(value)});
  if (target.replaced) {
    checker_.program.locals[local].isUsed = true;
    (*replacements_)[*target.replaced] = local;
  }
  return local;
}

Expr StatementChecker::evaluate(Expr value) {
  Expr result = build_.read(build_.addLocal(value.type, value.span), value.span);
  steps_.push_back({purpose_, result.local, std::move(value)});
  return result;
}

} // namespace rulec::check
