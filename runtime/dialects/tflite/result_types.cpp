#include "runtime/dialects/tflite/result_types.h"

#include "runtime/dialects/tflite/catalog.h"
#include "runtime/dialects/tflite/quantization_flow.h"
#include "runtime/ir/inference.h"
#include "runtime/ir/op_body.h"
#include "runtime/ir/shapes.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace rulec::tflite_format {
namespace {

using Types = llvm::SmallVector<Type, 2>;

/// How a body is shown the operands of a node.
class Operands {
public:
  explicit Operands(const Node& node) : node_(node), dims_(node.graph()->model().dims()) {}

  void setShape(const Value& operand, List<Dim> shape) { shapes_[&operand] = shape; }

  /// Gives each presumed size a symbol of its own. False if there is none.
  bool openPresumedSizes() {
    for (const Use& operand : node_.operands())
      if (const Value* value = operand.value();
          value && value->type.presumedAxes != 0 && !shapes_.contains(value))
        setShape(*value, withPlaceholders(value->type));
    return placeholderCount_ > 0;
  }

  /// Shapes do not depend on dtypes. So floats can stand in for data that has no kernel in LiteRT, or no
  /// scale yet.
  bool infer(llvm::MutableArrayRef<Type> types) {
    if (runBody(types))
      return true;
    if (hasStandIns())
      return false;
    for (const Use& operand : node_.operands())
      if (holdsData(operand) && operand.value()->type.dtype != DType::F32)
        floats_.insert(operand.value());
    return hasStandIns() && runBody(types);
  }
  bool hasStandIns() const { return !floats_.empty(); }

private:
  bool runBody(llvm::MutableArrayRef<Type> types) const {
    const auto typeOf = [this](const Value& value) {
      Type type = value.type;
      type.shape = shapes_.lookup_or(&value, type.shape);
      if (floats_.contains(&value))
        type = {DType::F32, type.hasRank, false, 0, {}, type.shape, {}};
      return type;
    };
    if (inferByBody(node_, types, typeOf))
      return true;
    // The bodies of these wait for a dtype or a scale that a rule has yet to give the result.
    if (!isAmong(node_.op(), "CAST QUANTIZE"))
      return false;
    const Type operand = typeOf(*node_.operand(0));
    types.front() = {DType::Unknown, operand.hasRank, false, 0, {}, operand.shape, {}};
    return true;
  }

  /// They have names, so that all nodes share a few.
  List<Dim> withPlaceholders(const Type& type) {
    Dims sizes(type.shape.array());
    for (auto [axis, size] : llvm::enumerate(sizes))
      if ((type.presumedAxes & Type::bitOfAxis(axis)) != 0)
        size = dims_.symbol(fmt::format("presumed size {}", placeholderCount_++));
    return dims_.shape(sizes);
  }

  const Node& node_;
  DimTable& dims_;
  llvm::SmallPtrSet<const Value*, 4> floats_;
  llvm::SmallDenseMap<const Value*, List<Dim>> shapes_;
  size_t placeholderCount_ = 0;
};

/// That of the data, for an op that usually passes it on.
DType usualDType(const Node& node, const Value& result) {
  if (node.schema->resultAt(result.position())->dtypeGroup != 0 ||
      isAmong(node.op(), "CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED BATCH_MATMUL"))
    for (const Use& operand : node.operands())
      if (holdsData(operand))
        return operand.value()->type.dtype;
  return DType::Unknown;
}

bool isSameAt(size_t index, List<Dim> a, List<Dim> b) {
  return a.size() == b.size() && a[index] == b[index] && !a[index].isUnknown();
}

/// Other sizes give a SQUEEZE without axes another rank, and most ops pass that on. Such a type has every bit
/// of `presumedAxes`, also those beyond its last axis.
bool mayChangeRank(const Node& node) {
  constexpr llvm::StringLiteral opsOfOneRank =
      "AVERAGE_POOL_2D BROADCAST_TO CONV_2D CONV_3D DEPTH_TO_SPACE DEPTHWISE_CONV_2D L2_POOL_2D MAX_POOL_2D "
      "MIRROR_PAD PAD PADV2 RESHAPE RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR SLICE SPACE_TO_DEPTH TILE "
      "TRANSPOSE "
      "TRANSPOSE_CONV";
  const auto isOpen = [](const Use& use) {
    return use.value() && use.value()->type.presumedAxes == Type::allAxes;
  };
  return llvm::any_of(node.operands(), isOpen) && !isAmong(node.op(), opsOfOneRank);
}

/// Marks the sizes that `resized` does not confirm as presumed. Elements have no such mark, and so must go.
void weighAgainst(const Type& resized, Type& type, DimTable& dims) {
  for (size_t axis = 0; axis < type.shape.size(); ++axis)
    if (!isSameAt(axis, type.shape, resized.shape))
      type.presumedAxes |= Type::bitOfAxis(axis);
  if (!type.hasElements)
    return;
  Dims elements(type.elements.array());
  for (auto [index, element] : llvm::enumerate(elements))
    if (!isSameAt(index, type.elements, resized.elements))
      element = Dim();
  type.hasElements = type.presumedAxes == 0;
  type.elements = type.hasElements ? dims.shape(elements) : List<Dim>();
}

} // namespace

void inferResults(const Node& node, llvm::MutableArrayRef<Type> types) {
  Operands operands(node);
  const bool isInferred = operands.infer(types);
  const bool usedStandIns = operands.hasStandIns();
  Types resized(types.size());
  const bool restsOnPresumed = isInferred && operands.openPresumedSizes();
  if (restsOnPresumed)
    operands.infer(resized);

  for (auto [result, type, other] : llvm::zip_equal(node.results(), types, resized)) {
    // Quantized kernels may widen or narrow, so a dtype that is stated stands.
    DType dtype = result.type.dtype;
    if (dtype == DType::Unknown)
      dtype =
          isInferred && !(usedStandIns && type.dtype == DType::F32) ? type.dtype : usualDType(node, result);
    if (dtype == DType::Opaque)
      type = {};
    else if (dtype != type.dtype)
      type = {dtype, type.hasRank, false, 0, {}, type.shape, {}};
    type.presumedAxes = type.hasRank ? 0 : Type::allAxes;
    if (restsOnPresumed)
      weighAgainst(other, type, node.graph()->model().dims());
    if (mayChangeRank(node) || (restsOnPresumed && !other.hasRank && node.op().str() == "SQUEEZE"))
      type = {type.dtype, type.hasRank, false, Type::allAxes, type.opaque, type.shape, {}};
  }
}

List<Dim> shapeGiven(llvm::function_ref<List<Dim>(const Value&)> shapeOf, const Value& result) {
  const Node& node = *result.producer();
  if (!node.schema || llvm::errorToBool(checkSignature(node)))
    return {};
  Operands operands(node);
  for (const Use& operand : node.operands())
    if (const Value* value = operand.value(); value && value->type.hasRank)
      operands.setShape(*value, shapeOf(*value));
  Types types(node.results().size());
  operands.infer(types);
  return types[result.position()].shape;
}

} // namespace rulec::tflite_format
