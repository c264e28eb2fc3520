#include "runtime/dialects/onnx/evaluate/narrow_floats.h"

#include "runtime/dialects/onnx/dialect/op_pattern.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/elementwise.h"

#include <cmath>

namespace rulec::onnx_format {
namespace {

/// Each result of these is an operand's element, or does not have the operand's dtype.
constexpr llvm::StringLiteral opsThatDoNotRound = "Cast* BitCast Identity Reshape Flatten Squeeze Unsqueeze "
                                                  "Transpose Expand Tile Concat Split Slice Gather* Pad "
                                                  "Trilu EyeLike";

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

bool roundsToNarrowFloat(const Node& node) {
  const Value* first = node.operand(0);
  return first && isNarrowFloat(first->constant->dtype()) && !isAmong(node.op().str(), opsThatDoNotRound);
}

MaybeTensor computeThroughF32(const Kernel& kernel, Call& call) {
  const DType narrow = call[0].dtype();
  if (!call.widen(narrow))
    return std::nullopt;
  MaybeTensor wide = kernel.compute(call);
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
