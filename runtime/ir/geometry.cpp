#include "runtime/ir/geometry.h"

#include "runtime/kernels/movement.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace rulec::geometry {
namespace {

constexpr int64_t beyondAnySize = int64_t{1} << 62;

const Dim empty = Dim::number(0);
const Dim minusOne = Dim::number(-1);

/// A bound of a slice, counted from the front and clamped to `least` and `most`.
Dim placeOf(Dim bound, Dim size, Dim least, Dim most, DimTable& dims) {
  if (bound.isNumber() && bound.value() >= beyondAnySize)
    return most;
  if (bound.isNumber() && bound.value() < -beyondAnySize)
    return least;
  if (isNonNegative(bound, dims))
    return dims.min(bound, most);
  return dims.less(bound, empty) == true ? dims.max(dims.add(bound, size), least) : Dim();
}

Span sliceForwards(Dim size, const Slice& slice, DimTable& dims) {
  const Dim first = slice.start ? placeOf(*slice.start, size, empty, size, dims) : empty;
  const Dim stop = slice.stop ? placeOf(*slice.stop, size, empty, size, dims) : size;
  return {first, stepsWithin(dims.subtract(stop, first), slice.step, dims)};
}

/// Places run from the last one down to -1, which lies before the front.
Span sliceBackwards(Dim size, const Slice& slice, DimTable& dims) {
  const Dim back = dims.subtract(size, Dim::number(1));
  const Dim earliest = slice.earlyStart == EarlyStart::TakesFirst ? empty : minusOne;
  // An empty axis has no first place to take, hence the `min`.
  const Dim first = slice.start.value_or(minusOne) == minusOne
                        ? back
                        : dims.min(placeOf(*slice.start, size, earliest, back, dims), back);
  const Dim stop = slice.stop ? placeOf(*slice.stop, size, minusOne, back, dims) : minusOne;
  return {first, stepsWithin(dims.subtract(first, stop), -std::max(slice.step, -INT64_MAX), dims)};
}

/// Whether a computed size at `axis` of a target is the result's, although a 0 there would copy the input's
/// size instead.
bool survivesZero(const Dims& input, const Dims& target, size_t axis, DimTable& dims) {
  const auto vanishesWithIt = [&](Dim other) { return !dims.divideExactly(other, target[axis]).isUnknown(); };
  // There is nothing to copy, so the run fails; or what is copied is 0 too.
  if (axis >= input.size() || vanishesWithIt(input[axis]))
    return true;
  // The input would be empty and the result not, so the run fails.
  return llvm::any_of(input, vanishesWithIt) && isPositive(input[axis], dims) &&
         llvm::all_of(llvm::enumerate(target), [&](const auto& other) {
           return other.index() == axis || isPositive(other.value(), dims) ||
                  (other.value() == target[axis] && other.index() < input.size() &&
                   isPositive(input[other.index()], dims));
         });
}

Dim statedSize(const Reshape& reshape, size_t axis, DimTable& dims) {
  const auto& [input, target, zero] = reshape;
  const Dim size = target[axis];
  if (!isNonNegative(size, dims))
    return {};
  if (zero == Zero::Stays || isPositive(size, dims))
    return size;
  if (size == empty)
    return input && axis < input->size() ? (*input)[axis] : Dim();
  return input && survivesZero(*input, target, axis, dims) ? size : Dim();
}

bool areNumbers(llvm::ArrayRef<Dim> sizes) { return llvm::all_of(sizes, std::mem_fn(&Dim::isNumber)); }

} // namespace

Dims asDims(llvm::ArrayRef<int64_t> numbers) { return Dims(llvm::map_range(numbers, Dim::number)); }

Dim sliceBound(int64_t number) { return Dim::number(number < -beyondAnySize ? INT64_MIN : number); }

Span sliceAxis(Dim size, const Slice& slice, DimTable& dims) {
  if (slice.step == 0)
    return {};
  return slice.step > 0 ? sliceForwards(size, slice, dims) : sliceBackwards(size, slice, dims);
}

