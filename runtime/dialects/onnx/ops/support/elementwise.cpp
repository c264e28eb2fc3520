// Ops that work element by element, and reductions that use the same arithmetic.
#include "runtime/dialects/onnx/shapes/site.h"

namespace rulec::onnx_format {
namespace {

using Unary = Dim (*)(Site& site, Dim x);
using Binary = Dim (*)(Site& site, Dim a, Dim b);

Dim truth(std::optional<bool> answer) { return answer ? Dim::number(*answer) : Dim(); }

/// An expression is taken to fit an int64, which one with a huge number in it would not.
Dim unlessHuge(Dim a, Dim b, Dim result) {
  const auto isHuge = [](Dim x) { return x.isNumber() && !llvm::isInt<33>(x.value()); };
  return result.isExpression() && (isHuge(a) || isHuge(b)) ? Dim() : result;
}

Dim add(Site& site, Dim a, Dim b) { return unlessHuge(a, b, site.dims.add(a, b)); }
Dim subtract(Site& site, Dim a, Dim b) { return unlessHuge(a, b, site.dims.subtract(a, b)); }
Dim multiply(Site& site, Dim a, Dim b) { return unlessHuge(a, b, site.dims.multiply(a, b)); }
Dim lesser(Site& site, Dim a, Dim b) { return site.dims.min(a, b); }
Dim greater(Site& site, Dim a, Dim b) { return site.dims.max(a, b); }

Dim same(Site& /*site*/, Dim x) { return x; }
Dim negate(Site& site, Dim x) { return site.dims.subtract(zero, x); }
Dim magnitude(Site& site, Dim x) { return greater(site, x, negate(site, x)); }
Dim rectify(Site& site, Dim x) { return greater(site, x, zero); }
Dim invert(Site& site, Dim x) { return site.dims.subtract(one, x); }

/// Towards zero. No run divides by zero.
Dim divide(Site& site, Dim a, Dim b) {
  if (const Dim exact = site.dims.divideExactly(a, b); !exact.isUnknown())
    return exact;
  const bool flipsA = !site.isNonNegative(a);
  const bool flipsB = !site.isNonNegative(b);
  const Dim dividend = flipsA ? negate(site, a) : a;
  const Dim divisor = flipsB ? negate(site, b) : b;
  if (!site.isNonNegative(dividend) || !site.isNonNegative(divisor))
    return {};
  const Dim quotient = site.dims.floorDivide(dividend, divisor);
  return flipsA == flipsB ? quotient : negate(site, quotient);
}

Dim remainder(Site& site, Dim a, Dim b) {
  if (site.integer("fmod") == 0)
    return site.dims.modulo(a, b);
  return subtract(site, a, multiply(site, b, divide(site, a, b)));
}

Dim isEqual(Site& site, Dim a, Dim b) { return truth(site.dims.equal(a, b)); }
Dim isLess(Site& site, Dim a, Dim b) { return truth(site.dims.less(a, b)); }
Dim isGreater(Site& site, Dim a, Dim b) { return isLess(site, b, a); }
Dim isAtMost(Site& site, Dim a, Dim b) { return invert(site, isLess(site, b, a)); }
Dim isAtLeast(Site& site, Dim a, Dim b) { return invert(site, isLess(site, a, b)); }
Dim differs(Site& site, Dim a, Dim b) { return invert(site, isEqual(site, a, b)); }
Dim isNonZero(Site& site, Dim x) { return differs(site, x, zero); }
Dim both(Site& site, Dim a, Dim b) { return a == zero || b == zero ? zero : lesser(site, a, b); }
Dim either(Site& site, Dim a, Dim b) { return a == one || b == one ? one : greater(site, a, b); }

bool keepsShape(Site& site) {
  const std::optional<Dims> shape = site.shape();
  return shape && site.node.results().size() == 1 && site.yield(*shape);
}

template <Unary Function> bool mapsElements(Site& site) {
  const std::optional<Dims> shape = site.shape();
  std::optional<Dims> elements = site.elements();
  if (elements)
    for (Dim& element : *elements)
      element = Function(site, element);
  return shape && site.yield(*shape, elements);
}

bool castTo(Site& site, DType dtype) {
  if (dtype == DType::Unknown || !site.shape())
    return false;
  site.setDType(dtype);
  return dtype == DType::Bool ? mapsElements<isNonZero>(site) : mapsElements<same>(site);
}

bool cast(Site& site) {
  static const Name to("to");
  const Attribute* target = site.node.attribute(to);
  return target && target->kind == ArgumentKind::DType && castTo(site, target->as<DType>());
}

bool castLike(Site& site) { return castTo(site, site.node.operand(1)->type.dtype); }

std::optional<Dims> commonShape(const Site& site) {
  std::optional<Dims> shape = site.shape();
  for (size_t operand = 1; shape && operand < site.node.operands().size(); ++operand) {
    const std::optional<Dims> other = site.shape(operand);
    shape = other ? site.broadcast(*shape, *other) : std::nullopt;
  }
  return shape;
}

bool broadcasts(Site& site) {
  const std::optional<Dims> shape = commonShape(site);
  return shape && site.yield(*shape);
}

template <Binary Function> bool combinesElements(Site& site) {
  const std::optional<Dims> shape = commonShape(site);
  if (!shape)
    return false;
  std::optional<Dims> elements = broadcastElements(site, 0, *shape);
  for (size_t operand = 1; elements && operand < site.node.operands().size(); ++operand) {
    const std::optional<Dims> others = broadcastElements(site, operand, *shape);
    if (!others)
      return site.yield(*shape);
    for (auto [element, other] : llvm::zip_equal(*elements, *others))
      element = Function(site, element, other);
  }
  return site.yield(*shape, elements);
}

bool where(Site& site) {
  const std::optional<Dims> shape = commonShape(site);
  if (!shape)
    return false;
  const std::optional<Dims> conditions = broadcastElements(site, 0, *shape);
  const std::optional<Dims> ifTrue = broadcastElements(site, 1, *shape);
  const std::optional<Dims> ifFalse = broadcastElements(site, 2, *shape);
  if (!conditions || !ifTrue || !ifFalse)
    return site.yield(*shape);
  Dims elements;
  for (const auto [condition, a, b] : llvm::zip_equal(*conditions, *ifTrue, *ifFalse))
    elements.push_back(condition == zero ? b : condition == one || a == b ? a : Dim());
  return site.yield(*shape, elements);
}

/// Only the reduction of a whole vector, which is what is done to shapes.
template <Binary Function> bool reducesElements(Site& site) {
  const std::optional<Dims> elements = site.elements();
  const std::optional<int64_t> keepsAxis = site.integer("keepdims");
  if (!elements || elements->empty() || site.shape()->size() != 1 || !keepsAxis || site.axes(1) != Axes{0})
    return false;
  Dim total = elements->front();
  for (const Dim element : llvm::drop_begin(*elements))
    total = Function(site, total, element);
  // Any number but 1 drops the axis, in ONNX's inference and in ONNX Runtime.
  return site.yield(Dims(*keepsAxis == 1 ? 1 : 0, one), Dims{total});
}

constexpr ShapeRow elementwiseTable[] = {
    {"Ceil Clip Cos Elu Erf Exp Floor Gelu HardSigmoid HardSwish IsInf IsNaN LeakyRelu Log Reciprocal Round "
     "Sigmoid Sin Softplus Sqrt Tanh",
     keepsShape},
    {"Identity", mapsElements<same>},
    {"Neg", mapsElements<negate>},
    {"Abs", mapsElements<magnitude>},
    {"Relu", mapsElements<rectify>},
    {"Not", mapsElements<invert>},
    {"Cast", cast},
    {"CastLike", castLike},
    {"Pow Sum Mean BitShift BitwiseAnd BitwiseOr BitwiseXor", broadcasts},
    {"Add", combinesElements<add>},
    {"Sub", combinesElements<subtract>},
    {"Mul", combinesElements<multiply>},
    {"Div", combinesElements<divide>},
    {"Mod", combinesElements<remainder>},
    {"Min", combinesElements<lesser>},
    {"Max", combinesElements<greater>},
    {"Equal", combinesElements<isEqual>},
    {"Less", combinesElements<isLess>},
    {"Greater", combinesElements<isGreater>},
    {"LessOrEqual", combinesElements<isAtMost>},
    {"GreaterOrEqual", combinesElements<isAtLeast>},
    {"And", combinesElements<both>},
    {"Or", combinesElements<either>},
    {"Xor", combinesElements<differs>},
    {"Where", where},
    {"ReduceProd", reducesElements<multiply>},
    {"ReduceSum", reducesElements<add>},
    {"ReduceMin", reducesElements<lesser>},
    {"ReduceMax", reducesElements<greater>},
};

} // namespace

llvm::ArrayRef<ShapeRow> elementwiseShapes() { return elementwiseTable; }

} // namespace rulec::onnx_format
