// Literals, names, lists and what takes them apart.
#include "compiler/check/expressions.h"

#include "compiler/check/descriptions.h"
#include "compiler/check/options.h"
#include "compiler/check/properties.h"
#include "runtime/ir/dialect.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace rulec::check {
namespace {

Type elementHint(const Type& hint) {
  const Type& present = hint.is(Type::Optional) ? hint.element() : hint;
  return present.is(Type::List) ? present.element() : Type();
}

/// Each subscript wraps the expression once more, and later stages recurse on depth.
bool admitsSubscripts(size_t count, Span span, Diagnostics& diagnostics) {
  constexpr size_t maxSubscripts = 16;
  if (count > maxSubscripts)
    diagnostics.error(span, "a tensor takes at most {} subscripts at once", maxSubscripts);
  return count <= maxSubscripts;
}

/// Why a form that the grammar allows cannot stand in an expression.
llvm::StringRef misplacement(const ast::Expr& syntax) {
  if (syntax.is<ast::StarExpr>())
    return "a star belongs in a list or among the arguments of an op";
  if (syntax.is<ast::ReadersExpr>())
    return "'reading' belongs in 'before'";
  if (syntax.is<ast::OptionalExpr>())
    return "'?' belongs in 'before'; here an optional is used by its plain name";
  if (syntax.is<ast::TypedExpr>())
    return "a type after ':' belongs in 'before'; here, compare '.dtype' and '.shape'";
  return "a subgraph can be written only as an argument of an op that is built";
}

} // namespace

Expr ExpressionChecker::infer(const ast::Expr& syntax, const Type& hint) {
  const Span span = syntax.span;
  Expr result = std::visit(
      [&]<typename Node>(const Node& node) {
        if constexpr (std::is_same_v<Node, ast::IntLiteral>) {
          return intConstant(node.value, span);
        } else if constexpr (std::is_same_v<Node, ast::FloatLiteral>) {
          return constant(Type::Float, node.value, span);
        } else if constexpr (std::is_same_v<Node, ast::BoolLiteral>) {
          return boolConstant(node.value, span);
        } else if constexpr (std::is_same_v<Node, ast::DTypeLiteral>) {
          return constant(Type::DType, node.value, span);
        } else if constexpr (std::is_same_v<Node, ast::NoneLiteral>) {
          return noneConstant(span);
        } else if constexpr (std::is_same_v<Node, ast::StringLiteral>) {
          return stringConstant(node.value, span);
        } else if constexpr (llvm::is_one_of<Node, ast::ErrorExpr, ast::StarExpr, ast::OptionalExpr,
                                             ast::TypedExpr, ast::GraphExpr, ast::ReadersExpr>()) {
          if (!syntax.is<ast::ErrorExpr>())
            diagnostics_.error(span, "{}", misplacement(syntax));
          return errorExpr(span);
        } else if constexpr (llvm::is_one_of<Node, ast::LikeExpr, ast::WithExpr>()) {
          return describe(syntax, infer(undescribed(syntax)));
        } else {
          return visit(node, span, hint);
        }
      },
      syntax.node);
  result.span = span;
  result.isWritten = true;
  return result;
}

Expr ExpressionChecker::check(const ast::Expr& syntax, const Type& type, llvm::StringRef what) {
  return build_.expect(infer(syntax, type), type, what);
}

Expr ExpressionChecker::condition(const ast::Expr& syntax) { return build_.condition(infer(syntax)); }

Expr ExpressionChecker::inferAssuming(const ast::Expr& condition, bool outcome, const ast::Expr& syntax,
                                      const Type& hint) {
  const Scope::Mark mark = scope_.mark();
  assume(condition, outcome);
  Expr result = infer(syntax, hint);
  scope_.leave(mark);
  return result;
}

