// Ops that pick, join or reorder elements.
#include "runtime/dialects/onnx/shapes/site.h"

namespace rulec::onnx_format {
namespace {

/// The elements of an operand, unless it has none, in which case its other sizes might be anything.
std::optional<Dims> someElements(const Site& site, size_t operand = 0) {
  std::optional<Dims> elements = site.elements(operand);
  return elements && !elements->empty() ? elements : std::nullopt;
}

std::optional<Dims> gatheredElements(const Site& site, const Dims& input, size_t axis) {
  const std::optional<Dims> data = someElements(site);
  const std::optional<Dims> indices = site.elements(1);
  if (!data || !indices)
    return std::nullopt;
  const int64_t length = input[axis].value();
  const int64_t stride = stridesOf(input)[axis];
  Dims elements;
  for (int64_t block = 0; block < std::ssize(*data); block += length * stride) {
    for (const Dim index : *indices) {
      if (const auto place = index.isNumber() ? axisIndex(index.value(), length) : std::nullopt)
        llvm::append_range(elements, llvm::ArrayRef(*data).drop_front(block).slice(*place * stride, stride));
      else
        elements.append(stride, Dim());
    }
  }
  return elements;
}

bool gather(Site& site) {
  const std::optional<Dims> input = site.shape();
  const std::optional<Dims> indices = site.shape(1);
  const std::optional<size_t> axis = input && indices ? site.axis(input->size()) : std::nullopt;
  if (!axis)
    return false;
  Dims result = *input;
  result.insert(result.erase(result.begin() + *axis), indices->begin(), indices->end());
  return site.yield(result, gatheredElements(site, *input, *axis));
}

struct Span {
  Dim start;
  Dim length;
};

/// A bound of a slice, counted from the front and clamped to `least` and `most`.
Dim placeOf(const Site& site, Dim bound, Dim size, Dim least, Dim most) {
  constexpr int64_t beyondAnySize = int64_t{1} << 62;
  if (bound.isNumber() && bound.value() >= beyondAnySize)
    return most;
  if (bound.isNumber() && bound.value() < -beyondAnySize)
    return least;
  if (site.isNonNegative(bound))
    return site.dims.min(bound, most);
  return site.dims.less(bound, zero) == true ? site.dims.max(site.dims.add(bound, size), least) : Dim();
}

Span spanOf(const Site& site, Dim size, Dim start, Dim end, Dim step) {
  DimTable& dims = site.dims;
  if (!step.isNumber() || step == zero || step.value() == INT64_MIN)
    return {};
  if (step.value() > 0) {
    const Dim first = placeOf(site, start, size, zero, size);
    const Dim distance = dims.subtract(placeOf(site, end, size, zero, size), first);
    return {first, site.dims.ceilDivide(dims.max(distance, zero), step.value())};
  }
  // Going backwards, ONNX Runtime reads the largest integer as "to the front", and ONNX as "to the back".
  if (!end.isNumber() || end.value() == INT32_MAX || end.value() == INT64_MAX)
    return {};
  const Dim back = dims.subtract(size, Dim::number(1));
  const Dim first = start == Dim::number(-1) ? back : dims.min(placeOf(site, start, size, zero, back), back);
  const Dim distance = dims.subtract(first, placeOf(site, end, size, Dim::number(-1), back));
  return {first, site.dims.ceilDivide(dims.max(distance, zero), -step.value())};
}

bool slice(Site& site) {
  const std::optional<Dims> input = site.shape();
  const std::optional<Axes> axes = input ? site.axes(input->size()) : std::nullopt;
  if (!axes)
    return false;
  const auto listOrUnknown = [&](llvm::StringRef name) {
    return site.list(name).value_or(Dims(axes->size()));
  };
  const Dims starts = listOrUnknown("starts");
  const Dims ends = listOrUnknown("ends");
  const Dims steps = site.has("steps") ? listOrUnknown("steps") : Dims(axes->size(), Dim::number(1));
  if (!llvm::all_equal({axes->size(), starts.size(), ends.size(), steps.size()}) ||
      llvm::is_contained(steps, zero))
    return false;

  std::optional<Dims> data = someElements(site);
  Numbers strides = data ? stridesOf(*input) : Numbers();
  int64_t offset = 0;
  Dims result = *input;
  for (const auto [axis, start, end, step] : llvm::zip_equal(*axes, starts, ends, steps)) {
    const Span span = spanOf(site, result[axis], start, end, step);
    result[axis] = span.length;
    if (!data || !span.start.isNumber() || !span.length.isNumber()) {
      data.reset();
      continue;
    }
    offset += span.start.value() * strides[axis];
    strides[axis] *= span.length.value() > 1 ? step.value() : 0;
  }
  return site.yield(result, data ? viewOf(*data, result, offset, strides) : std::nullopt);
}

std::optional<Dims> joinedElements(const Site& site, const Dims& result, size_t axis) {
  if (smallCount(result).value_or(0) == 0)
    return std::nullopt;
  const size_t blockCount = *smallCount(llvm::ArrayRef(result).take_front(axis));
  Dims elements;
  for (size_t block = 0; block < blockCount; ++block) {
    for (size_t operand = 0; operand < site.node.operands().size(); ++operand) {
      const std::optional<Dims> part = site.elements(operand);
      if (!part)
        return std::nullopt;
      const size_t length = part->size() / blockCount;
      llvm::append_range(elements, llvm::ArrayRef(*part).slice(block * length, length));
    }
  }
  return elements;
}

/// ONNX Runtime does not look at the other sizes of an empty operand, so only one that adds to the joined
/// axis has to agree with the rest.
bool concat(Site& site) {
  std::optional<Dims> result = site.shape();
  const std::optional<size_t> joined = result ? site.axis(result->size()) : std::nullopt;
  if (!joined)
    return false;
  for (size_t operand = 1; operand < site.node.operands().size(); ++operand) {
    const std::optional<Dims> part = site.shape(operand);
    if (!part || part->size() != result->size())
      return false;
    const bool earlierCount = site.isPositive((*result)[*joined]);
    const bool partCounts = site.isPositive((*part)[*joined]);
    for (auto [axis, size, other] : llvm::enumerate(*result, *part)) {
      if (axis == *joined) {
        size = site.dims.add(size, other);
        continue;
      }
      if (size.isNumber() && other.isNumber() && size != other)
        return false;
      if (earlierCount && partCounts)
        site.requireEqual(size, other);
      const bool isBetter = earlierCount == partCounts
                                ? site.dims.isAnonymous(size) && !site.dims.isAnonymous(other)
                                : partCounts && !other.isUnknown();
      if (other.isNumber() || size.isUnknown() || (isBetter && !size.isNumber()))
        size = other;
    }
  }
  return site.yield(*result, joinedElements(site, *result, *joined));
}

/// Without sizes, the last part is the smaller if the parts cannot be equal.
std::optional<Dims> partSizes(Site& site, Dim total) {
  if (site.has("split"))
    return site.list("split");
  const int64_t count = std::ssize(site.node.results());
  if (!site.has("num_outputs")) {
    const bool isUneven = total.isNumber() && total.value() % count != 0;
    if (isUneven || site.node.schema->sinceOpset >= 18)
      return std::nullopt;
    return Dims(count, site.dims.floorDivide(total, Dim::number(count)));
  }
  if (site.integer("num_outputs") != count)
    return std::nullopt;
  Dims sizes(count, site.dims.ceilDivide(total, count));
  sizes.back() = site.dims.subtract(total, site.dims.multiply(sizes.front(), Dim::number(count - 1)));
  return sizes;
}

bool split(Site& site) {
  const std::optional<Dims> input = site.shape();
  const std::optional<size_t> axis = input ? site.axis(input->size()) : std::nullopt;
  const std::optional<Dims> sizes = axis ? partSizes(site, (*input)[*axis]) : std::nullopt;
  if (!sizes || sizes->size() != site.node.results().size() || (site.has("split") && site.has("num_outputs")))
    return false;
  Dims starts{zero};
  for (const Dim size : *sizes) {
    if (size.isNumber() && size.value() < 0)
      return false;
    starts.push_back(site.dims.add(starts.back(), size));
  }
  if (site.dims.equal(starts.back(), (*input)[*axis]) == false && site.has("split"))
    return false;

  const std::optional<Dims> data = starts.back().isNumber() ? someElements(site) : std::nullopt;
  const Numbers strides = data ? stridesOf(*input) : Numbers();
  Dims result = *input;
  for (const auto [position, size] : llvm::enumerate(*sizes)) {
    result[*axis] = size;
    const bool isPlaced = data && starts[position].isNumber();
    site.yield(result,
               isPlaced ? viewOf(*data, result, starts[position].value() * strides[*axis], strides)
                        : std::nullopt,
               position);
  }
  return true;
}

bool transpose(Site& site) {
  const std::optional<Dims> input = site.shape();
  const std::optional<Numbers> given = site.numbers("perm");
  const std::optional<Axes> perm = input ? site.axes(input->size(), "perm") : std::nullopt;
  if (!perm || perm->size() != input->size() || !llvm::equal(*perm, Axes(given->begin(), given->end())))
    return false;
  const std::optional<Dims> data = someElements(site);
  const Numbers ownStrides = data ? stridesOf(*input) : Numbers(input->size());
  Dims result;
  Numbers strides;
  for (const size_t axis : *perm) {
    result.push_back((*input)[axis]);
    strides.push_back(ownStrides[axis]);
  }
  return site.yield(result, data ? viewOf(*data, result, 0, strides) : std::nullopt);
}

bool pad(Site& site) {
  std::optional<Dims> result = site.shape();
  const std::optional<Dims> pads = site.list("pads");
  const std::optional<Axes> axes = result ? site.axes(result->size()) : std::nullopt;
  if (!axes || !pads || pads->size() != 2 * axes->size())
    return false;
  for (const auto [i, axis] : llvm::enumerate(*axes))
    (*result)[axis] = site.dims.add((*result)[axis], site.dims.add((*pads)[i], (*pads)[i + axes->size()]));
  return site.yield(*result);
}

constexpr ShapeRow indexingTable[] = {
    {"Gather", gather}, {"Slice", slice},         {"Concat", concat},
    {"Split", split},   {"Transpose", transpose}, {"Pad", pad},
};

} // namespace

llvm::ArrayRef<ShapeRow> indexingShapes() { return indexingTable; }

} // namespace rulec::onnx_format
