// The types and values of ops that work element by element, given what they do to one.
#pragma once

#include "runtime/dialects/onnx/ops/support/call.h"
#include "runtime/dialects/onnx/ops/support/site.h"
#include "runtime/kernels/elementwise.h"

namespace rulec::onnx_format {

/// Arithmetic on symbolic elements that several families use.
namespace on_dims {

using Unary = Dim (*)(Site& site, Dim x);
using Binary = Dim (*)(Site& site, Dim a, Dim b);

Dim same(Site& site, Dim x);
Dim add(Site& site, Dim a, Dim b);
Dim subtract(Site& site, Dim a, Dim b);
Dim multiply(Site& site, Dim a, Dim b);
Dim lesser(Site& site, Dim a, Dim b);
Dim greater(Site& site, Dim a, Dim b);
/// 0 or 1, if there is an answer.
Dim truth(std::optional<bool> answer);

} // namespace on_dims

/// All operands, broadcast.
std::optional<Dims> commonShape(const Site& site);

// These two follow no elements.
bool keepsShape(Site& site);
bool broadcasts(Site& site);

bool mapElements(Site& site, on_dims::Unary function);
/// Folds the operands from the left.
bool combineElements(Site& site, on_dims::Binary function);

template <on_dims::Unary Function> bool maps(Site& site) { return mapElements(site, Function); }
template <on_dims::Binary Function> bool combines(Site& site) { return combineElements(site, Function); }

template <const kernels::UnaryOp& op> MaybeTensor unary(Call& call) {
  return kernels::apply(op, call[0], call[0].dtype(), call.limits());
}

template <const kernels::BinaryOp& op> MaybeTensor binary(Call& call) {
  return kernels::apply(op, call[0], call[1], call[0].dtype(), call.limits());
}

/// Nothing unless the operand holds floats.
MaybeTensor mapFloats(Call& call, llvm::function_ref<double(double)> function);

template <double (*function)(double)> MaybeTensor math(Call& call) { return mapFloats(call, function); }

/// Whether the elements lie strictly between -bound and bound.
bool isSmallerThan(const Tensor& tensor, double bound);

} // namespace rulec::onnx_format
