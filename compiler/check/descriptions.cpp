#include "compiler/check/descriptions.h"

#include "compiler/check/properties.h"

namespace rulec::check {
namespace {

const Expr* findPart(const Expr& expr, llvm::function_ref<bool(const Expr&)> test) {
  const Expr* found = nullptr;
  expr.walk([&](const Expr& part) {
    if (!found && test(part))
      found = &part;
  });
  return found;
}

bool callsAnyOf(const Expr& expr, std::initializer_list<Instruction> instructions) {
  return expr.kind == Expr::Call && llvm::is_contained(instructions, expr.primitive->instruction);
}

bool isSetter(const Expr& expr) {
  using enum Instruction;
  return callsAnyOf(expr, {SetProperty, TakeProperties, SetType, SetShape, SetDType});
}

bool yieldsOnlyMatched(const Expr& body, const Program& program) {
  if (body.kind == Expr::Yield)
    return originOf(body.operands[0], program).isMatched;
  return !body.type.is(Type::Unit) ||
         llvm::all_of(body.operands, [&](const Expr& part) { return yieldsOnlyMatched(part, program); });
}

/// Lets `set` act on the value, or on each of a list.
Expr requireOfEach(const Expr& values, ExprBuilder& build, ExprBuilder::Body set) {
  const auto requireOf = [&](Expr each) { return declineUnless(set(std::move(each))); };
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

Origin originOf(const Expr& value, const Program& program) {
  const auto ofOperand = [&](const Expr& operand) { return originOf(operand, program); };
  const llvm::ArrayRef<Expr> operands = value.operands;
  if (value.kind == Expr::Local)
    return program.locals[value.local].origin;
  if (value.kind == Expr::Collect)
    return {yieldsOnlyMatched(operands[0], program), {}};
  if (callsAnyOf(value, {Instruction::At, Instruction::Slice, Instruction::Reversed, Instruction::Unwrap}))
    return ofOperand(operands[0]);
  if (value.calls(Instruction::Add) && value.type.is(Type::List))
    return {ofOperand(operands[0]).isMatched && ofOperand(operands[1]).isMatched, {}};
  if (value.calls(Instruction::Enumerate))
    return {false, {Origin(), ofOperand(operands[0])}};
  if (value.calls(Instruction::Field)) {
    const Origin tuple = ofOperand(operands[0]);
    return tuple.fields.empty() ? tuple : tuple.fields[fromWord<int64_t>(operands[1].word)];
  }
  Origin origin;
  if (value.calls(Instruction::Zip))
    llvm::append_range(origin.fields, llvm::map_range(operands, ofOperand));
  return origin;
}

const Expr* findDescription(const Expr& expr) {
  if (!findReachable(expr, isSetter))
    return nullptr;
  return findPart(expr, [](const Expr& part) {
    return part.function ? findReachable(part.function->body, isSetter) != nullptr : isSetter(part);
  });
}

const Expr* findEdit(const Expr& expr) {
  return findPart(expr, [](const Expr& part) {
    return callsAnyOf(part, {Instruction::SetProperty, Instruction::TakeProperties}) &&
           fromWord<bool>(part.operands[1].word);
  });
}

bool prepareEdits(Rule& rule, ExprBuilder& build) {
  const auto first = llvm::find_if(rule.body, [](const Step& step) { return findEdit(step.value); });
  if (first == rule.body.end())
    return false;
  const Span span = first->value.span;
  rule.body.insert(first, {Purpose::Build, build.addLocal(Type::Unit, span),
                           build.call(Instruction::StartEdits,
                                      exprs(boolConstant(rule.info.changesInterface, span)), span)});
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
  const bool isMatched = originOf(core, checker_.program).isMatched;
  return build_.share(std::move(core), [&](const Expr& values) {
    std::vector<Expr> actions;
    addDescriptions(syntax, values, isMatched, actions);
    const bool isFaulty = llvm::any_of(actions, std::mem_fn(&Expr::isError));
    actions.push_back(isFaulty ? errorExpr(syntax.span) : values);
    return sequence(std::move(actions), syntax.span);
  });
}

void ExpressionChecker::addDescriptions(const ast::Expr& syntax, const Expr& values, bool isMatched,
                                        std::vector<Expr>& actions) {
  if (const auto* like = syntax.as<ast::LikeExpr>()) {
    addDescriptions(*like->value, values, isMatched, actions);
    actions.push_back(takeProperties(values, isMatched, *like->model));
  } else if (const auto* with = syntax.as<ast::WithExpr>()) {
    addDescriptions(*with->value, values, isMatched, actions);
    for (const ast::Argument& setting : with->settings)
      actions.push_back(setProperty(values, isMatched, *setting.name, *setting.value));
  }
}

Expr ExpressionChecker::takeProperties(const Expr& values, bool isMatched, const ast::Expr& syntax) {
  const Span span = syntax.span;
  const auto take = [&](Expr value, Expr original) {
    return build_.call(Instruction::TakeProperties,
                       exprs(std::move(value), boolConstant(isMatched, span), std::move(original)), span);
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
      return declineUnless(take(build_.call(Instruction::At, {values, index}, span),
                                build_.call(Instruction::At, {originals, index}, span)));
    });
    return sequence(
        exprs(declineUnless(build_.equal(count, build_.call(Instruction::Length, {originals}, span), span)),
              std::move(pairs)),
        span);
  });
}

Expr ExpressionChecker::setProperty(const Expr& values, bool isMatched, const ast::Identifier& name,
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
  if (!property && isMatched)
    diagnostics_.error(name.span, "the {} of a matched value never changes; state it for what 'after' builds",
                       name.text);

  Expr given = check(source, setter->second, fmt::format("'{}'", name.text));
  if (values.isError() || given.isError())
    return errorExpr(span);
  return build_.share(std::move(given), [&](const Expr& word) {
    return requireOfEach(values, build_, [&](Expr each) {
      std::vector<Expr> arguments = exprs(std::move(each));
      if (property)
        llvm::append_values(arguments, boolConstant(isMatched, span), nameConstant(Name(name.text), span));
      arguments.push_back(word);
      return build_.call(setter->first, std::move(arguments), span);
    });
  });
}

void ExpressionChecker::assignProperty(const ast::MemberExpr& target, const ast::Expr& source,
                                       std::vector<Step>& steps) {
  const Span span = target.base->span;
  Expr base = infer(*target.base);
  const bool holdsValues = base.type.mentions(Type::Value);
  Expr values = describable(std::move(base));
  const bool isMatched = originOf(values, checker_.program).isMatched;
  if (values.kind != Expr::Local) {
    // The name of a tensor goes on to mean the constant that it has become.
    const auto* name = target.base->as<ast::NameExpr>();
    const bool isConverted = name && !values.isError() && !holdsValues;
    const LocalId local = scope_.declare(isConverted ? llvm::StringRef(name->name) : "_", values.type, span);
    checker_.program.locals[local].isUsed = true;
    steps.push_back({Purpose::Build, local, std::exchange(values, build_.read(local, span))});
  }
  steps.push_back({Purpose::Build, build_.addLocal(Type::Unit, span),
                   setProperty(values, isMatched, target.member, source)});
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
