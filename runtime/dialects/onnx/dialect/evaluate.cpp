#include "runtime/dialects/onnx/dialect/evaluate.h"

#include "runtime/dialects/onnx/dialect/definitions.h"
#include "runtime/dialects/onnx/dialect/narrow_floats.h"
#include "runtime/dialects/onnx/dialect/native_schema.h"
#include "runtime/dialects/onnx/ops/support/call.h"
#include "runtime/kernels/elementwise.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec::onnx_format {
namespace {

bool accepts(Accepts what, const Tensor& tensor) {
  if (Tensor::byteSize(tensor.dtype(), tensor.shape()) != tensor.bytes().size())
    return false;
  return what == Accepts::Any ||
         (what == Accepts::NoNaN ? kernels::hasNoNaN(tensor) : kernels::isFinite(tensor));
}

/// Kernels rely on this, and a node that no runtime would load should stay for the runtime to report.
bool hasValidOperands(const Node& node, Accepts what) {
  llvm::SmallDenseMap<unsigned, DType> groupDTypes;
  for (size_t i = 0; i < std::max<size_t>(node.operands().size(), node.schema->operandCount); ++i) {
    const Parameter* parameter = node.schema->operandAt(i);
    const Value* operand = node.operand(i);
    if (parameter && !operand && parameter->presence == Presence::Optional)
      continue;
    if (!parameter || !operand || !operand->constant || !accepts(what, *operand->constant))
      return false;
    const DType dtype = operand->constant->dtype();
    if (!parameter->dtypes.contains(dtype) ||
        (parameter->dtypeGroup != 0 &&
         groupDTypes.try_emplace(parameter->dtypeGroup, dtype).first->second != dtype))
      return false;
  }
  return true;
}

MaybeTensors runKernel(const OpRecord& record, Call& call) {
  const Node& node = call.node();
  if (!node.schema->allowsResultCount(node.results().size()) || !hasValidOperands(node, record.accepts))
    return std::nullopt;
  if (record.computeAll)
    return record.computeAll(call);
  MaybeTensor result =
      roundsToNarrowFloat(node, record) ? computeThroughF32(record.compute, call) : record.compute(call);
  if (!result || (record.suitsF32Steps && result->dtype() == DType::F32 &&
                  !record.suitsF32Steps(record.compute, call, *result)))
    return std::nullopt;
  return std::vector{std::move(*result)};
}

} // namespace

std::optional<std::vector<Tensor>> evaluate(const Node& node, size_t maxBytes) {
  if (!node.isOp() || !node.schema || node.schema->isDeclared || node.results().empty())
    return std::nullopt;
  const OpRecord& record = opRecordOf(node.op());
  if (record.literal)
    return node.result()->constant ? std::optional(std::vector{*node.result()->constant}) : std::nullopt;
  if (!record.compute && !record.computeAll)
    return record.disputesDefinition && record.disputesDefinition(node) ? std::nullopt
                                                                        : evaluateDefinition(node, maxBytes);

  Call call(node, std::min(maxBytes, node.graph()->model().limits.tensor));
  MaybeTensors results = runKernel(record, call);
  if (!results || call.isSpoiled())
    return std::nullopt;
  size_t bytes = 0;
  for (Tensor& result : *results) {
    result.setLoose(false);
    bytes += result.bytes().size();
  }
  return bytes <= maxBytes ? std::move(results) : std::nullopt;
}

bool hasKernelFor(const Node& node) {
  if (node.schema->isDeclared)
    return false;
  const OpRecord& record = opRecordOf(node.op());
  return record.literal || record.compute || record.computeAll ||
         static_cast<const NativeSchema*>(node.schema->native)->isFunction;
}

} // namespace rulec::onnx_format
