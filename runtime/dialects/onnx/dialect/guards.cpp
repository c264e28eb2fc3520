#include "runtime/dialects/onnx/dialect/guards.h"

#include "runtime/ir/node_facts.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/shapes.h"
#include "runtime/support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace rulec::onnx_format {
namespace {

llvm::Error checkRange(const Node& node, llvm::StringRef name, int64_t least, int64_t most = INT32_MAX) {
  Arena arena;
  const std::optional<int64_t> value = intOf(node, name, arena);
  if (value && (*value < least || *value > most))
    return failure("'{}' must be from {} to {}, not {}", name, least, most, *value);
  return llvm::Error::success();
}

llvm::Error guardHeads(const Node& node) { return checkRange(node, "kv_num_heads", 1); }
llvm::Error guardBlockSize(const Node& node) { return checkRange(node, "blocksize", 1); }
llvm::Error guardBatchDims(const Node& node) { return checkRange(node, "batch_dims", 0); }

llvm::Error guardAxis(const Node& node) {
  const std::optional<List<Dim>> shape = shapeOf(node, 0);
  return shape ? checkRange(node, "axis", -std::ssize(*shape), std::ssize(*shape)) : llvm::Error::success();
}

llvm::Error guardNewAxes(const Node& node) {
  Arena arena;
  const std::optional<List<int64_t>> axes = intsOf(node, "axes", arena);
  const std::optional<List<Dim>> shape = shapeOf(node, 0);
  if (axes && shape && !kernels::resolveAxes(axes->array(), shape->size() + axes->size()))
    return failure("'axes' must be distinct axes of the result");
  return llvm::Error::success();
}

llvm::Error guardDepth(const Node& node) {
  const Tensor* depth = node.operand(1)->constant;
  return depth && depth->elementCount() != 1 ? failure("'depth' must have one element")
                                             : llvm::Error::success();
}

llvm::Error guardPartCount(const Node& node) {
  const Attribute* count = node.attribute(Name("num_outputs"));
  if (count && count->kind == ArgumentKind::Int && count->as<int64_t>() != std::ssize(node.results()))
    return failure("'num_outputs' must be the number of results, {}", node.results().size());
  return llvm::Error::success();
}

llvm::Error guardChunkSize(const Node& node) {
  const Tensor* split = node.operand(1) ? node.operand(1)->constant : nullptr;
  if (split && split->rank() == 0 && kernels::intAt(*split, 0) <= 0)
    return failure("a scalar 'split' must be positive");
  return llvm::Error::success();
}

llvm::Error guardEllipses(const Node& node) {
  Arena arena;
  llvm::SmallVector<llvm::StringRef> terms;
  stringOf(node, "equation", arena).split('-').first.split(terms, ',');
  std::optional<int64_t> covered;
  for (const auto [position, term] : llvm::enumerate(terms)) {
    const std::optional<List<Dim>> shape = shapeOf(node, position);
    if (!shape || !term.contains('.'))
      continue;
    const int64_t axes = std::ssize(*shape) - llvm::count_if(term, llvm::isAlpha);
    if (covered.value_or(axes) != axes)
      return failure("each ellipsis must stand for the same number of axes");
    covered = axes;
  }
  return llvm::Error::success();
}

} // namespace

Guard guardOf(llvm::StringRef op) {
  return llvm::StringSwitch<Guard>(op)
      .Case("Attention", guardHeads)
      .Case("DepthToSpace", guardBlockSize)
      .Case("Einsum", guardEllipses)
      .Case("GatherND", guardBatchDims)
      .Case("LayerNormalization", guardAxis)
      .Case("OneHot", guardDepth)
      .Case("Split", guardPartCount)
      .Case("SplitToSequence", guardChunkSize)
      .Case("Unsqueeze", guardNewAxes)
      .Default(nullptr);
}

} // namespace rulec::onnx_format
