#include "compiler/check/descriptions.h"

#include "compiler/check/properties.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace rulec::check {
namespace {

/// Whether any part of the expression passes the test, or of a function that it invokes.
bool reaches(const Expr& expr, llvm::function_ref<bool(const Expr&)> test) {
  llvm::SmallPtrSet<const Function*, 8> seen;
  llvm::SmallVector<const Expr*, 8> pending{&expr};
  bool found = false;
  while (!found && !pending.empty())
    pending.pop_back_val()->walk([&](const Expr& part) {
      found |= test(part);
      if (part.function && seen.insert(part.function).second)
        pending.push_back(&part.function->body);
    });
  return found;
}

/// A loop has no value, but the names that it carries depend on it.
Local::Origin originOf(const Expr& value, const Program& program) {
  if (value.kind == Expr::Local)
    return program.locals[value.local].origin;
  const auto builds = [&](const Expr& part) {
    return part.calls(Instruction::StartNode) || part.calls(Instruction::ToValue) ||
           part.calls(Instruction::Inline) ||
           (part.kind == Expr::Local && program.locals[part.local].origin == Local::Origin::Built);
  };
  const bool mayHoldValues = value.type.mentions(Type::Value) || value.kind == Expr::For;
  return mayHoldValues && reaches(value, builds) ? Local::Origin::Built : Local::Origin::Unknown;
}

bool mayEdit(const Expr& call) {
  return (call.calls(Instruction::SetProperty) || call.calls(Instruction::TakeProperties)) &&
         fromWord<bool>(call.operands[1].word);
}

Expr require(Expr condition) {
  const Span span = condition.span;
  return makeExpr(Expr::Require, Type::Unit, span, exprs(std::move(condition)));
}

/// Lets `set` act on the value, or on each of a list.
Expr requireOfEach(const Expr& values, ExprBuilder& build, ExprBuilder::Body set) {
  const auto requireOf = [&](Expr each) { return require(set(std::move(each))); };
  return values.type.is(Type::List) ? build.forEach(values, requireOf) : requireOf(values);
}

/// The setter for a part of a value's type, and what it takes.
std::optional<std::pair<Instruction, Type>> typeSetterFor(llvm::StringRef name) {
  if (name == spellingOf(Instruction::Type))
    return {{Instruction::SetType, Type::ValueType}};
  if (name == spellingOf(Instruction::Shape))
    return {{Instruction::SetShape, Type::list(Type::Dim)}};
  if (name == spellingOf(Instruction::DType))
    return {{Instruction::SetDType, Type::DType}};
  return std::nullopt;
}

} // namespace

const ast::Expr& undescribed(const ast::Expr& syntax) {
  if (const auto* like = syntax.as<ast::LikeExpr>())
    return undescribed(*like->value);
  const auto* with = syntax.as<ast::WithExpr>();
  return with ? undescribed(*with->value) : syntax;
}

void noteOrigin(LocalId local, const Expr& value, Program& program) {
  if (originOf(value, program) == Local::Origin::Built)
    program.locals[local].origin = Local::Origin::Built;
}

bool prepareEdits(Rule& rule, ExprBuilder& build) {
  const auto first = llvm::find_if(rule.body, [](const Step& step) { return reaches(step.value, mayEdit); });
  if (first == rule.body.end())
    return false;
  const Span span = first->value.span;
  rule.body.insert(
      first,
      {first->purpose == Purpose::Build ? Purpose::Build : Purpose::Binding, build.addLocal(Type::Unit, span),
       build.call(Instruction::StartEdits, exprs(boolConstant(rule.info.changesInterface, span)), span)});
  return true;
}

/// A tensor becomes a constant here. A list of numbers is one too.
Expr ExpressionChecker::describable(Expr value) {
  const bool isList = value.type.isListOf(Type::Value) || value.type.isListOf(Type::Tensor);
  return build_.expect(std::move(value), isList ? Type::list(Type::Value) : Type::Value,
                       "what has properties");
}

Expr ExpressionChecker::describe(const ast::Expr& syntax, Expr core) {
  if (&undescribed(syntax) == &syntax)
    return core;
  core = describable(std::move(core));
  const Local::Origin origin = originOf(core, checker_.program);
  return build_.share(std::move(core), [&](const Expr& values) {
    std::vector<Expr> actions;
    addDescriptions(syntax, values, origin, actions);
    const bool isFaulty = llvm::any_of(actions, std::mem_fn(&Expr::isError));
    actions.push_back(isFaulty ? errorExpr(syntax.span) : values);
    return sequence(std::move(actions), syntax.span);
  });
}

