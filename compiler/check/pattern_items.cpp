// `pattern` items: their bodies, with `let`, `when` and `where`, and their arguments.
#include "compiler/check/declarations.h"
#include "compiler/check/expressions.h"
#include "compiler/check/patterns.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rulec::check {
namespace {

/// Past the end, and reported, if the item has no such parameter.
size_t positionOf(const ast::Identifier& name, const ast::Pattern& item, Diagnostics& diagnostics) {
  std::vector<llvm::StringRef> known;
  for (const ast::Parameter& parameter : item.parameters)
    known.emplace_back(parameter.name.text);
  const size_t position = llvm::find(known, name.text) - known.begin();
  if (position == known.size())
    diagnostics.error(name.span, "'{}' has no parameter '{}'{}", item.name.text, name.text,
                      didYouMean(name.text, known));
  return position;
}

Slot allResults(Span span, ExprBuilder& build) {
  return {Slot::Star, build.addLocal(Type::list(Type::Value), span), span};
}

} // namespace

/// A parameter that an alternative computes, or may lack, has the type that takes in all alternatives.
void PatternChecker::checkItem(Helper& helper) {
  if (std::exchange(helper.isChecked, true))
    return;
  const auto& syntax = *helper.as<ast::Pattern>();
  checkParameterNames(syntax.parameters, diagnostics_);
  for (const ast::Parameter& parameter : syntax.parameters)
    if (parameter.type || parameter.defaultValue)
      diagnostics_.error(parameter.name.span,
                         "a parameter of a pattern is a plain name; constrain it where the pattern uses it");

  const size_t errorsBefore = diagnostics_.errorCount();
  findTypesOfNames(helper);
  helper.hasErrors = diagnostics_.errorCount() > errorsBefore;
  std::vector<std::vector<LocalId>> bound(syntax.parameters.size());
  forEachVariant(syntax.name.span, [&] {
    const Slot all = allResults(syntax.span, build_);
    for (const auto& [position, local] : llvm::enumerate(matchBody(helper, syntax.name.span, all)))
      if (local)
        bound[position].push_back(*local);
  });
  for (const llvm::ArrayRef<LocalId> locals : bound)
    helper.parameterTypes.push_back(commonTypeOf(locals));
  helper.hasErrors = diagnostics_.errorCount() > errorsBefore;
}

/// Walks the ops of a body in braces, and leaves out the lines that need these types.
void PatternChecker::findTypesOfNames(Helper& helper) {
  const auto& syntax = *helper.as<ast::Pattern>();
  const auto* block = syntax.isBroken ? nullptr : syntax.body->as<ast::BlockExpr>();
  if (!block)
    return;
  const Checker::Visit visit(checker_, helper, syntax.name.span);
  std::map<std::string, std::vector<LocalId>> bound;
  forEachVariant(syntax.name.span, [&] {
    Names names(checker_, *helper.file, false);
    findOpBinders(*syntax.body, names.opBinders);
    if (visit)
      matchOpsOfBlock(*block, allResults(syntax.span, build_), names);
    for (const LocalId local : names.scope.locals())
      bound[checker_.program.locals[local].name].push_back(local);
  });
  for (const auto& [name, locals] : bound)
    if (const std::optional<Type> type = commonTypeOf(locals))
      helper.typesOfNames[name] = *type;
}

/// Nothing unless one of them is computed or optional.
std::optional<Type> PatternChecker::commonTypeOf(llvm::ArrayRef<LocalId> locals) {
  if (llvm::none_of(locals, [&](LocalId local) {
        return computed_.contains(local) || checker_.program.locals[local].type.is(Type::Optional);
      }))
    return std::nullopt;
  std::optional<Type> common = Type::Never;
  for (const LocalId id : locals) {
    const Local& local = checker_.program.locals[id];
    const Type earlier = *std::exchange(common, commonType(*common, local.type));
    if (!common) {
      diagnostics_.error(local.span, "'{}' is {} here, but {} in another alternative", local.name, local.type,
                         earlier);
      break;
    }
  }
  return common;
}

