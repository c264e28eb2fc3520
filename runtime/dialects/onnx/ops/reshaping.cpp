// Ops that read a shape, or are told the shape of their result.
#include "runtime/dialects/onnx/shapes/site.h"
#include "runtime/kernels/elements.h"

namespace rulec::onnx_format {
namespace {

bool shape(Site& site) {
  const std::optional<Dims> sizes = site.shape();
  if (!sizes)
    return false;
  const int64_t rank = std::ssize(*sizes);
  const auto bound = [&](llvm::StringRef name, int64_t absent) {
    const int64_t given = site.integer(name).value_or(absent);
    return std::clamp<int64_t>(given < 0 ? given + rank : given, 0, rank);
  };
  const int64_t start = bound("start", 0);
  const int64_t end = std::max(start, bound("end", rank));
  return site.yield(Dim::number(end - start), Dims(sizes->begin() + start, sizes->begin() + end));
}

bool size(Site& site) {
  const std::optional<Dims> sizes = site.shape();
  return sizes && site.yield({}, Dims{site.dims.product(*sizes)});
}

/// The size at `open` that gives `result` as many elements as `input`. Its other sizes must not be 0.
Dim remainingSize(const Site& site, Dims input, const Dims& result, size_t open) {
  Dim divisor = one;
  for (const auto [axis, size] : llvm::enumerate(result)) {
    if (axis == open)
      continue;
    if (auto* twin = llvm::find(input, size); twin != input.end() && !size.isUnknown())
      input.erase(twin);
    else if (const Dim quotient = site.dims.divideExactly(site.dims.product(input), size);
             !quotient.isUnknown())
      input = {quotient};
    else
      divisor = site.dims.multiply(divisor, size);
  }
  const Dim dividend = site.dims.product(input);
  site.requireDivisible(dividend, divisor);
  return site.dims.floorDivide(dividend, divisor);
}

/// Whether a computed size at `axis` of a Reshape's target is the result's, although a 0 there would copy the
/// input's size instead.
bool survivesZero(const Site& site, const Dims& input, const Dims& target, size_t axis) {
  const auto vanishesWithIt = [&](Dim other) {
    return !site.dims.divideExactly(other, target[axis]).isUnknown();
  };
  // There is nothing to copy, so the run fails; or what is copied is 0 too.
  if (axis >= input.size() || vanishesWithIt(input[axis]))
    return true;
  // The input would be empty and the result not, so the run fails.
  return llvm::any_of(input, vanishesWithIt) && site.isPositive(input[axis]) &&
         llvm::all_of(llvm::enumerate(target), [&](const auto& other) {
           return other.index() == axis || site.isPositive(other.value()) ||
                  (other.value() == target[axis] && other.index() < input.size() &&
                   site.isPositive(input[other.index()]));
         });
}

Dim reshapedSize(const Site& site, const std::optional<Dims>& input, const Dims& target, size_t axis,
                 bool keepsZeros) {
  const Dim size = target[axis];
  if (!site.isNonNegative(size))
    return {};
  if (keepsZeros || site.isPositive(size))
    return size;
  if (size == zero)
    return input && axis < input->size() ? (*input)[axis] : Dim();
  return input && survivesZero(site, *input, target, axis) ? size : Dim();
}

bool reshape(Site& site) {
  const std::optional<Dims> input = site.shape();
  const std::optional<Dims> target = site.list("shape");
  const std::optional<int64_t> keepsZeros = site.integer("allowzero");
  if (!target || !keepsZeros)
    return false;
  const auto openCount = llvm::count(*target, Dim::number(-1));
  Dims result;
  for (const auto [axis, size] : llvm::enumerate(*target)) {
    result.push_back(reshapedSize(site, input, *target, axis, *keepsZeros != 0));
    const bool copiesNothing = size == zero && input && axis >= input->size() && *keepsZeros == 0;
    if (openCount > 1 || copiesNothing || (size.isNumber() && size.value() < -1))
      return false;
  }

  // A -1 next to a 0 could be anything, which is an error.
  if (openCount == 1) {
    if (llvm::is_contained(result, zero))
      return false;
    for (const Dim size : result)
      site.requirePositive(size);
  }
  const auto isSettled = [&](Dim size) { return size.isUnknown() || site.isPositive(size); };
  if (input && llvm::count(result, Dim()) == 1 && (openCount == 1 || llvm::all_of(result, isSettled))) {
    const size_t open = llvm::find(result, Dim()) - result.begin();
    result[open] = remainingSize(site, *input, result, open);
  }
  return site.yield(result, site.elements());
}

bool flatten(Site& site) {
  const std::optional<Dims> input = site.shape();
  if (!input)
    return false;
  const std::optional<size_t> axis =
      site.integer("axis") == std::ssize(*input) ? input->size() : site.axis(input->size());
  const llvm::ArrayRef<Dim> sizes = *input;
  return axis &&
         site.yield({site.dims.product(sizes.take_front(*axis)), site.dims.product(sizes.drop_front(*axis))},
                    site.elements());
}

bool squeeze(Site& site) {
  const std::optional<Dims> input = site.shape();
  const std::optional<Axes> axes = input ? site.axes(input->size()) : std::nullopt;
  if (!axes || axes->empty())
    return false;
  Dims result;
  for (const auto [axis, size] : llvm::enumerate(*input))
    if (!llvm::is_contained(*axes, axis))
      result.push_back(size);
    else if (size.isNumber() && size != one)
      return false;
    else
      site.requireEqual(size, one);
  return site.yield(result, site.elements());
}

bool unsqueeze(Site& site) {
  std::optional<Dims> result = site.shape();
  const std::optional<Dims> added = site.list("axes");
  std::optional<Axes> axes = result && added ? site.axes(result->size() + added->size()) : std::nullopt;
  if (!axes)
    return false;
  llvm::sort(*axes);
  for (const size_t axis : *axes)
    result->insert(result->begin() + axis, one);
  return site.yield(*result, site.elements());
}

bool expand(Site& site) {
  const std::optional<Dims> input = site.shape();
  const std::optional<Dims> target = site.list("shape");
  const std::optional<Dims> result = input && target ? site.broadcast(*input, *target) : std::nullopt;
  return result && site.yield(*result, broadcastElements(site, 0, *result));
}

bool constantOfShape(Site& site) {
  static const Name value("value");
  const std::optional<Dims> result = site.list("input");
  const Attribute* attribute = site.node.attribute(value);
  const Tensor* fill = attribute ? attribute->as<const Tensor*>() : nullptr;
  if (!result || (fill && fill->elementCount() != 1))
    return false;
  site.setDType(fill ? fill->dtype() : DType::F32);
  const std::optional<int64_t> number = fill ? kernels::intAt(*fill, 0) : std::nullopt;
  return site.yield(*result, Dims(smallCount(*result).value_or(0), number ? Dim::number(*number) : Dim()));
}

bool range(Site& site) {
  const auto scalar = [&](size_t operand) {
    const std::optional<Dims> elements = site.elements(operand);
    return elements && site.shape(operand)->empty() ? elements->front() : Dim();
  };
  const Dim start = scalar(0);
  const Dim limit = scalar(1);
  const Dim step = scalar(2);
  if (!step.isNumber() || step == zero || step.value() == INT64_MIN || start.isUnknown() || limit.isUnknown())
    return false;
  const Dim distance = step.value() > 0 ? site.dims.subtract(limit, start) : site.dims.subtract(start, limit);
  const Dim length = site.dims.max(site.dims.ceilDivide(distance, std::abs(step.value())), zero);
  Dims elements(smallCount(length).value_or(0));
  for (size_t i = 0; i < elements.size(); ++i)
    elements[i] = i == 0 ? start : site.dims.add(elements[i - 1], step);
  return site.yield(length, elements);
}

bool tile(Site& site) {
  std::optional<Dims> result = site.shape();
  const std::optional<Dims> repeats = site.list("repeats");
  if (!result || !repeats || repeats->size() != result->size())
    return false;
  for (auto [size, count] : llvm::zip_equal(*result, *repeats))
    size = site.dims.multiply(size, count);
  return site.yield(*result);
}

constexpr ShapeRow reshapingTable[] = {
    {"Shape", shape},     {"Size", size},
    {"Reshape", reshape}, {"Flatten", flatten},
    {"Squeeze", squeeze}, {"Unsqueeze", unsqueeze},
    {"Expand", expand},   {"Range", range},
    {"Tile", tile},       {"ConstantOfShape", constantOfShape},
};

} // namespace

llvm::ArrayRef<ShapeRow> reshapingShapes() { return reshapingTable; }

} // namespace rulec::onnx_format