void ExpressionChecker::addDescriptions(const ast::Expr& syntax, const Expr& values, Local::Origin origin,
                                        std::vector<Expr>& actions) {
  if (const auto* like = syntax.as<ast::LikeExpr>()) {
    addDescriptions(*like->value, values, origin, actions);
    actions.push_back(takeProperties(values, origin, *like->model));
  } else if (const auto* with = syntax.as<ast::WithExpr>()) {
    addDescriptions(*with->value, values, origin, actions);
    for (const ast::Argument& setting : with->settings)
      actions.push_back(setProperty(values, origin, *setting.name, *setting.value));
  }
}

Expr ExpressionChecker::takeProperties(const Expr& values, Local::Origin origin, const ast::Expr& syntax) {
  const Span span = syntax.span;
  const auto take = [&](Expr value, Expr original) {
    return build_.call(
        Instruction::TakeProperties,
        exprs(std::move(value), boolConstant(origin != Local::Origin::Built, span), std::move(original)),
        span);
  };
  Expr given = infer(syntax);
  const bool isPairwise = values.type.is(Type::List) && given.type.isListOf(Type::Value);
  if (!isPairwise && !given.type.is(Type::Value) && !given.isError() && !build_.rejectOptional(given))
    diagnostics_.error(span, "'like' takes a value, whose properties it copies, not {}", given.type);
  if (values.isError() || !(isPairwise || given.type.is(Type::Value)))
    return errorExpr(span);

  return build_.share(std::move(given), [&](const Expr& originals) {
    if (!isPairwise)
      return requireOfEach(values, build_, [&](Expr each) { return take(std::move(each), originals); });
    const Expr count = build_.call(Instruction::Length, {values}, span);
    Expr pairs = build_.forEach(build_.call(Instruction::Range, {count}, span), [&](const Expr& index) {
      return require(take(build_.call(Instruction::At, {values, index}, span),
                          build_.call(Instruction::At, {originals, index}, span)));
    });
    return sequence(
        exprs(require(build_.equal(count, build_.call(Instruction::Length, {originals}, span), span)),
              std::move(pairs)),
        span);
  });
}

Expr ExpressionChecker::setProperty(const Expr& values, Local::Origin origin, const ast::Identifier& name,
                                    const ast::Expr& source) {
  const Span span = name.span.through(source.span);
  const std::optional<Type> property = typeOfProperty(scope_, name.text);
  const auto setter = property ? std::pair(Instruction::SetProperty, *property) : typeSetterFor(name.text);
  if (!setter) {
    std::vector<llvm::StringRef> known = propertyNames(scope_);
    llvm::append_range(known, llvm::ArrayRef<llvm::StringRef>{"type", "shape", "dtype"});
    diagnostics_.error(name.span, "a value has no property '{}' that can be set{}", name.text,
                       findInstruction(Notation::Property, name.text) ? "" : didYouMean(name.text, known));
    return errorExpr(span);
  }
  if (!property && origin == Local::Origin::Matched)
    diagnostics_.error(name.span, "the {} of a matched value never changes; state it for what 'after' builds",
                       name.text);

  Expr given = check(source, setter->second, fmt::format("'{}'", name.text));
  if (values.isError() || given.isError())
    return errorExpr(span);
  return build_.share(std::move(given), [&](const Expr& word) {
    return requireOfEach(values, build_, [&](Expr each) {
      std::vector<Expr> arguments = exprs(std::move(each));
      if (property)
        llvm::append_values(arguments, boolConstant(origin != Local::Origin::Built, span),
                            nameConstant(Name(name.text), span));
      arguments.push_back(word);
      return build_.call(setter->first, std::move(arguments), span);
    });
  });
}

void ExpressionChecker::assignProperty(const ast::MemberExpr& target, const ast::Expr& source,
                                       std::vector<Step>& steps) {
  const Span span = target.base->span;
  Expr values = describable(infer(*target.base));
  const Local::Origin origin = originOf(values, checker_.program);
  if (values.kind != Expr::Local) {
    // The name of a tensor goes on to mean the constant that it has become.
    const auto* name = target.base->as<ast::NameExpr>();
    const bool isConverted = name && !values.isError() && origin == Local::Origin::Built;
    const LocalId local = scope_.declare(isConverted ? llvm::StringRef(name->name) : "_", values.type, span);
    checker_.program.locals[local].isUsed = true;
    checker_.program.locals[local].origin = origin;
    steps.push_back({Purpose::Build, local, std::exchange(values, build_.read(local, span))});
  }
  steps.push_back({Purpose::Build, build_.addLocal(Type::Unit, span),
                   setProperty(values, origin, target.member, source)});
}

Expr ExpressionChecker::makeType(Expr dtype, const ast::Expr& shape, Span span) {
  const Type dims = Type::list(Type::Dim);
  Expr given = infer(shape, dims);
  if (!given.type.is(Type::List) && !given.isError())
    given = listOf(Type::Dim, exprs(build_.expect(std::move(given), Type::Dim, "a size")), shape.span);
  return build_.call(Instruction::MakeType,
                     exprs(std::move(dtype), build_.expect(std::move(given), dims, "a shape")), span);
}

} // namespace rulec::check
