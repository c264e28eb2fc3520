#include "compiler/check/expr_builder.h"

#include "compiler/check/descriptions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace rulec::check {

Expr makeExpr(Expr::Kind kind, Type type, Span span, std::vector<Expr> operands) {
  Expr expr;
  expr.kind = kind;
  expr.type = type;
  expr.span = span;
  expr.operands = std::move(operands);
  return expr;
}

Expr stringConstant(std::string text, Span span) {
  Expr string = makeExpr(Expr::Constant, Type::Str, span);
  string.text = std::move(text);
  return string;
}

Expr sequence(std::vector<Expr> parts, Span span) {
  Type type = parts.empty() ? Type::Unit : parts.back().type;
  return makeExpr(Expr::Sequence, type, span, std::move(parts));
}

Expr ifThenElse(Expr condition, Expr then, Expr otherwise) {
  const Span span = condition.span;
  Type type = condition.isError() || otherwise.isError() ? Type::Error : then.type;
  return makeExpr(Expr::If, type, span, exprs(std::move(condition), std::move(then), std::move(otherwise)));
}

Expr ifThen(Expr condition, Expr action) {
  Expr nothing = sequence({}, action.span);
  return ifThenElse(std::move(condition), std::move(action), std::move(nothing));
}

Expr both(Expr a, Expr b) {
  Expr no = boolConstant(false, a.span);
  return ifThenElse(std::move(a), std::move(b), std::move(no));
}

Expr either(Expr a, Expr b) {
  Expr yes = boolConstant(true, a.span);
  return ifThenElse(std::move(a), std::move(yes), std::move(b));
}

Expr combineEvenly(llvm::MutableArrayRef<Expr> parts, llvm::function_ref<Expr(Expr, Expr)> combine) {
  if (parts.size() == 1)
    return std::move(parts.front());
  Expr left = combineEvenly(parts.take_front(parts.size() / 2), combine);
  return combine(std::move(left), combineEvenly(parts.drop_front(parts.size() / 2), combine));
}

Expr let(LocalId local, Expr value, Expr body) {
  Expr expr = makeExpr(Expr::Let, body.type, body.span);
  expr.operands = exprs(std::move(value), std::move(body));
  expr.local = local;
  return expr;
}

Expr afterSteps(std::vector<Step> steps, Expr body) {
  for (Step& step : llvm::reverse(steps)) {
    const Span span = step.value.span;
    if (step.local)
      body = let(*step.local, std::move(step.value), std::move(body));
    else
      body = sequence(
          exprs(makeExpr(Expr::Require, Type::Unit, span, exprs(std::move(step.value))), std::move(body)),
          span);
  }
  return body;
}

Expr blockOf(std::vector<Step> steps, Expr value, Span span) {
  std::vector<Expr> parts;
  for (Step& step : steps) {
    const Span place = step.value.span;
    parts.push_back(
        makeExpr(step.local ? Expr::Let : Expr::Require, Type::Unit, place, exprs(std::move(step.value))));
    parts.back().local = step.local.value_or(0);
  }
  parts.push_back(std::move(value));
  Expr block = sequence(std::move(parts), span);
  // A helper with an error that was reported earlier breaks all that uses it.
  block.walk([&](const Expr& part) { block.type = part.isError() ? Type::Error : block.type; });
  return block;
}

Expr declineUnless(Expr condition) {
  const Span span = condition.span;
  return makeExpr(Expr::Require, Type::Unit, span, exprs(std::move(condition)));
}

Expr yield(Expr element) {
  const Span span = element.span;
  return makeExpr(Expr::Yield, Type::Unit, span, exprs(std::move(element)));
}

Expr listOf(Type element, std::vector<Expr> elements, Span span) {
  for (Expr& each : elements)
    each = yield(std::move(each));
  return makeExpr(Expr::Collect, Type::list(element), span, exprs(sequence(std::move(elements), span)));
}

const Expr* findReachable(const Expr& expr, llvm::function_ref<bool(const Expr&)> test) {
  llvm::SetVector<const Expr*> bodies;
  bodies.insert(&expr);
  const Expr* found = nullptr;
  for (size_t i = 0; i < bodies.size() && !found; ++i)
    bodies[i]->walk([&](const Expr& part) {
      if (part.function)
        bodies.insert(&part.function->body);
      else if (!found && test(part))
        found = &part;
    });
  return found;
}