Expr ExpressionChecker::visit(const ast::NameExpr& name, Span span, const Type& hint) {
  const std::optional<LocalId> local = scope_.find(name.name);
  if (std::optional<Expr> option = local ? std::nullopt : readOption(scope_, name.name, span))
    return std::move(*option);
  if (const Type& wanted = hint.is(Type::Optional) ? hint.element() : hint; !local && wanted.is(Type::Enum))
    return build_.convert(stringConstant(name.name, span), wanted);
  if (!local)
    return globalName(name.name, span);
  checker_.program.locals[*local].isUsed = true;
  Expr value = build_.read(*local, span);
  if (value.type.is(Type::Optional) && scope_.isNarrowed(*local))
    return build_.call(Instruction::Unwrap, exprs(std::move(value)), span);
  return value;
}

Expr ExpressionChecker::globalName(llvm::StringRef name, Span span) {
  if (const std::optional<Instruction> builtin = findInstruction(Notation::Name, name))
    return build_.call(*builtin, {}, span);

  const Helper* helper = checker_.findHelper(scope_.file, name);
  if (checker_.namesOps(scope_.file, name)) {
    const std::optional<OpChoice> ops = checker_.resolveOps(scope_.file, ast::Identifier{name.str(), span});
    if (!ops)
      return errorExpr(span);
    std::vector<Expr> members;
    for (const OpSignature& op : *ops)
      members.push_back(nameConstant(op.name, span));
    return helper && helper->as<ast::OpSet>() ? listOf(Type::Op, std::move(members), span)
                                              : std::move(members.front());
  }

  // Several enumerations may have a member of this name, so it stays a string until it is used as one.
  if (llvm::any_of(checker_.enumerationsIn(scope_.file),
                   [&](const Enumeration* each) { return llvm::is_contained(each->members, name); }))
    return stringConstant(name.str(), span);

  const llvm::StringRef keyword = llvm::StringSwitch<llvm::StringRef>(name)
                                      .Case("True", "true")
                                      .Case("False", "false")
                                      .Cases({"None", "null"}, "none")
                                      .Default("");
  if (name == "_") {
    diagnostics_.error(span, "'_' has no value; give it a name where it is bound");
  } else if (!keyword.empty()) {
    diagnostics_.error(span, "unknown name '{}'; did you mean '{}'?", name, keyword);
  } else if (const std::optional<DType> dtype = dtypeMeantBy(name)) {
    diagnostics_.error(span, "unknown name '{}'; did you mean '{}'?", name, spelling(*dtype));
  } else if (helper && helper->as<ast::EnumDeclaration>()) {
    diagnostics_.error(span, "'{}' is an enumeration; name one of its members", name);
  } else if (helper || findInstruction(Notation::Function, name)) {
    diagnostics_.error(span, "'{}' is a {}; it needs arguments in parentheses", name,
                       helper && helper->as<ast::Pattern>() ? "pattern" : "function");
  } else {
    std::vector<llvm::StringRef> known = spellingsOf(Notation::Name);
    for (const LocalId local : scope_.locals())
      known.emplace_back(checker_.program.locals[local].name);
    llvm::append_range(known, optionNames(scope_));
    for (const DType dtype : allDTypes())
      known.push_back(spelling(dtype));
    diagnostics_.error(span, "unknown name '{}'{}", name, didYouMean(name, known));
  }
  return errorExpr(span);
}

Type ExpressionChecker::unify(const Type& a, const Expr& b, const Type& hint, llvm::StringRef what) {
  const bool hasItem = a.mentions(Type::Item) || b.type.mentions(Type::Item);
  if (hasItem && !hint.is(Type::Error) && conversionCost(a, hint) && conversionCost(b.type, hint))
    return hint;
  if (std::optional<Type> common = commonType(a, b.type))
    return *common;
  diagnostics_.error(b.span, "{} must have one type, but this is {} and not {}", what, b.type, a);
  return Type::Error;
}

Expr ExpressionChecker::iterable(const ast::Expr& syntax, const Type& hint) {
  return requireList(infer(syntax, hint));
}

