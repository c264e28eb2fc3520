// Between tensors and plain numbers. A conversion that cannot be exact, or a dtype that cannot be read
// as numbers, gives nothing.
#pragma once

#include "runtime/support/list.h"
#include "runtime/tensor/tensor.h"

namespace rulec::kernels {

std::optional<int64_t> intAt(const Tensor& tensor, size_t index);
std::optional<double> floatAt(const Tensor& tensor, size_t index);
std::optional<List<int64_t>> toInts(const Tensor& tensor, Arena& arena);
std::optional<List<double>> toFloats(const Tensor& tensor, Arena& arena);

/// Loose tensors of i64 and f64, and a plain one of bool.
Tensor fromInts(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> elements);
Tensor fromFloats(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<double> elements);
Tensor fromBools(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<bool> elements);

/// The same numbers in `dtype`, no longer loose. They are rounded to a float dtype, but must not overflow
/// it, and must fit any other exactly.
std::optional<Tensor> storeAs(const Tensor& tensor, DType dtype);

/// The float of `dtype` nearest to `value`.
double roundTo(double value, DType dtype);

/// Whether the tensor is not empty and each element equals `number`, which is first rounded to the dtype if
/// that is a float.
bool allEqual(const Tensor& tensor, int64_t number);
bool allEqual(const Tensor& tensor, double number);
/// Likewise, but an element may also be off by `tolerance` times the size of `number`.
bool allClose(const Tensor& tensor, double number, double tolerance);

} // namespace rulec::kernels
