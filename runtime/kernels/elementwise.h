// Kernels that compute each element from those in the same place, with NumPy's broadcasting.
//
// They compute in double if an operand or the result is a float, and otherwise in int64. The result has the
// dtype that the caller names. An integer that overflows either gives nothing.
#pragma once

#include "runtime/kernels/writer.h"

namespace rulec::kernels {

/// Shares the elements if the dtype stays.
std::optional<Tensor> cast(const Tensor& tensor, DType dtype, Conversion conversion, const Limits& limits);

struct UnaryOp {
  /// Either may be null, where the op is not defined.
  double (*onFloat)(double) = nullptr;
  std::optional<int64_t> (*onInt)(int64_t) = nullptr;
  Conversion conversion = Conversion::Exact;
};

std::optional<Tensor> apply(const UnaryOp& op, const Tensor& tensor, DType dtype, const Limits& limits);
/// For a function with parameters. It always computes in double.
std::optional<Tensor> mapFloats(llvm::function_ref<double(double)> function, const Tensor& tensor,
                                DType dtype, const Limits& limits);

/// Works on blocks. `out` may be `a`.
struct BinaryOp {
  /// Either may be null, where the op is not defined.
  void (*onFloats)(const double* a, const double* b, double* out, size_t count) = nullptr;
  bool (*onInts)(const int64_t* a, const int64_t* b, int64_t* out, size_t count) = nullptr;
  Conversion conversion = Conversion::Exact;

  [[nodiscard]] bool operator()(const double* a, const double* b, double* out, size_t count) const {
    if (!onFloats)
      return false;
    onFloats(a, b, out, count);
    return true;
  }
  [[nodiscard]] bool operator()(const int64_t* a, const int64_t* b, int64_t* out, size_t count) const {
    return onInts && onInts(a, b, out, count);
  }
};

std::optional<Tensor> apply(const BinaryOp& op, const Tensor& a, const Tensor& b, DType dtype,
                            const Limits& limits);

/// `ifTrue` and `ifFalse` must have one dtype, of any fixed width.
std::optional<Tensor> select(const Tensor& condition, const Tensor& ifTrue, const Tensor& ifFalse,
                             const Limits& limits);

/// Both are true of a tensor that is not of floats.
bool isFinite(const Tensor& tensor);
bool hasNoNaN(const Tensor& tensor);

} // namespace rulec::kernels