Expr ExpressionChecker::requireList(Expr list) {
  if (list.type.is(Type::List))
    return list;
  if (!list.isError() && !build_.rejectOptional(list)) {
    diagnostics_.error(list.span, "expected a list, not {}{}{}", list.type, hintAtReading(list.type),
                       holdsTensor(list.type) ? "; 'ints' and 'floats' list the elements of a constant"
                                              : hintAtDTypeAsName(list.span));
  }
  return makeExpr(Expr::Constant, Type::list(Type::Error), list.span);
}

Expr ExpressionChecker::visit(const ast::ListExpr& list, Span span, const Type& hint) {
  const Type wanted = elementHint(hint);
  Type element = Type::Never;
  auto add = [&](Expr value) {
    element = unify(element, value, wanted, "the elements of a list");
    return yield(std::move(value));
  };
  std::vector<Expr> parts;
  for (const ast::Expr& syntax : list.elements) {
    const auto* star = syntax.as<ast::StarExpr>();
    parts.push_back(star && !star->isDouble ? build_.forEach(iterable(*star->operand, hint), add)
                                            : add(infer(syntax, wanted)));
  }
  if (parts.empty())
    return makeExpr(Expr::Constant, Type::list(Type::Never), span);
  Expr body = sequence(std::move(parts), span);
  ExprBuilder::mapYields(body, [&](Expr value) { return build_.convert(std::move(value), element); });
  return makeExpr(Expr::Collect, Type::list(element), span, exprs(std::move(body)));
}

Expr ExpressionChecker::visit(const ast::ComprehensionExpr& comprehension, Span span, const Type& hint) {
  const Scope::Mark mark = scope_.mark();
  Type element;
  Expr body = clauses(comprehension, 0, elementHint(hint), element);
  scope_.leave(mark);
  return makeExpr(Expr::Collect, Type::list(element), span, exprs(std::move(body)));
}

/// The loops from clause `index` inwards.
Expr ExpressionChecker::clauses(const ast::ComprehensionExpr& comprehension, size_t index, const Type& hint,
                                Type& element) {
  if (index == comprehension.clauses.size()) {
    Expr value = infer(*comprehension.element, hint);
    element = value.type;
    return yield(std::move(value));
  }
  const ast::ComprehensionExpr::Clause& clause = comprehension.clauses[index];
  return build_.forEach(iterable(*clause.iterable), [&](Expr each) {
    std::vector<Step> steps;
    std::vector<Expr> values = clause.targets.size() == 1 ? exprs(std::move(each))
                                                          : unpack(std::move(each), clause.targets.size(),
                                                                   std::nullopt, Purpose::Binding, steps);
    for (auto [target, value] : llvm::zip(clause.targets, values)) {
      const LocalId local = scope_.declare(target.text, value.type, target.span);
      checker_.program.locals[local].origin = originOf(value, checker_.program);
      steps.push_back({Purpose::Binding, local, std::move(value)});
    }

    std::vector<Expr> conditions;
    for (const ast::Expr& filter : clause.conditions) {
      conditions.push_back(condition(filter));
      assume(filter, true);
    }
    Expr body = clauses(comprehension, index + 1, hint, element);
    if (!conditions.empty())
      body = ifThen(combineEvenly(conditions, both), std::move(body));
    return afterSteps(std::move(steps), std::move(body));
  });
}

