#include "runtime/dialects/onnx/dialect/narrow_floats.h"

#include "runtime/kernels/elements.h"
#include "runtime/kernels/elementwise.h"

#include <cmath>

namespace rulec::onnx_format {
namespace {

bool isNarrowFloat(DType dtype) { return dtype == DType::F16 || dtype == DType::BF16; }

/// Whether rounding changed no element by more than `bound` times its size.
bool isWithin(const Tensor& wide, const Tensor& rounded, double bound) {
  for (size_t i = 0; i < wide.elementCount(); ++i) {
    const double exact = *kernels::floatAt(wide, i);
    if (std::abs(*kernels::floatAt(rounded, i) - exact) > bound * std::abs(exact))
      return false;
  }
  return true;
}

} // namespace

bool roundsToNarrowFloat(const Node& node, const OpRecord& record) {
  const Value* first = node.operand(0);
  return first && isNarrowFloat(first->constant->dtype()) && !record.has(movesData) &&
         !record.has(convertsData);
}

MaybeTensor computeThroughF32(Kernel kernel, Call& call) {
  const DType narrow = call[0].dtype();
  if (!call.widen(narrow))
    return std::nullopt;
  MaybeTensor wide = kernel(call);
  if (!wide || wide->dtype() != DType::F32)
    return wide;
  MaybeTensor rounded = kernels::cast(*wide, narrow, kernels::Conversion::Wrapping, call.limits());
  // More is lost only where a number overflows or vanishes.
  constexpr double lastDigit = 0x1p-8;
  // Any op that reads the result may cancel or magnify.
  const bool isRead =
      llvm::any_of(call.node().result()->uses(), [](const Use& use) { return use.user()->isOp(); });
  const double bound = isRead ? 0 : lastDigit;
  return rounded && isWithin(*wide, *rounded, bound) ? rounded : std::nullopt;
}

} // namespace rulec::onnx_format
