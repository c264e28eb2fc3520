#include "runtime/dialects/onnx/ops/support/elementwise.h"

#include <cmath>

namespace rulec::onnx_format {
namespace on_dims {
namespace {

/// An expression is taken to fit an int64, which one with a huge number in it would not.
Dim unlessHuge(Dim a, Dim b, Dim result) {
  const auto isHuge = [](Dim x) { return x.isNumber() && !llvm::isInt<33>(x.value()); };
  return result.isExpression() && (isHuge(a) || isHuge(b)) ? Dim() : result;
}

} // namespace

Dim same(Site& /*site*/, Dim x) { return x; }
Dim add(Site& site, Dim a, Dim b) { return unlessHuge(a, b, site.dims.add(a, b)); }
Dim subtract(Site& site, Dim a, Dim b) { return unlessHuge(a, b, site.dims.subtract(a, b)); }
Dim multiply(Site& site, Dim a, Dim b) { return unlessHuge(a, b, site.dims.multiply(a, b)); }
Dim lesser(Site& site, Dim a, Dim b) { return site.dims.min(a, b); }
Dim greater(Site& site, Dim a, Dim b) { return site.dims.max(a, b); }
Dim truth(std::optional<bool> answer) { return answer ? Dim::number(*answer) : Dim(); }

} // namespace on_dims

std::optional<Dims> commonShape(const Site& site) {
  std::optional<Dims> shape = site.shape();
  for (size_t operand = 1; shape && operand < site.node.operands().size(); ++operand) {
    const std::optional<Dims> other = site.shape(operand);
    shape = other ? site.broadcast(*shape, *other) : std::nullopt;
  }
  return shape;
}

bool keepsShape(Site& site) {
  const std::optional<Dims> shape = site.shape();
  return shape && site.node.results().size() == 1 && site.yield(*shape);
}

bool broadcasts(Site& site) {
  const std::optional<Dims> shape = commonShape(site);
  return shape && site.yield(*shape);
}

bool mapElements(Site& site, on_dims::Unary function) {
  const std::optional<Dims> shape = site.shape();
  std::optional<Dims> elements = site.elements();
  if (elements)
    for (Dim& element : *elements)
      element = function(site, element);
  return shape && site.yield(*shape, elements);
}

bool combineElements(Site& site, on_dims::Binary function) {
  const std::optional<Dims> shape = commonShape(site);
  if (!shape)
    return false;
  std::optional<Dims> elements = broadcastElements(site, 0, *shape);
  for (size_t operand = 1; elements && operand < site.node.operands().size(); ++operand) {
    const std::optional<Dims> others = broadcastElements(site, operand, *shape);
    if (!others)
      return site.yield(*shape);
    for (auto [element, other] : llvm::zip_equal(*elements, *others))
      element = function(site, element, other);
  }
  return site.yield(*shape, elements);
}

MaybeTensor mapFloats(Call& call, llvm::function_ref<double(double)> function) {
  return isFloat(call[0].dtype()) ? kernels::mapFloats(function, call[0], call[0].dtype(), call.limits())
                                  : std::nullopt;
}

bool isSmallerThan(const Tensor& tensor, double bound) {
  return kernels::everyElement(tensor, [bound](double element) { return std::abs(element) < bound; });
}

} // namespace rulec::onnx_format
