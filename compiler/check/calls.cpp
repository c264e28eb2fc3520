// Calls of functions, built-in or defined by `fn`.
#include "compiler/check/descriptions.h"
#include "compiler/check/expressions.h"

#include "runtime/ir/dialect.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::check {
namespace {

bool isBuiltinFunction(llvm::StringRef name) {
  return findInstruction(Notation::Function, name) ||
         llvm::is_contained(ExpressionChecker::specialFunctions, name);
}

/// Functions whose result has the type of their arguments, so that a hint applies to those too.
bool passesHintOn(Instruction function) {
  using enum Instruction;
  return llvm::is_contained({Abs, FloorDivide, Min, Max, Minimum, Maximum, Reversed, Sorted}, function);
}

} // namespace

bool ExpressionChecker::buildsOp(const ast::CallExpr& call) {
  const llvm::StringRef name = call.callees.front().text;
  if (const std::optional<LocalId> local = scope_.find(name))
    return checker_.program.locals[*local].type.is(Type::Op);
  const bool isHelper = checker_.findHelper(scope_.file, name) != nullptr;
  return (isHelper || !isBuiltinFunction(name)) && checker_.namesOps(scope_.file, name);
}

Expr ExpressionChecker::visit(const ast::CallExpr& call, Span span, const Type& hint) {
  const ast::Identifier& name = call.callees.front();
  if (call.isShared || call.opBinding || call.callees.size() > 1) {
    diagnostics_.error(span, "{} belongs in 'before'",
                       call.isShared    ? "'shared'"
                       : call.opBinding ? "'@'"
                                        : "a choice of ops");
    return abandon(call, span);
  }
  if (buildsOp(call))
    return buildOp(call, span, {});

  if (const std::optional<LocalId> id = scope_.find(name.text)) {
    const Local& local = checker_.program.locals[*id];
    if (!local.type.is(Type::Error))
      diagnostics_.error(name.span, "'{}' is {} here, and cannot be called", name.text, local.type)
          .note(local.span, "it is bound here");
    return abandon(call, span);
  }
  if (Helper* helper = checker_.findHelper(scope_.file, name.text)) {
    if (helper->as<ast::Pattern>())
      diagnostics_.error(name.span,
                         "'{}' is a pattern, which can stand only for an op or an operand in 'before'",
                         name.text);
    else if (helper->as<ast::EnumDeclaration>())
      diagnostics_.error(name.span, "'{}' is an enumeration, and cannot be called", name.text);
    else
      checker_.require(*helper, name.span);
    return helper->function ? invoke(*helper->function, call, span) : abandon(call, span);
  }
  return isBuiltinFunction(name.text) ? callBuiltin(name, call, span, hint) : unknownFunction(name, call);
}

Expr ExpressionChecker::abandon(const ast::CallExpr& call, Span span) {
  for (const ast::Argument& argument : call.arguments) {
    const auto* star = argument.value->as<ast::StarExpr>();
    infer(star ? *star->operand : *argument.value);
  }
  return errorExpr(span);
}

Expr ExpressionChecker::unknownFunction(const ast::Identifier& name, const ast::CallExpr& call) {
  const auto [base, rest] = llvm::StringRef(name.text).split('.');
  if (!rest.empty() && scope_.find(base)) {
    diagnostics_.error(name.span, "there are no methods; write '{}({}, ...)' to call a function", rest, base);
  } else if (name.text == "approx") {
    diagnostics_.error(name.span, "'approx' belongs in 'before'; here, write 'abs(a - b) <= tolerance'");
  } else if (!rest.empty() || (!name.text.empty() && llvm::isUpper(name.text.front()))) {
    checker_.resolveOps(scope_.file, name);
  } else {
    std::vector<llvm::StringRef> known = checker_.helperNames(scope_.file);
    llvm::append_range(known, spellingsOf(Notation::Function));
    llvm::append_range(known, specialFunctions);
    llvm::append_range(known, checker_.ops().opNames());
    diagnostics_.error(name.span, "unknown function '{}'{}", name.text, didYouMean(name.text, known));
  }
  return abandon(call, name.span);
}

/// The argument for each of `names`, or null. Nothing, and reported, if the call does not fit them.
std::optional<std::vector<const ast::Expr*>>
ExpressionChecker::arrange(const ast::CallExpr& call, llvm::ArrayRef<llvm::StringRef> names, Span span) {
  const std::string& callee = call.callees.front().text;
  std::vector<const ast::Expr*> arranged(names.size());
  for (const auto& [index, argument] : llvm::enumerate(call.arguments)) {
    const size_t position = argument.name ? llvm::find(names, argument.name->text) - names.begin() : index;
    if (position < names.size() && !arranged[position]) {
      arranged[position] = argument.value.get();
      continue;
    }
    if (position < names.size())
      diagnostics_.error(argument.value->span, "'{}' is given twice", names[position]);
    else if (argument.name)
      diagnostics_.error(argument.name->span, "'{}' has no parameter '{}'{}", callee, argument.name->text,
                         didYouMean(argument.name->text, names));
    else
      diagnostics_.error(span, "'{}' takes {}, but is given {}", callee, counted(names.size(), "argument"),
                         call.arguments.size());
    return std::nullopt;
  }
  return arranged;
}

