// Which elements a slice or a split takes, and which sizes a reshape gives, for numbers and symbolic sizes
// alike. Each format translates its own conventions into these. A size is unknown where the answer is open.
#pragma once

#include "runtime/ir/shapes.h"
#include "runtime/tensor/tensor.h"

namespace rulec::geometry {

/// Whether that holds for every size of every symbol.
inline bool isPositive(Dim size, DimTable& dims) { return dims.less(Dim::number(0), size) == true; }
inline bool isNonNegative(Dim size, DimTable& dims) { return dims.less(size, Dim::number(0)) == false; }

Dims asDims(llvm::ArrayRef<int64_t> numbers);

/// Some of the places along an axis. The start means nothing if the length is 0.
struct Span {
  Dim start;
  Dim length;
};

// Slices

/// What a slice takes that starts before the front of its axis and goes backwards.
enum class EarlyStart : uint8_t { TakesNothing, TakesFirst };

/// By default, `start:stop:step` in Python. A negative bound counts from the back, one that is out of range
/// is clamped, and one that is left out stands for the end of the axis.
struct Slice {
  std::optional<Dim> start;
  std::optional<Dim> stop;
  int64_t step = 1;
  EarlyStart earlyStart = EarlyStart::TakesNothing;
};

/// Any int64 as a bound, although not every one can be a `Dim`.
Dim sliceBound(int64_t number);
/// Unknown for a step of 0.
Span sliceAxis(Dim size, const Slice& slice, DimTable& dims);
/// How many of 0, `step`, `2 * step` and so on lie below `distance`. The step must be positive, and a
/// symbolic distance no larger than a size can be.
Dim stepsWithin(Dim distance, int64_t step, DimTable& dims);

// Splits

/// The size of each of `count` equal parts. Unknown for a number that leaves a remainder.
Dim equalPart(Dim size, int64_t count, DimTable& dims);
/// Parts that are rounded up, but for the last, which gets what is left and so may come out negative.
Dims roundedUpParts(Dim size, int64_t count, DimTable& dims);
/// Lays parts end to end. Nothing if one is negative, or if they cannot add up to `size`.
std::optional<llvm::SmallVector<Span, 4>> splitAxis(Dim size, llvm::ArrayRef<Dim> parts, DimTable& dims);

// Reshapes

/// What a 0 in a target stands for.
enum class Zero : uint8_t { Stays, CopiesInput };

struct Reshape {
  /// Nothing if not even its rank is known.
  std::optional<Dims> input;
  /// A -1 stands for the size that keeps the number of elements.
  Dims target;
  Zero zero = Zero::Stays;
};

/// The sizes that the target gives by itself or copies, which leaves a -1 unknown.
Dims statedSizes(const Reshape& reshape, DimTable& dims);
/// Whether the target is wrong whatever the number of elements is.
bool isMalformed(const Reshape& reshape, DimTable& dims);

struct Fraction {
  Dim dividend;
  Dim divisor;
};

/// The size at `open` that gives `sizes` as many elements as `input`. Where some are symbolic, common
/// factors are cancelled. The other sizes must not be 0.
Fraction remainingSize(Dims input, llvm::ArrayRef<Dim> sizes, size_t open, DimTable& dims);

/// The stated sizes, and that of a -1 if it leaves no remainder at any size.
Dims reshapedSizes(const Reshape& reshape, DimTable& dims);
/// Shares the elements. Nothing unless the target fits them.
std::optional<Tensor> reshapeTensor(const Tensor& tensor, llvm::ArrayRef<int64_t> target, Zero zero,
                                    DimTable& dims);

} // namespace rulec::geometry