llvm::StringRef hintAtReading(const Type& type) {
  return type.is(Type::Attribute)
             ? "; read an attribute with 'int', 'float', 'str', 'tensor', 'ints' or 'floats'"
             : "";
}

LocalId ExprBuilder::addLocal(Type type, Span span, std::string name) {
  program_.locals.push_back({std::move(name), type, span});
  return program_.locals.size() - 1;
}

Expr ExprBuilder::read(LocalId local, Span span) const {
  Expr expr = makeExpr(Expr::Local, program_.locals[local].type, span);
  expr.local = local;
  return expr;
}

Expr ExprBuilder::share(Expr value, Body body) {
  if (value.kind == Expr::Local || value.kind == Expr::Constant)
    return body(std::move(value));
  const LocalId local = addLocal(value.type, value.span);
  Expr result = body(read(local, value.span));
  return let(local, std::move(value), std::move(result));
}

Expr ExprBuilder::forEach(Expr list, Body body) {
  Expr loop = makeExpr(Expr::For, Type::Unit, list.span);
  loop.local = addLocal(list.type.element(), list.span);
  program_.locals[loop.local].origin = originOf(list, program_);
  loop.operands = exprs(std::move(list), body(read(loop.local, loop.span)));
  return loop;
}

void ExprBuilder::mapYields(Expr& body, Body map) {
  if (body.kind == Expr::Yield)
    body.operands[0] = map(std::move(body.operands[0]));
  else if (body.type.is(Type::Unit))
    for (Expr& operand : body.operands)
      mapYields(operand, map);
}

Expr ExprBuilder::collected(Expr list) {
  if (list.kind == Expr::Collect)
    return list;
  Expr collect = makeExpr(Expr::Collect, list.type, list.span);
  collect.operands = exprs(forEach(std::move(list), yield));
  return collect;
}

Expr ExprBuilder::convert(Expr value, const Type& type) {
  const Span span = value.span;
  if (value.type == type)
    return value;
  if (value.isError() || type.mentions(Type::Error))
    return errorExpr(span);
  if (value.type.isText() && type.isText())
    return convertText(std::move(value), type);
  if (value.type.is(Type::Never) || (value.type.is(type.kind()) && value.type.element().is(Type::Never))) {
    // Such a type has at most one value, but computing it may still decline.
    Expr only = makeExpr(Expr::Constant, type, span);
    return value.kind == Expr::Constant ? only : sequence(exprs(std::move(value), std::move(only)), span);
  }
  // Converting the branches spares a round trip through their common type.
  if (value.kind == Expr::If || value.kind == Expr::Let) {
    for (Expr& branch : llvm::drop_begin(value.operands))
      branch = convert(std::move(branch), type);
    value.type = type;
    return value;
  }
  if (type.is(Type::List))
    return convertList(std::move(value), type);
  if (!type.is(Type::Optional))
    return convertScalar(std::move(value), type);
  if (!value.type.is(Type::Optional))
    return call(Instruction::Some, exprs(convert(std::move(value), type.element())), span);
  return share(std::move(value), [&](const Expr& optional) {
    return ifThenElse(call(Instruction::IsNone, {optional}, span), convert(noneConstant(span), type),
                      convert(call(Instruction::Unwrap, {optional}, span), type));
  });
}

Expr ExprBuilder::convertText(Expr text, const Type& type) {
  const Enumeration* enumeration = type.enumeration();
  if (enumeration && text.kind == Expr::Constant && !llvm::is_contained(enumeration->members, text.text))
    diagnostics_.error(text.span, "{} has no member '{}'{}", type, text.text,
                       didYouMean(text.text, enumeration->members));
  text.type = type;
  if (!enumeration || !enumeration->isDeclared || text.kind == Expr::Constant)
    return text;
  const Span span = text.span;
  return share(std::move(text), [&](const Expr& name) {
    std::vector<Expr> tests;
    for (const llvm::StringRef member : enumeration->members)
      tests.push_back(call(Instruction::Equal, {name, stringConstant(member.str(), span)}, span));
    return sequence(exprs(declineUnless(combineEvenly(tests, either)), name), span);
  });
}

Expr ExprBuilder::convertList(Expr list, const Type& type) {
  Expr collect = collected(std::move(list));
  mapYields(collect.operands[0], [&](Expr element) { return convert(std::move(element), type.element()); });
  collect.type = type;
  return collect;
}

