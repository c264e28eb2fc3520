// Kernels that address elements through a tensor of indices. A negative axis or index counts from the end,
// and one that is out of range gives nothing.
#pragma once

#include "runtime/kernels/elementwise.h"

#include <vector>

namespace rulec::kernels {

/// NumPy's `take`.
std::optional<Tensor> gather(const Tensor& data, const Tensor& indices, int64_t axis, const Limits& limits);

/// Slices of a tensor, all of one size and each contiguous, that together have `shape`.
struct Selection {
  Shape shape;
  size_t sliceSize = 1;
  std::vector<int64_t> starts;
};

/// Each index replaces its own position along `axis`.
std::optional<Selection> selectAlongAxis(const Tensor& data, const Tensor& indices, int64_t axis);
/// The last axis of `indices` holds coordinates, which follow the `batchRank` axes that both tensors share.
std::optional<Selection> selectByCoordinates(const Tensor& data, const Tensor& indices, int64_t batchRank);

std::optional<Tensor> gather(const Tensor& data, const Selection& selection, const Limits& limits);
/// `data` with the selection combined with `updates`. Without `combine` it is replaced, and then must not
/// name a slice twice.
std::optional<Tensor> scatter(const Tensor& data, const Selection& selection, const Tensor& updates,
                              const BinaryOp* combine, const Limits& limits);

/// The coordinates of the elements that are not zero, a row for each axis.
std::optional<Tensor> nonZero(const Tensor& tensor, const Limits& limits);

} // namespace rulec::kernels