std::vector<std::optional<LocalId>> PatternChecker::matchBody(const Helper& helper, Span use,
                                                              llvm::ArrayRef<Slot> results) {
  const auto& syntax = *helper.as<ast::Pattern>();
  Names names(checker_, *helper.file, false);
  names.item = &helper;
  const size_t errorsBefore = diagnostics_.errorCount();
  if (itemUses_++ == maxItemUses) {
    diagnostics_.error(use, "a pattern cannot use 'pattern' items more than {} times in all", maxItemUses);
  } else if (syntax.isBroken || helper.hasErrors || itemUses_ > maxItemUses) {
    diagnostics_.noteEarlierError();
  } else if (const Checker::Visit visit(checker_, helper, use); visit) {
    findOpBinders(*syntax.body, names.opBinders);
    match(*syntax.body, results, names);
  }
  const bool isValid = diagnostics_.errorCount() == errorsBefore;

  std::vector<std::optional<LocalId>> parameters;
  for (const ast::Parameter& parameter : syntax.parameters) {
    parameters.push_back(names.scope.find(parameter.name.text));
    if (parameters.back())
      checker_.program.locals[*parameters.back()].isUsed = true;
    else if (isValid)
      diagnostics_.error(parameter.name.span, "'{}' is not bound by {}pattern '{}'", parameter.name.text,
                         choices_.empty() ? "" : "every alternative of ", syntax.name.text);
  }
  if (isValid)
    names.scope.leave({});
  return parameters;
}

/// Matches the item's body under names of its own, and then each argument against what its parameter bound.
void PatternChecker::expand(Helper& helper, const ast::CallExpr& call, llvm::ArrayRef<Slot> results,
                            Names& caller) {
  const auto& syntax = *helper.as<ast::Pattern>();
  const Span span = call.callees.front().span;
  PatternChecker(checker_).checkItem(helper);
  const bool wasShared = std::exchange(isShared_, isShared_ || call.isShared);
  std::vector<std::optional<LocalId>> parameters = matchBody(helper, span, results);
  isShared_ = wasShared;
  for (auto [local, type] : llvm::zip(parameters, helper.parameterTypes))
    if (local && type && checker_.program.locals[*local].type != *type)
      local = widen(*local, *type, span);
  if (call.arguments.size() != parameters.size() && !syntax.isBroken)
    diagnostics_.error(span, "'{}' takes {}, but is given {}", syntax.name.text,
                       counted(parameters.size(), "argument"), call.arguments.size());

  std::vector<bool> isGiven(parameters.size());
  for (const auto& [index, argument] : llvm::enumerate(call.arguments)) {
    const size_t position = argument.name ? positionOf(*argument.name, syntax, diagnostics_) : index;
    if (position < isGiven.size() && isGiven[position])
      diagnostics_.error(argument.value->span, "'{}' is given twice", syntax.parameters[position].name.text);
    else if (position < isGiven.size())
      isGiven[position] = true;
    const auto* star = argument.value->as<ast::StarExpr>();
    const ast::Expr& pattern = star ? *star->operand : *argument.value;
    const bool isBound = position < parameters.size() && parameters[position];
    matchParameter(pattern,
                   {isBound ? build_.read(*parameters[position], pattern.span) : errorExpr(pattern.span),
                    "this argument", isBound ? roundings_[*parameters[position]] : nullptr},
                   caller);
  }
}

LocalId PatternChecker::widen(LocalId local, const Type& type, Span span) {
  checker_.program.locals[local].isUsed = true;
  const LocalId wider = build_.addLocal(type, span, checker_.program.locals[local].name);
  roundings_[wider] = roundings_[local];
  variant_.steps.push_back({Purpose::Structure, wider, build_.convert(build_.read(local, span), type)});
  return wider;
}

void PatternChecker::matchParameter(const ast::Expr& pattern, const Subject& subject, Names& names) {
  const Type& type = subject.value.type;
  const Slot slot{Slot::One, subject.value.local, pattern.span};
  const ast::NameExpr* name = coreName(pattern);
  const auto* typed = pattern.as<ast::TypedExpr>();
  if (type.is(Type::Value))
    return match(pattern, slot, names);
  if (!type.is(Type::Optional) && !(name && type.mentions(Type::Value))) {
    const auto* optional = pattern.as<ast::OptionalExpr>();
    return constrain(optional ? *optional->operand : pattern, subject, names);
  }

  if (name && type.mentions(Type::Value))
    nameSlot(name->name, slot, names);
  else if (name)
    bind(name->name, subject, pattern.span, names);
  if (!type.is(Type::Optional)) {
    if (typed)
      constrainEachType(typed->type, subject.value, names);
  } else if (name || isOptionalPattern(pattern)) {
    constrainOptional(pattern, subject, names);
  } else {
    constrain(
        pattern,
        {build_.call(Instruction::Unwrap, {subject.value}, pattern.span), subject.description, subject.round},
        names);
  }
}

