// Types and formats come from the ops' bodies. This adds what a body cannot know: which of them a caller can
// change, by passing an input of other sizes or in another format.
#include "runtime/dialects/mnn/inference.h"

#include "runtime/dialects/mnn/fused_moves.h"
#include "runtime/dialects/mnn/properties.h"
#include "runtime/dialects/mnn/scales.h"
#include "runtime/ir/node_facts.h"
#include "runtime/ir/op_body.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace rulec::mnn_format {
namespace {

constexpr llvm::StringRef opsSizedByFormat[] = {"BatchToSpaceND",
                                                "ConvInt8",
                                                "ConvertTensor",
                                                "Convolution",
                                                "ConvolutionDepthwise",
                                                "Deconvolution",
                                                "DeconvolutionDepthwise",
                                                "DepthToSpace",
                                                "DepthwiseConvInt8",
                                                "Interp",
                                                "Pooling",
                                                "Shape",
                                                "SpaceToBatchND",
                                                "SpaceToDepth"};

/// No tensor whose elements are followed has an axis for this bit, so it says that those are presumed.
const uint8_t presumedElements = Type::bitOfAxis(7);

/// The operands that may pass their format on, which lists of sizes and axes do not.
llvm::SmallVector<const Value*> tensorOperands(const Node& node) {
  llvm::SmallVector<const Value*> operands;
  for (const Use& use : node.operands())
    if (use.value() && node.schema->operandAt(use.position())->kind == ArgumentKind::Tensor)
      operands.push_back(use.value());
  return operands;
}

/// Empty unless an argument of the op names the format of its result.
llvm::StringRef statedFormat(const Node& node, Arena& arena) {
  for (const char* name : {"dest", "defaultDimentionFormat"})
    if (node.schema->find(Name(name)))
      return stringOf(node, name, arena);
  return "";
}

/// A body that declines, or gives only types, sets no format. Each deterministic op with a shipped body keeps
/// the one that all its operands have.
llvm::StringRef commonFormat(const Node& node, llvm::ArrayRef<const Value*> operands) {
  const OpBodies* shipped = node.graph()->model().dialect().bodies();
  const bool keepsIt =
      shipped && !shipped->of(node.op()).empty() && node.schema->isDeterministic && !operands.empty() &&
      llvm::all_equal(llvm::map_range(operands, [](const Value* x) { return formatOf(*x); }));
  return keepsIt ? formatOf(*operands.front()) : "";
}

/// The Module API takes an input in any format, and ops pass that on unless they state their own.
void settleFormats(const Node& node) {
  Arena arena;
  const llvm::StringRef stated = statedFormat(node, arena);
  const llvm::SmallVector<const Value*> operands = tensorOperands(node);
  const bool isFixed =
      !stated.empty() || llvm::all_of(operands, [](const Value* x) { return hasFixedFormat(*x); });
  for (Value& result : node.results()) {
    if (formatOf(result).empty())
      setFormat(result, stated.empty() ? commonFormat(node, operands) : stated);
    if (isFixed && !formatOf(result).empty())
      setFormatFixed(result);
  }
}

/// Whether the sizes of the results depend on the format of an operand that is in doubt.
bool isSizedByFormat(const Node& node, llvm::function_ref<bool(const Value&)> isInDoubt) {
  const bool readsShape = node.op().str() == "Reshape" && node.operand(1) && !node.operand(1)->constant;
  Arena arena;
  const bool mayPermuteShape =
      node.op().str() == "Reshape" && node.operand(1) && stringOf(node, "dimType", arena) == "NHWC";
  const bool readsImage = mayPermuteShape || llvm::is_contained(opsSizedByFormat, node.op().str());
  return (readsImage && node.operand(0) && isInDoubt(*node.operand(0))) ||
         (readsShape && isInDoubt(*node.operand(1)));
}

bool hasUnknownFormat(const Value& value) { return formatOf(value).empty() && !value.constant; }

/// The sizes that a Shape gives are its elements.
Type withoutSizes(const Node& node, const Type& type) {
  const llvm::SmallVector<Dim> unknown(type.shape.size());
  const llvm::ArrayRef<Dim> shape = node.op().str() == "Shape" ? type.shape.array() : unknown;
  return type.hasRank ? Type::ranked(type.dtype, shape, node.graph()->model().dims()) : type;
}

uint8_t presumedAxesOf(const Value& value) {
  return value.producer()->kind() == NodeKind::Input ? Type::allAxes : value.type.presumedAxes;
}

/// What holds of a value whichever sizes the inputs have.
Type fixedTypeOf(const Value& value, DimTable& dims) {
  Type type = value.type;
  type.presumedAxes = presumedAxesOf(value);
  type.shape = fixedShape(type, dims);
  if ((type.presumedAxes & presumedElements) != 0) {
    type.hasElements = false;
    type.elements = {};
  }
  return type;
}

/// Marks what `type` says beyond `fixed`. Nothing can mark a rank, so one that is not fixed is dropped.
void weigh(Type& type, const Type& fixed) {
  if (!fixed.hasRank || fixed.shape.size() != type.shape.size()) {
    type = Type::unranked(type.dtype);
    return;
  }
  for (size_t axis = 0; axis < type.shape.size(); ++axis)
    if (type.shape[axis] != fixed.shape[axis])
      type.presumedAxes |= Type::bitOfAxis(axis);
  if (type.hasElements && (!fixed.hasElements || type.elements.array() != fixed.elements.array()))
    type.presumedAxes |= presumedElements;
}

void markPresumed(const Node& node, llvm::MutableArrayRef<Type> types) {
  DimTable& dims = node.graph()->model().dims();
  llvm::SmallVector<Type> fixed(types.begin(), types.end());
  const bool readsPresumed = llvm::any_of(
      node.operands(), [](const Use& use) { return use.value() && presumedAxesOf(*use.value()) != 0; });
  const bool declines = readsPresumed && !inferByBody(node, fixed, [&](const Value& value) {
                          return fixedTypeOf(value, dims);
                        });
  const bool varies = declines || isSizedByFormat(node, [](const Value& x) { return !hasFixedFormat(x); });
  for (auto [type, sure] : llvm::zip_equal(types, fixed))
    weigh(type, varies ? withoutSizes(node, sure) : sure);
}

} // namespace

void inferResults(const Node& node, llvm::MutableArrayRef<Type> types) {
  spreadScales(node);
  markUnsafeFusion(node);
  if (inferByBody(node, types)) {
    // Bodies take such an operand to be in NCHW.
    if (isSizedByFormat(node, hasUnknownFormat))
      for (Type& type : types)
        type = withoutSizes(node, type);
    markPresumed(node, types);
  }
  settleFormats(node);
}

void presumeInputSizes(Model& model) {
  for (Value* input : model.mainGraph().inputs())
    if (input->type.hasRank)
      input->type.presumedAxes = Type::allAxes;
}

} // namespace rulec::mnn_format
