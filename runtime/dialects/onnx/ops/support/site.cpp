#include "runtime/dialects/onnx/ops/support/site.h"

#include "runtime/kernels/shapes.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace rulec::onnx_format {

std::optional<Dims> Site::shape(size_t operand) const {
  const std::optional<List<Dim>> shape = shapeOf(node, operand);
  if (!shape)
    return std::nullopt;
  return llvm::map_to_vector<8>(shape->array(), [&](Dim size) { return dims.resolve(size); });
}

std::optional<Dims> Site::elements(size_t operand) const {
  return node.operand(operand) ? elementsOf(*node.operand(operand)) : std::nullopt;
}

std::optional<Dims> Site::someElements() const {
  std::optional<Dims> all = elements();
  return all && !all->empty() ? all : std::nullopt;
}

std::optional<List<double>> Site::reals(llvm::StringRef name) {
  return readArgumentAs<List<double>>(node, Name(name), ArgumentKind::Floats, arena_);
}

std::optional<Dims> Site::list(llvm::StringRef name) {
  const Parameter* parameter = node.schema->find(Name(name));
  if (parameter && parameter->storage == Storage::Operand && node.operand(parameter->position))
    return node.operand(parameter->position)->type.shape.size() == 1 ? elements(parameter->position)
                                                                     : std::nullopt;
  const std::optional<List<int64_t>> numbers = constants(name);
  return numbers ? std::optional(geometry::asDims(numbers->array())) : std::nullopt;
}

std::optional<Numbers> Site::numbers(llvm::StringRef name) {
  const std::optional<Dims> elements = list(name);
  if (!elements || !llvm::all_of(*elements, std::mem_fn(&Dim::isNumber)))
    return std::nullopt;
  return llvm::map_to_vector<8>(*elements, [](Dim element) { return element.value(); });
}

std::optional<Axes> Site::axes(size_t rank, llvm::StringRef name) {
  const std::optional<Numbers> given = numbers(name);
  const std::optional<kernels::Shape> axes = given ? kernels::resolveAxes(*given, rank) : std::nullopt;
  return axes ? std::optional(Axes(axes->begin(), axes->end())) : std::nullopt;
}

bool Site::alwaysRuns() const {
  return node.isLive() && node.graph() == &node.graph()->model().mainGraph() && node.result()->useCount() > 0;
}

void Site::requirePositive(Dim size) const {
  if (alwaysRuns())
    dims.assumePositive(size);
}

void Site::requireEqual(Dim a, Dim b) const {
  if (a != b && alwaysRuns())
    dims.assumeEqual(a, b);
}

void Site::requireDivisible(Dim dividend, Dim divisor) const {
  if (alwaysRuns())
    dims.assumeDivisible(dividend, divisor);
}

std::optional<Dims> Site::broadcast(llvm::ArrayRef<Dim> a, llvm::ArrayRef<Dim> b) const {
  for (const auto [left, right] : llvm::zip(llvm::reverse(a), llvm::reverse(b)))
    if (left != right && dims.equal(left, one) == false && dims.equal(right, one) == false)
      requireEqual(left, right);
  return broadcastShapes(a, b, dims);
}

bool Site::yield(llvm::ArrayRef<Dim> shape, const std::optional<Dims>& elements, size_t result) {
  if (llvm::any_of(shape, [](Dim size) { return size.isNumber() && size.value() < 0; }))
    return false;
  Type& type = types[result] = Type::ranked(types[result].dtype, shape, dims);
  if (elements && smallCount(shape) == elements->size()) {
    type.hasElements = true;
    type.elements = dims.shape(*elements);
  }
  return true;
}

Numbers stridesOf(llvm::ArrayRef<Dim> shape) {
  Numbers strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1].value();
  return strides;
}

std::optional<Dims> viewOf(llvm::ArrayRef<Dim> source, llvm::ArrayRef<Dim> shape, int64_t offset,
                           llvm::ArrayRef<int64_t> strides) {
  const std::optional<size_t> count = smallCount(shape);
  if (!count)
    return std::nullopt;
  Dims elements;
  while (elements.size() < *count) {
    int64_t position = offset;
    int64_t rest = std::ssize(elements);
    for (const auto [size, stride] : llvm::zip_equal(llvm::reverse(shape), llvm::reverse(strides))) {
      position += rest % size.value() * stride;
      rest /= size.value();
    }
    if (position < 0 || position >= std::ssize(source))
      return std::nullopt;
    elements.push_back(source[position]);
  }
  return elements;
}

std::optional<Dims> broadcastElements(const Site& site, size_t operand, llvm::ArrayRef<Dim> shape) {
  const std::optional<Dims> elements = site.elements(operand);
  if (!elements || elements->empty())
    return std::nullopt;
  const Dims own = *site.shape(operand);
  Numbers strides(shape.size() - own.size(), 0);
  for (const auto [size, stride] : llvm::zip_equal(own, stridesOf(own)))
    strides.push_back(size == Dim::number(1) ? 0 : stride);
  return viewOf(*elements, shape, 0, strides);
}

} // namespace rulec::onnx_format
