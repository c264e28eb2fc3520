#include "runtime/dialects/pnnx/inference.h"

#include "runtime/ir/arguments.h"
#include "runtime/ir/geometry.h"
#include "runtime/ir/model.h"
#include "runtime/ir/node_facts.h"
#include "runtime/ir/shapes.h"
#include "runtime/support/error.h"

namespace rulec::pnnx {
namespace {

std::optional<Dims> transposed(const Node& node, llvm::ArrayRef<Dim> from, Arena& arena) {
  const std::optional<size_t> first = axisIndex(intOf(node, "dim0", arena), from.size());
  const std::optional<size_t> second = axisIndex(intOf(node, "dim1", arena), from.size());
  if (!first || !second)
    return std::nullopt;
  Dims shape(from);
  std::swap(shape[*first], shape[*second]);
  return shape;
}

std::optional<Dims> inferShape(const Node& node, Inference inference, const Type& from, DimTable& dims) {
  Arena arena;
  if (inference == Inference::Reshape) {
    const std::optional<List<int64_t>> sizes = intsOf(node, "shape", arena);
    if (!sizes)
      return std::nullopt;
    const std::optional<Dims> input = from.hasRank ? std::optional(Dims(from.shape.array())) : std::nullopt;
    return geometry::reshapedSizes({input, geometry::asDims(sizes->array())}, dims);
  }
  if (!from.hasRank)
    return std::nullopt;
  if (inference == Inference::Permute) {
    const std::optional<List<int64_t>> order = intsOf(node, "dims", arena);
    return order ? permuteShape(from.shape.array(), order->array()) : std::nullopt;
  }
  return inference == Inference::Transpose ? transposed(node, from.shape.array(), arena)
                                           : Dims(from.shape.array());
}

} // namespace

Type inferResult(const Node& node, Inference inference) {
  if (inference == Inference::None)
    return {};
  const Type& from = node.operand(0)->type;
  DimTable& dims = node.graph()->model().dims();
  const std::optional<Dims> shape = inferShape(node, inference, from, dims);
  // Some functions turn integers into floats.
  const DType dtype =
      inference != Inference::Elementwise || isFloat(from.dtype) ? from.dtype : DType::Unknown;
  return shape ? Type::ranked(dtype, *shape, dims) : Type::unranked(dtype);
}

llvm::StringRef keyOfLastOperand(const Node& node) {
  if (node.schema)
    for (const Parameter& parameter : node.schema->parameters)
      if (parameter.standIn.str().starts_with(lastOperandFlag) && isComputed(node, parameter))
        return parameter.name.str();
  return "";
}

llvm::Error checkLastOperand(const Node& node) {
  const llvm::StringRef key = keyOfLastOperand(node);
  if (key.empty())
    return llvm::Error::success();
  const Value* last = node.operands().empty() ? nullptr : node.operands().back().value();
  if (last && !isFloat(last->type.dtype) && last->type.shape.empty() &&
      (!last->producer()->isOp() || last->producer()->isLive() ||
       last->producer()->op().str() == "pnnx.Expression"))
    return llvm::Error::success();
  return failure("the last operand of {} must give its '{}'", node.op(), key);
}

} // namespace rulec::pnnx