Expr ExpressionChecker::invoke(const Function& function, const ast::CallExpr& call, Span span) {
  // Copies, since checking an argument adds locals.
  std::vector<Local> parameters;
  for (const LocalId parameter : function.parameters)
    parameters.push_back(checker_.program.locals[parameter]);
  std::vector<llvm::StringRef> names;
  for (const Local& parameter : parameters)
    names.emplace_back(parameter.name);
  const auto arranged = arrange(call, names, span);
  if (!arranged)
    return abandon(call, span);

  Expr invocation = makeExpr(Expr::Invoke, function.body.type, span);
  invocation.function = &function;
  for (const auto& [parameter, fallback, argument] : llvm::zip(parameters, function.defaults, *arranged)) {
    if (argument)
      invocation.operands.push_back(check(
          *argument, parameter.type, fmt::format("argument '{}' of '{}'", parameter.name, function.name)));
    else if (fallback)
      invocation.operands.push_back(*fallback);
    else
      diagnostics_.error(span, "'{}' needs its argument '{}'", function.name, parameter.name);
  }
  return invocation;
}

Expr ExpressionChecker::callSpecial(llvm::StringRef name, const ast::CallExpr& call, Span span,
                                    const Type& hint) {
  const auto arranged = arrange(call, {name == "first" ? "list" : "condition"}, span);
  if (!arranged)
    return abandon(call, span);
  if (!arranged->front()) {
    diagnostics_.error(span, "'{}' takes 1 argument, but is given 0", name);
    return errorExpr(span);
  }
  if (name == "surely") {
    Expr test = condition(*arranged->front());
    if (const Expr* description = findDescription(test))
      diagnostics_.error(description->span, "this uses 'like' or 'with', which 'surely' could not take back");
    return makeExpr(Expr::Surely, Type::Bool, span, exprs(std::move(test)));
  }
  if (name == "first")
    return build_.first(iterable(*arranged->front(), hint.is(Type::Error) ? hint : Type::list(hint)), span);

  Expr argument = infer(*arranged->front());
  if (argument.isError())
    return errorExpr(span);
  if (argument.type.is(Type::List))
    return name == "all" ? build_.all(std::move(argument), span) : build_.any(std::move(argument), span);
  // Two values compare as a whole, so `all(a == b)` has nothing left to do.
  if (argument.type.is(Type::Bool))
    return argument;
  if (argument.type.is(Type::Tensor) || argument.type.is(Type::Value))
    return build_.call(name == "all" ? Instruction::All : Instruction::Any, exprs(std::move(argument)), span);
  return build_.expect(std::move(argument), Type::list(Type::Bool),
                       fmt::format("the argument of '{}'", name));
}

/// `min(a, b, ...)` or `max(a, b, ...)`
Expr ExpressionChecker::extremumOfArguments(Instruction function, std::vector<Expr> arguments, Span span) {
  const Instruction ofTwo = function == Instruction::Min ? Instruction::Minimum : Instruction::Maximum;
  if (arguments.size() == 2 && holdsTensor(arguments[0].type) && arguments[1].type.isListOf(Type::Int))
    diagnostics_.warning(arguments[1].span,
                         "these are elements to compare with, not axes; write 'axes = {}', or call '{}'",
                         arguments[1].span.text(), spellingOf(ofTwo));
  return combineEvenly(
      arguments, [&](Expr a, Expr b) { return build_.call(ofTwo, exprs(std::move(a), std::move(b)), span); });
}

Expr ExpressionChecker::callBuiltin(const ast::Identifier& identifier, const ast::CallExpr& call, Span span,
                                    const Type& hint) {
  if (llvm::is_contained(specialFunctions, identifier.text))
    return callSpecial(identifier.text, call, span, hint);
  const Instruction function = *findInstruction(Notation::Function, identifier.text);
  if (function == Instruction::Inline)
    return callInline(call, span);

  // The overload of this arity names the parameters and, if it is the only one, gives their hints.
  const auto hasArity = [&](const Primitive& primitive) {
    return primitive.parameters.size() == call.arguments.size();
  };
  const llvm::ArrayRef<Primitive> overloads = overloadsOf(function);
  const Primitive* typical = llvm::find_if(overloads, hasArity);
  const bool isOnly = llvm::count_if(overloads, hasArity) == 1;
  llvm::SmallVector<llvm::StringRef> names;
  if (typical != overloads.end())
    typical->parameterNames.split(names, ' ', -1, false);
  names.resize(call.arguments.size());
  const auto arranged = arrange(call, names, span);
  if (!arranged)
    return abandon(call, span);

  const bool isExtremum = (function == Instruction::Min || function == Instruction::Max) &&
                          call.arguments.size() > 1 && !call.arguments.back().name;
  std::vector<Expr> arguments;
  for (const auto& [index, argument] : llvm::enumerate(*arranged)) {
    // A parameter with a name, such as `axes` or `by`, is not like the result, unless it is the first.
    const bool sharesHint = passesHintOn(function) && (isExtremum || index == 0 || names[index].empty());
    const bool hasOwnHint = isOnly && !typical->parameters[index].mentions(Type::Variable);
    arguments.push_back(number(*argument, sharesHint   ? hint
                                          : hasOwnHint ? typical->parameters[index]
                                                       : Type()));
    // An attribute cannot choose among overloads, but `int` and `float` say what to read it as.
    arguments.back() =
        build_.readAttribute(std::move(arguments.back()), hasOwnHint ? typical->parameters[index]
                                                          : function == Instruction::Int   ? Type::Int
                                                          : function == Instruction::Float ? Type::Float
                                                                                           : Type());
  }

  if (isExtremum)
    return extremumOfArguments(function, std::move(arguments), span);
  return build_.call(function, std::move(arguments), span);
}

} // namespace rulec::check