Dim stepsWithin(Dim distance, int64_t step, DimTable& dims) {
  distance = dims.max(distance, empty);
  // `ceilDivide` adds the step, which overflows for the largest.
  if (distance.isNumber())
    return Dim::number(llvm::divideCeilSigned(distance.value(), step));
  return step >= beyondAnySize ? dims.min(distance, Dim::number(1)) : dims.ceilDivide(distance, step);
}

Dim equalPart(Dim size, int64_t count, DimTable& dims) {
  return size.isNumber() ? dims.divideExactly(size, Dim::number(count))
                         : dims.floorDivide(size, Dim::number(count));
}

Dims roundedUpParts(Dim size, int64_t count, DimTable& dims) {
  Dims parts(count, dims.ceilDivide(size, count));
  parts.back() = dims.subtract(size, dims.multiply(parts.front(), Dim::number(count - 1)));
  return parts;
}

std::optional<llvm::SmallVector<Span, 4>> splitAxis(Dim size, llvm::ArrayRef<Dim> parts, DimTable& dims) {
  llvm::SmallVector<Span, 4> spans;
  Dim end = empty;
  for (const Dim part : parts) {
    if (part.isNumber() && part.value() < 0)
      return std::nullopt;
    spans.push_back({end, part});
    end = dims.add(end, part);
  }
  const bool overflows = end.isUnknown() && areNumbers(parts);
  return overflows || dims.equal(end, size) == false ? std::nullopt : std::optional(std::move(spans));
}

Dims statedSizes(const Reshape& reshape, DimTable& dims) {
  Dims sizes;
  for (size_t axis = 0; axis < reshape.target.size(); ++axis)
    sizes.push_back(statedSize(reshape, axis, dims));
  return sizes;
}

bool isMalformed(const Reshape& reshape, DimTable& dims) {
  const auto openCount = llvm::count(reshape.target, minusOne);
  for (const auto [axis, size] : llvm::enumerate(reshape.target)) {
    if (!size.isNumber())
      continue;
    const bool copiesNothing =
        size == empty && reshape.zero == Zero::CopiesInput && reshape.input && axis >= reshape.input->size();
    // Next to a 0, a -1 could be anything.
    if (size.value() < -1 || copiesNothing || (openCount > 0 && statedSize(reshape, axis, dims) == empty))
      return true;
  }
  return openCount > 1;
}

Fraction remainingSize(Dims input, llvm::ArrayRef<Dim> sizes, size_t open, DimTable& dims) {
  Dims others(sizes);
  others.erase(others.begin() + open);
  if (areNumbers(input) && areNumbers(others))
    return {dims.product(input), dims.product(others)};

  Dim divisor = Dim::number(1);
  for (const Dim size : others) {
    if (auto* twin = llvm::find(input, size); twin != input.end() && !size.isUnknown())
      input.erase(twin);
    else if (const Dim quotient = dims.divideExactly(dims.product(input), size); !quotient.isUnknown())
      input = {quotient};
    else
      divisor = dims.multiply(divisor, size);
  }
  return {dims.product(input), divisor};
}

Dims reshapedSizes(const Reshape& reshape, DimTable& dims) {
  Dims sizes = statedSizes(reshape, dims);
  const size_t open = llvm::find(reshape.target, minusOne) - reshape.target.begin();
  if (reshape.input && open < sizes.size() && !isMalformed(reshape, dims)) {
    const auto [dividend, divisor] = remainingSize(*reshape.input, sizes, open, dims);
    sizes[open] = dims.divideExactly(dividend, divisor);
  }
  return sizes;
}

std::optional<Tensor> reshapeTensor(const Tensor& tensor, llvm::ArrayRef<int64_t> target, Zero zero,
                                    DimTable& dims) {
  const Dims sizes = reshapedSizes({asDims(tensor.shape()), asDims(target), zero}, dims);
  if (!areNumbers(sizes))
    return std::nullopt;
  return kernels::reshape(tensor, kernels::Shape(llvm::map_range(sizes, std::mem_fn(&Dim::value))));
}

} // namespace rulec::geometry