Expr ExprBuilder::convertScalar(Expr value, const Type& type) {
  const Span span = value.span;
  const bool undoesConversion =
      value.calls(Instruction::ToValue) || (value.calls(Instruction::ToDim) && !type.is(Type::Dim));
  if (undoesConversion)
    return convert(std::move(value.operands[0]), type);

  auto via = [&](Instruction conversion, const Type& from) {
    return call(conversion, exprs(convert(std::move(value), from)), span);
  };
  const Type from = value.type;
  switch (type.kind()) {
  case Type::Bool:
    return via(Instruction::ToBool, from);
  case Type::Int:
    return via(Instruction::ToInt, from);
  case Type::Dim:
    return via(Instruction::ToDim, Type::Int);
  case Type::Float:
    if (value.kind == Expr::Constant && from.is(Type::Int))
      return constant(Type::Float, static_cast<double>(fromWord<int64_t>(value.word)), span);
    return via(Instruction::ToFloat, from.is(Type::Dim) ? Type::Int : from);
  case Type::Value:
    return via(Instruction::ToValue, Type::Tensor);
  default:
    if (from.isListOf(Type::Dim) || from.isListOf(Type::Never))
      return via(Instruction::ToTensor, Type::list(Type::Int));
    if (from.isListOf(Type::Item))
      return via(Instruction::ToTensor, Type::list(Type::Float));
    return via(Instruction::ToTensor, from.is(Type::Dim) ? Type::Int : from);
  }
}

Expr ExprBuilder::ifGiven(const Expr& node, const Expr& key, Expr argument, Span span) {
  const Type optional = Type::optional(argument.type);
  return ifThenElse(call(Instruction::IsGiven, {node, key}, span), convert(std::move(argument), optional),
                    convert(noneConstant(span), optional));
}

Expr ExprBuilder::readAttribute(Expr value, const Type& type) {
  if (!value.type.is(Type::Attribute))
    return value;
  const Type& wanted = type.is(Type::Optional) ? type.element() : type;
  const Type element = elementOrSelf(wanted);
  const Type heldElement = element.is(Type::Dim)     ? Type::Int
                           : element.is(Type::Value) ? Type::Tensor
                           : element.is(Type::Enum)  ? Type::Str
                                                     : element;
  const Type held = wanted.is(Type::List) ? Type::list(heldElement) : heldElement;
  const std::optional<ArgumentKind> kind = held.argumentKind();
  if (!kind || element.is(Type::Graph))
    return value;
  const Span span = value.span;
  return call(Instruction::ReadAttribute, exprs(std::move(value), constant(Type::ArgumentKind, *kind, span)),
              span, held);
}

void ExprBuilder::readComparedAttribute(Expr& a, Expr& b) {
  Expr& attribute = a.type.is(Type::Attribute) ? a : b;
  const Type& other = a.type.is(Type::Attribute) ? b.type : a.type;
  if (!attribute.type.is(Type::Attribute))
    return;
  const Span span = attribute.span;
  // An item compares exactly with any number, so `alpha == 1` is false for 0.5 and does not decline.
  if (llvm::is_contained({Type::Int, Type::Float, Type::Dim, Type::Item}, other.kind()))
    attribute = call(Instruction::Item, exprs(readAttribute(std::move(attribute), Type::Tensor)), span);
  else
    attribute =
        readAttribute(std::move(attribute), other.isListOf(Type::Never) ? Type::list(Type::Int) : other);
}

bool ExprBuilder::rejectOptional(const Expr& value) {
  if (!value.type.is(Type::Optional))
    return false;
  if (value.type.element().is(Type::Never))
    diagnostics_.error(value.span, "'none' cannot be used here");
  else
    diagnostics_.error(value.span,
                       "'{}' may be none; give it a default with '?\?', or test it with 'is not none'",
                       value.span.text());
  return true;
}

Expr ExprBuilder::expect(Expr value, const Type& type, llvm::StringRef what) {
  value = readAttribute(std::move(value), type);
  if (conversionCost(value.type, type))
    return convert(std::move(value), type);
  const bool fitsIfPresent = value.type.is(Type::Optional) && conversionCost(value.type.element(), type);
  if (!fitsIfPresent || !rejectOptional(value))
    diagnostics_.error(value.span, "{} must be {}, not {}{}", what, type, value.type,
                       type.is(Type::ValueType) ? "" : hintAtDTypeAsName(value.span));
  return errorExpr(value.span);
}