std::vector<Expr> ExpressionChecker::unpack(Expr value, size_t count, std::optional<size_t> star,
                                            Purpose purpose, std::vector<Step>& steps) {
  const Span span = value.span;
  const Type type = value.type;
  const bool fits = type.is(Type::List) || (type.is(Type::Tuple) && type.parts().size() == count && !star);
  if (!fits) {
    if (!value.isError() && !build_.rejectOptional(value))
      diagnostics_.error(span, "cannot unpack {} into {} names", type, count);
    return {count, errorExpr(span)};
  }

  const LocalId local = build_.addLocal(type, span);
  checker_.program.locals[local].origin = originOf(value, checker_.program);
  steps.push_back({purpose, local, std::move(value)});
  const Expr whole = build_.read(local, span);
  auto number = [&](size_t plus, size_t minus = 0) {
    return intConstant(static_cast<int64_t>(plus - minus), span);
  };
  if (type.is(Type::List))
    steps.push_back(
        {Purpose::Unpacking, std::nullopt,
         build_.call(star ? Instruction::LessEqual : Instruction::Equal,
                     {number(count, star ? 1 : 0), build_.call(Instruction::Length, {whole}, span)}, span)});

  std::vector<Expr> parts;
  for (size_t i = 0; i < count; ++i) {
    if (type.is(Type::Tuple))
      parts.push_back(build_.call(Instruction::Field, {whole, number(i)}, span, type.parts()[i]));
    else if (i == star)
      parts.push_back(build_.call(
          Instruction::Slice,
          {whole, number(i), i + 1 < count ? number(i + 1, count) : noneConstant(span), number(1)}, span));
    else
      parts.push_back(build_.call(Instruction::At, {whole, number(i, star && i > *star ? count : 0)}, span));
  }
  return parts;
}

Expr ExpressionChecker::visit(const ast::ConditionalExpr& conditional, Span /*span*/, const Type& hint) {
  return choose(conditional, hint, [&](const ast::Expr& branch) { return infer(branch, hint); });
}

Expr ExpressionChecker::choose(const ast::ConditionalExpr& conditional, const Type& hint,
                               llvm::function_ref<Expr(const ast::Expr&)> checkBranch) {
  const auto branchFor = [&](bool outcome) {
    const Scope::Mark mark = scope_.mark();
    assume(*conditional.condition, outcome);
    Expr branch = checkBranch(outcome ? *conditional.then : *conditional.otherwise);
    scope_.leave(mark);
    return branch;
  };
  Expr test = condition(*conditional.condition);
  Expr then = branchFor(true);
  Expr otherwise = branchFor(false);
  const Type type = unify(then.type, otherwise, hint, "both branches");
  return ifThenElse(std::move(test), build_.convert(std::move(then), type),
                    build_.convert(std::move(otherwise), type));
}

Expr ExpressionChecker::visit(const ast::MemberExpr& member, Span span, const Type& /*hint*/) {
  // A parameter of a body, or an op, with dots in its name.
  if (scope_.find(span.text()))
    return visit(ast::NameExpr{span.text().str()}, span, {});
  if (checker_.namesOps(scope_.file, span.text()))
    return globalName(span.text(), span);

  if (const auto* name = member.base->as<ast::NameExpr>(); name && !scope_.find(name->name))
    if (const Enumeration* enumeration = checker_.findEnumeration(scope_.file, name->name))
      return build_.convert(stringConstant(member.member.text, member.member.span), Type::of(*enumeration));

  Expr base = infer(*member.base);
  const Name name(member.member.text);
  if (base.type.is(Type::Attribute)) {
    if (name.str() == "name")
      return build_.call(Instruction::AttributeName, exprs(std::move(base)), span);
    diagnostics_.error(member.member.span, "an attribute has only a 'name'{}", hintAtReading(base.type));
    return errorExpr(span);
  }
  if (const std::optional<Type> type = typeOfProperty(scope_, name.str())) {
    base = build_.expect(std::move(base), Type::Value, fmt::format("what has '{}'", name));
    return type->is(Type::Error) ? errorExpr(span)
                                 : build_.call(Instruction::Property,
                                               exprs(std::move(base), nameConstant(name, span)), span, *type);
  }
  if (const std::optional<Instruction> property = findInstruction(Notation::Property, member.member.text))
    return build_.call(*property, exprs(std::move(base)), member.member.span);
  std::vector<llvm::StringRef> known = spellingsOf(Notation::Property);
  llvm::append_range(known, propertyNames(scope_));
  if (!base.isError())
    diagnostics_.error(member.member.span, "{} has no property '{}'{}{}", base.type, member.member.text,
                       didYouMean(member.member.text, known), hintAtDTypeAsName(base.span));
  return errorExpr(span);
}

