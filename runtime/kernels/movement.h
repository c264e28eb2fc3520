// Kernels that rearrange elements of any fixed-width dtype without reading them as numbers.
// A negative axis or index counts from the end.
#pragma once

#include "runtime/kernels/writer.h"

namespace rulec::kernels {

/// Shares the elements. Nothing unless `shape` has as many.
std::optional<Tensor> reshape(const Tensor& tensor, Ints shape);
std::optional<Tensor> transpose(const Tensor& tensor, Ints permutation, const Limits& limits);
std::optional<Tensor> reverseAxes(const Tensor& tensor, const Limits& limits);
/// The result has exactly `shape`.
std::optional<Tensor> broadcastTo(const Tensor& tensor, Ints shape, const Limits& limits);
std::optional<Tensor> tile(const Tensor& tensor, Ints repeats, const Limits& limits);
/// The parts must have one dtype.
std::optional<Tensor> concat(llvm::ArrayRef<Tensor> parts, int64_t axis, const Limits& limits);

/// The runs that cover each axis, to be narrowed for `slice`.
llvm::SmallVector<Run, 4> wholeAxes(const Tensor& tensor);
/// Takes a run of positions, which must all exist, along each axis.
std::optional<Tensor> slice(const Tensor& tensor, llvm::ArrayRef<Run> runs, const Limits& limits);

enum class PadMode : uint8_t { Constant, Edge, Reflect, Wrap };

/// A negative amount crops, before any padding. `PadMode::Constant` uses the one element of `fill`.
std::optional<Tensor> pad(const Tensor& tensor, Ints before, Ints after, PadMode mode, const Tensor& fill,
                          const Limits& limits);

/// A zero of rank 0, if the dtype has one.
std::optional<Tensor> zeroOf(DType dtype);

} // namespace rulec::kernels