Expr ExprBuilder::condition(Expr value) {
  const Span span = value.span;
  const bool isWritten = value.isWritten;
  if (rejectOptional(value))
    return errorExpr(span);
  Expr test = value.type.is(Type::Tensor) ? call(Instruction::ToBool, exprs(std::move(value)), span)
                                          : expect(std::move(value), Type::Bool, "a condition");
  test.isWritten = isWritten;
  return test;
}

Expr ExprBuilder::negate(Expr condition) {
  const Span span = condition.span;
  if (!condition.calls(Instruction::Not))
    return call(Instruction::Not, exprs(std::move(condition)), span);
  if (condition.isWritten)
    condition.operands[0].denial = span;
  return std::move(condition.operands[0]);
}

Expr ExprBuilder::any(Expr list, Span span) {
  Expr search = collected(std::move(list));
  mapYields(search.operands[0], [&](Expr element) { return condition(std::move(element)); });
  return makeExpr(Expr::Any, Type::Bool, span, std::move(search.operands));
}

Expr ExprBuilder::all(Expr list, Span span) {
  Expr search = any(std::move(list), span);
  mapYields(search.operands[0], [&](Expr element) { return negate(std::move(element)); });
  return negate(std::move(search));
}

Expr ExprBuilder::first(Expr list, Span span) {
  if (list.kind != Expr::Collect || list.isError())
    return call(Instruction::At, exprs(std::move(list), intConstant(0, span)), span);
  return makeExpr(Expr::First, list.type.element(), span, std::move(list.operands));
}

Expr ExprBuilder::equal(Expr a, Expr b, Span span) {
  if (a.isError() || b.isError())
    return errorExpr(span);
  readComparedAttribute(a, b);
  if (a.type.is(Type::List) && b.type.is(Type::List) && commonType(a.type, b.type))
    return equalLists(std::move(a), std::move(b), span);
  if (a.type.is(Type::Enum) && b.type.isText())
    b = expect(std::move(b), a.type, "the other side");
  if (a.type.is(Type::Tuple) && a.type == b.type)
    return equalTuples(std::move(a), std::move(b), span);
  return call(Instruction::Equal, exprs(std::move(a), std::move(b)), span);
}

Expr ExprBuilder::equalLists(Expr a, Expr b, Span span) {
  const Type common = *commonType(a.type, b.type);
  const bool hasPrimitive =
      llvm::any_of(overloadsOf(Instruction::EqualLists),
                   [&](const Primitive& primitive) { return primitive.parameters[0] == common; });
  if (hasPrimitive)
    return call(Instruction::EqualLists, exprs(convert(std::move(a), common), convert(std::move(b), common)),
                span);

  return share(std::move(a), [&](const Expr& left) {
    return share(std::move(b), [&](const Expr& right) {
      Expr sameLength =
          equal(call(Instruction::Length, {left}, span), call(Instruction::Length, {right}, span), span);
      if (left.type.isListOf(Type::Never) || right.type.isListOf(Type::Never))
        return sameLength;
      Expr pairs = forEach(call(Instruction::Zip, {left, right}, span), [&](const Expr& pair) {
        return yield(equal(call(Instruction::Field, {pair, intConstant(0, span)}, span, left.type.element()),
                           call(Instruction::Field, {pair, intConstant(1, span)}, span, right.type.element()),
                           span));
      });
      return both(std::move(sameLength),
                  all(makeExpr(Expr::Collect, Type::list(Type::Bool), span, exprs(std::move(pairs))), span));
    });
  });
}

Expr ExprBuilder::equalTuples(Expr a, Expr b, Span span) {
  return share(std::move(a), [&](const Expr& left) {
    return share(std::move(b), [&](const Expr& right) {
      std::vector<Expr> fields;
      for (const auto& [index, type] : llvm::enumerate(left.type.parts())) {
        const Expr position = intConstant(static_cast<int64_t>(index), span);
        fields.push_back(equal(call(Instruction::Field, {left, position}, span, type),
                               call(Instruction::Field, {right, position}, span, type), span));
      }
      return all(listOf(Type::Bool, std::move(fields), span), span);
    });
  });
}

} // namespace rulec::check