Expr ExpressionChecker::visit(const ast::IndexExpr& index, Span span, const Type& /*hint*/) {
  Expr base = infer(*index.base);
  // `t[i, j]`, but not `t[[i, j]]`, which means something else in NumPy.
  if (const auto* indices = index.index->as<ast::ListExpr>();
      indices && holdsTensor(base.type) && !index.index->span.text().starts_with('[')) {
    if (!admitsSubscripts(indices->elements.size(), span, diagnostics_))
      return errorExpr(span);
    for (const ast::Expr& each : indices->elements)
      base = indexAxis(std::move(base), 0, each, span);
    return base;
  }
  if (base.type.is(Type::DType))
    return makeType(std::move(base), *index.index, span);
  if (base.type.isListOf(Type::Attribute)) {
    Expr key = infer(*index.index, Type::Int);
    if (key.type.isText())
      return build_.call(Instruction::AttributeNamed, exprs(std::move(base), std::move(key)), span);
    return build_.call(
        Instruction::At,
        exprs(std::move(base), build_.expect(std::move(key), Type::Int, "an index that is no name")), span);
  }
  if (!base.type.is(Type::Tuple))
    return build_.call(Instruction::At, exprs(std::move(base), check(*index.index, Type::Int, "an index")),
                       span);

  const auto* literal = index.index->as<ast::IntLiteral>();
  const auto size = static_cast<int64_t>(base.type.parts().size());
  if (!literal || literal->value < -size || literal->value >= size) {
    diagnostics_.error(index.index->span, "an index into {} must be a number from 0 to {}", base.type,
                       size - 1);
    return errorExpr(span);
  }
  const int64_t position = (literal->value + size) % size;
  const Type type = base.type.parts()[position];
  return build_.call(Instruction::Field, exprs(std::move(base), intConstant(position, span)), span, type);
}

Expr ExpressionChecker::indexAxis(Expr tensor, int64_t axis, const ast::Expr& index, Span span) {
  return build_.call(Instruction::IndexAxis,
                     exprs(std::move(tensor), intConstant(axis, span), check(index, Type::Int, "an index")),
                     span);
}

void ExpressionChecker::addBounds(const ast::SliceExpr::Subscript& range, Span span,
                                  std::vector<Expr>& arguments) {
  for (const ast::Expr* bound : {range.start.get(), range.stop.get()})
    arguments.push_back(bound ? check(*bound, Type::optional(Type::Int), "a bound of a slice")
                              : noneConstant(span));
  arguments.push_back(range.step ? check(*range.step, Type::Int, "the step of a slice")
                                 : intConstant(1, span));
}

Expr ExpressionChecker::visit(const ast::SliceExpr& slice, Span span, const Type& hint) {
  Expr base = infer(*slice.base, hint);
  if (holdsTensor(base.type)) {
    if (!admitsSubscripts(slice.subscripts.size(), span, diagnostics_))
      return errorExpr(span);
    // An index drops its axis, so only a range moves on to the next.
    int64_t axis = 0;
    for (const ast::SliceExpr::Subscript& subscript : slice.subscripts) {
      if (!subscript.isRange) {
        base = indexAxis(std::move(base), axis, *subscript.start, span);
        continue;
      }
      std::vector<Expr> arguments = exprs(std::move(base), intConstant(axis++, span));
      addBounds(subscript, span, arguments);
      base = build_.call(Instruction::SliceAxis, std::move(arguments), span);
    }
    return base;
  }

  if (slice.subscripts.size() > 1 && !base.isError() && !build_.rejectOptional(base))
    diagnostics_.error(span, "only a tensor takes several subscripts, and this is {}", base.type);
  if (slice.subscripts.size() > 1)
    base = errorExpr(span);
  std::vector<Expr> arguments =
      exprs(base.type.is(Type::Str) ? std::move(base) : requireList(std::move(base)));
  for (const ast::SliceExpr::Subscript& subscript : slice.subscripts)
    addBounds(subscript, span, arguments);
  return build_.call(Instruction::Slice, std::move(arguments), span);
}

} // namespace rulec::check