void PatternChecker::matchOpsOfBlock(const ast::BlockExpr& block, llvm::ArrayRef<Slot> results,
                                     Names& names) {
  std::vector<const ast::Statement*> patterns;
  for (const ast::Section& line : block.lines)
    if (line.kind == ast::Section::Kind::Before)
      patterns.push_back(&line.statements.front());
  match(*block.value, results, names);
  checkStatements(patterns, names);
}

/// The lines without a keyword are patterns, and bind all their names before any `let` or `when` is checked.
void PatternChecker::matchBlock(const ast::BlockExpr& block, llvm::ArrayRef<Slot> results, Names& names) {
  matchOpsOfBlock(block, results, names);
  if (names.item && names.item->as<ast::Pattern>()->body->as<ast::BlockExpr>() == &block) {
    for (const LocalId id : names.scope.locals().vec()) {
      const Local local = checker_.program.locals[id];
      const auto wanted = names.item->typesOfNames.find(local.name);
      if (wanted != names.item->typesOfNames.end() && wanted->second != local.type) {
        names.scope.bind(widen(id, wanted->second, local.span));
        checker_.program.locals[names.scope.locals().back()].isUsed = true;
      }
    }
  }
  computeLines(block, names);
}

void PatternChecker::computeLines(const ast::BlockExpr& block, Names& names) {
  ExpressionChecker expressions(names.scope);
  for (const ast::Section& line : block.lines) {
    for (const ast::Statement& statement : line.statements) {
      if (line.kind == ast::Section::Kind::Let) {
        compute(statement, names);
      } else if (line.kind == ast::Section::Kind::When && statement.kind == ast::Statement::Kind::Bare) {
        variant_.steps.push_back({Purpose::Guard, std::nullopt, expressions.condition(*statement.value)});
        expressions.assume(*statement.value, true);
      } else if (line.kind == ast::Section::Kind::When) {
        diagnostics_.error(statement.span, "'when' takes a condition");
      }
    }
  }
}

void PatternChecker::compute(const ast::Statement& statement, Names& names) {
  if (statement.kind != ast::Statement::Kind::Assign) {
    diagnostics_.error(statement.span, "{}",
                       statement.loop ? "a pattern has no 'for'; put the loop into an 'fn'"
                                      : "expected 'NAME = ...' in 'let'");
    return;
  }
  const llvm::ArrayRef<ast::Expr> targets = statement.targets;
  const auto* star = llvm::find_if(targets, std::mem_fn(&ast::Expr::is<ast::StarExpr>));
  ExpressionChecker expressions(names.scope);
  std::vector<Expr> values = exprs(expressions.infer(*statement.value));
  if (targets.size() > 1)
    values = expressions.unpack(std::move(values.front()), targets.size(),
                                star == targets.end() ? std::nullopt
                                                      : std::optional<size_t>(star - targets.begin()),
                                Purpose::Binding, variant_.steps);

  const llvm::SaveAndRestore purpose(purpose_, Purpose::Binding);
  for (auto [target, value] : llvm::zip(targets, values)) {
    const auto* name = (&target == star ? *target.as<ast::StarExpr>()->operand : target).as<ast::NameExpr>();
    if (!name) {
      diagnostics_.error(target.span, "expected a plain name on the left of '='");
    } else if (const std::optional<LocalId> earlier = names.scope.find(name->name)) {
      diagnostics_.error(target.span, "this pattern has bound '{}' already; choose another name", name->name)
          .note(checker_.program.locals[*earlier].span, "it is bound here");
    } else if (name->name != "_") {
      // An earlier alternative of the rule has settled the type.
      if (const auto settled = ruleLocals_.find(name->name);
          names.belongToRule && settled != ruleLocals_.end())
        if (const Type type = checker_.program.locals[settled->second].type;
            commonType(value.type, type) == type)
          value = build_.convert(std::move(value), type);
      bind(name->name, {std::move(value), "", nullptr}, target.span, names);
      computed_.insert(*names.scope.find(name->name));
    }
  }
}

} // namespace rulec::check
