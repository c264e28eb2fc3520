// Builds typed expressions: overloads, implicit conversions, and the forms that reduce to simpler ones.
#pragma once

#include "compiler/check/program.h"
#include "compiler/syntax/dtype_as_name.h"

namespace rulec::check {

/// A vector of the arguments, which an initializer list would copy.
template <typename... Exprs> std::vector<Expr> exprs(Exprs... elements) {
  std::vector<Expr> all;
  all.reserve(sizeof...(elements));
  (all.push_back(std::move(elements)), ...);
  return all;
}

Expr makeExpr(Expr::Kind kind, Type type, Span span, std::vector<Expr> operands = {});
inline Expr errorExpr(Span span) { return makeExpr(Expr::Constant, Type::Error, span); }

template <WordSized T> Expr constant(Type type, T value, Span span) {
  Expr expr = makeExpr(Expr::Constant, type, span);
  expr.word = toWord(value);
  return expr;
}
inline Expr boolConstant(bool value, Span span) { return constant(Type::Bool, value, span); }
inline Expr intConstant(int64_t value, Span span) { return constant(Type::Int, value, span); }
inline Expr nameConstant(Name name, Span span) { return constant(Type::Op, name, span); }
inline Expr noneConstant(Span span) { return makeExpr(Expr::Constant, Type::optional(Type::Never), span); }

Expr stringConstant(std::string text, Span span);

Expr sequence(std::vector<Expr> parts, Span span);
/// The branches must have one type.
Expr ifThenElse(Expr condition, Expr then, Expr otherwise);
Expr ifThen(Expr condition, Expr action);
Expr both(Expr a, Expr b);
Expr either(Expr a, Expr b);
/// Folds one or more parts with an associative operation, as a balanced tree: later stages recurse on depth.
Expr combineEvenly(llvm::MutableArrayRef<Expr> parts, llvm::function_ref<Expr(Expr, Expr)> combine);
Expr let(LocalId local, Expr value, Expr body);
/// `body`, after the steps.
Expr afterSteps(std::vector<Step> steps, Expr body);
/// The same as one `Sequence`, so that later stages do not recurse once for each of many steps.
Expr blockOf(std::vector<Step> steps, Expr value, Span span);
Expr declineUnless(Expr condition);
Expr yield(Expr element);
Expr listOf(Type element, std::vector<Expr> elements, Span span);

/// A part of `expr`, or of a function that it invokes, that passes the test; else null.
const Expr* findReachable(const Expr& expr, llvm::function_ref<bool(const Expr&)> test);

inline bool holdsTensor(const Type& type) { return type.is(Type::Value) || type.is(Type::Tensor); }
inline Type elementOrSelf(const Type& type) { return type.is(Type::List) ? type.element() : type; }

/// To end a message about a value of `type` that does not fit. Empty unless that is an attribute.
llvm::StringRef hintAtReading(const Type& type);

class ExprBuilder {
public:
  using Body = llvm::function_ref<Expr(Expr)>;

  ExprBuilder(Program& program, Diagnostics& diagnostics) : program_(program), diagnostics_(diagnostics) {}

  LocalId addLocal(Type type, Span span, std::string name = {});
  Expr read(LocalId local, Span span) const;
  /// Evaluates `value` once, for a body that may use it several times.
  Expr share(Expr value, Body body);
  Expr forEach(Expr list, Body body);

  /// Calls the overload that fits best. Nothing, and the arguments are untouched, if none fits.
  std::optional<Expr> tryCall(Instruction instruction, std::vector<Expr>& arguments, Span span,
                              const Type& result = {});
  /// Likewise, but reports it if none fits. `result` is for primitives that need to be told.
  Expr call(Instruction instruction, std::vector<Expr> arguments, Span span, const Type& result = {});

  /// There must be a conversion.
  Expr convert(Expr value, const Type& type);
  /// `argument`, which reads `key` of `node`, as an optional that is `none` if the node lacks it.
  Expr ifGiven(const Expr& node, const Expr& key, Expr argument, Span span);
  /// Reports it if there is none. `what` names the place: "the index".
  Expr expect(Expr value, const Type& type, llvm::StringRef what);
  /// What an attribute holds, as `type`. Any other value stays as it is, and so does an attribute if none can
  /// hold that type.
  Expr readAttribute(Expr value, const Type& type);
  /// Reads an attribute on either side of a comparison as what stands on the other.
  void readComparedAttribute(Expr& a, Expr& b);
  /// Reports it, with the ways out, if `value` is optional.
  bool rejectOptional(const Expr& value);
  Expr condition(Expr value);

  Expr negate(Expr condition);
  /// Python's `==`: on tensors it compares element by element.
  Expr equal(Expr a, Expr b, Span span);
  /// `any(list)` or `all(list)`, which evaluate a comprehension only as far as they need.
  Expr any(Expr list, Span span);
  Expr all(Expr list, Span span);
  /// Likewise for `first(list)`.
  Expr first(Expr list, Span span);

  /// The same list as a `Collect`, so that its elements can be worked on as they are made.
  Expr collected(Expr list);
  /// Replaces the element of each `Yield` that belongs to the `Collect` or `Any` whose operand `body` is.
  static void mapYields(Expr& body, Body map);

private:
  Expr convertText(Expr text, const Type& type);
  Expr convertList(Expr list, const Type& type);
  Expr convertScalar(Expr value, const Type& type);
  Expr equalLists(Expr a, Expr b, Span span);
  Expr equalTuples(Expr a, Expr b, Span span);
  void reportNoOverload(Instruction instruction, llvm::ArrayRef<Expr> arguments, Span span);

  Program& program_;
  Diagnostics& diagnostics_;
};

} // namespace rulec::check
