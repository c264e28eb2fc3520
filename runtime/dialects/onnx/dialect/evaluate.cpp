#include "runtime/dialects/onnx/evaluate/evaluate.h"

#include "runtime/dialects/onnx/dialect/catalog.h"
#include "runtime/dialects/onnx/evaluate/call.h"
#include "runtime/dialects/onnx/evaluate/narrow_floats.h"
#include "runtime/dialects/onnx/evaluate/wide_steps.h"
#include "runtime/kernels/elementwise.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec::onnx_format {
namespace {

constexpr llvm::StringLiteral constantOp = "Constant";
constexpr llvm::StringLiteral splitOp = "Split";
constexpr llvm::StringLiteral topKOp = "TopK";

const llvm::DenseMap<llvm::StringRef, const Kernel*>& kernelsByOp() {
  static const auto byOp = [] {
    llvm::DenseMap<llvm::StringRef, const Kernel*> map;
    for (const auto table : {elementwiseKernels(), generatorKernels(), movementKernels(), reductionKernels(),
                             selectionKernels()})
      for (const Kernel& kernel : table)
        map[kernel.op] = &kernel;
    return map;
  }();
  return byOp;
}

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

std::optional<std::vector<Tensor>> compute(Call& call) {
  const Node& node = call.node();
  if (node.op().str() == splitOp)
    return hasValidOperands(node, Accepts::Any) ? split(call) : std::nullopt;
  if (node.op().str() == topKOp)
    return node.results().size() == 2 && hasValidOperands(node, Accepts::NoNaN) ? topK(call) : std::nullopt;
  const Kernel* kernel = kernelsByOp().lookup(node.op().str());
  if (!kernel || node.results().size() != 1 || !hasValidOperands(node, kernel->accepts))
    return std::nullopt;
  MaybeTensor result = roundsToNarrowFloat(node) ? computeThroughF32(*kernel, call) : kernel->compute(call);
  return result && !owesToWideSteps(*kernel, call, *result) ? std::optional(std::vector{std::move(*result)})
                                                            : std::nullopt;
}

} // namespace

std::optional<std::vector<Tensor>> evaluate(const Node& node, size_t maxBytes) {
  if (!node.isOp() || !node.schema || node.schema->isDeclared || node.results().empty() ||
      node.graph()->opsets().versionOf(Name()) < oldestOpset)
    return std::nullopt;
  if (node.op().str() == constantOp)
    return node.result()->constant ? std::optional(std::vector{*node.result()->constant}) : std::nullopt;

  Call call(node, std::min(maxBytes, node.graph()->model().limits.tensor));
  std::optional<std::vector<Tensor>> results = compute(call);
  if (!results || call.isSpoiled())
    return std::nullopt;
  size_t bytes = 0;
  for (Tensor& result : *results) {
    result.setLoose(false);
    bytes += result.bytes().size();
  }
  return bytes <= maxBytes ? std::move(results) : std::nullopt;
}

bool hasKernel(llvm::StringRef op) {
  return op == constantOp || op == splitOp || op == topKOp || kernelsByOp().contains(op);
}

} // namespace rulec::onnx_format
