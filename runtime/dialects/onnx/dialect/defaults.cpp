#include "runtime/dialects/onnx/dialect/defaults.h"

#include "runtime/dialects/onnx/dialect/op_pattern.h"
#include "runtime/ir/node_facts.h"

#include <cmath>
#include <limits>

namespace rulec::onnx_format {
namespace {

using Default = std::optional<Word>;
using Count = std::optional<size_t>;

template <typename Fn> Default ints(Count count, Arena& arena, Fn element) {
  return count ? Default(toWord(List<int64_t>::generate(arena, *count, element))) : std::nullopt;
}

Default repeated(int64_t value, Count count, Arena& arena) {
  return ints(count, arena, [&](size_t) { return value; });
}

Default firstAxes(Count count, Arena& arena) {
  return ints(count, arena, [](size_t axis) { return axis; });
}

Count rankOf(const Node& node, size_t operand = 0) {
  const std::optional<List<Dim>> shape = shapeOf(node, operand);
  return shape ? Count(shape->size()) : std::nullopt;
}

/// The length of a list that the node gives, which may be known even if its elements are not.
Count lengthOf(const Node& node, llvm::StringRef name, Arena& arena) {
  if (!gives(node, name))
    return std::nullopt;
  if (const std::optional<List<int64_t>> list = intsOf(node, name, arena))
    return list->size();
  const Parameter* parameter = node.schema->find(Name(name));
  if (!parameter || parameter->storage != Storage::Operand || rankOf(node, parameter->position) != 1)
    return std::nullopt;
  const Dim length = (*shapeOf(node, parameter->position))[0];
  const bool isUsable = length.isNumber() && length.value() >= 0 && length.value() <= longestShapeList;
  return isUsable ? Count(length.value()) : std::nullopt;
}

Default everyAxis(const Node& node, Arena& arena) { return firstAxes(rankOf(node), arena); }

Default reversedAxes(const Node& node, Arena& arena) {
  const Count rank = rankOf(node);
  return ints(rank, arena, [&](size_t axis) { return *rank - 1 - axis; });
}

Default reducedAxes(const Node& node, Arena& arena) {
  return intOf(node, "noop_with_empty_axes", arena) == 0 ? everyAxis(node, arena) : std::nullopt;
}

Default axesOfSizeOne(const Node& node, Arena& arena) {
  const std::optional<List<Dim>> shape = shapeOf(node, 0);
  if (!shape || !llvm::all_of(shape->array(), std::mem_fn(&Dim::isNumber)))
    return std::nullopt;
  llvm::SmallVector<int64_t> axes;
  for (size_t axis = 0; axis < shape->size(); ++axis)
    if ((*shape)[axis].value() == 1)
      axes.push_back(static_cast<int64_t>(axis));
  return toWord(List<int64_t>::copy(arena, axes));
}

Default shapeEnd(const Node& node, Arena& /*arena*/) {
  const Count rank = rankOf(node);
  return rank ? Default(toWord<int64_t>(*rank)) : std::nullopt;
}

Default sliceAxes(const Node& node, Arena& arena) {
  return firstAxes(lengthOf(node, "starts", arena), arena);
}

Default sliceSteps(const Node& node, Arena& arena) {
  return repeated(1, lengthOf(node, "starts", arena), arena);
}

Default paddedAxes(const Node& node, Arena& arena) {
  const Count pads = gives(node, "axes") ? std::nullopt : lengthOf(node, "pads", arena);
  return pads && !rankOf(node) ? firstAxes(*pads / 2, arena) : everyAxis(node, arena);
}

/// The size of each part, if the axis divides evenly. Versions of Split disagree on other cases.
std::optional<int64_t> evenPart(const Node& node, Arena& arena) {
  const std::optional<List<Dim>> shape = shapeOf(node, 0);
  const Count axis = shape ? axisIndex(intOf(node, "axis", arena), shape->size()) : std::nullopt;
  const auto parts = std::ssize(node.results());
  if (!axis || parts == 0 || !(*shape)[*axis].isNumber() || (*shape)[*axis].value() % parts != 0)
    return std::nullopt;
  return (*shape)[*axis].value() / parts;
}

Default evenSplit(const Node& node, Arena& arena) {
  const std::optional<int64_t> part = evenPart(node, arena);
  return part ? repeated(*part, node.results().size(), arena) : std::nullopt;
}

Default evenPartCount(const Node& node, Arena& arena) {
  const bool isEven = !gives(node, "split") && evenPart(node, arena);
  return isEven ? Default(toWord<int64_t>(node.results().size())) : std::nullopt;
}

std::optional<List<Dim>> weightShape(const Node& node) {
  for (const llvm::StringRef name : {"W", "w"})
    if (const Parameter* weights = node.schema->find(Name(name)))
      return shapeOf(node, weights->position);
  return std::nullopt;
}

Count spatialRank(const Node& node, Arena& arena) {
  if (gives(node, "block_shape"))
    return lengthOf(node, "block_shape", arena);
  if (const Count length = lengthOf(node, "kernel_shape", arena))
    return length;
  for (const std::optional<List<Dim>> shape : {weightShape(node), shapeOf(node, 0)})
    if (shape && shape->size() > 2)
      return shape->size() - 2;
  return std::nullopt;
}

Default kernelOfWeights(const Node& node, Arena& arena) {
  const std::optional<List<Dim>> shape = weightShape(node);
  if (!shape || shape->size() <= 2 ||
      !llvm::all_of(shape->array().drop_front(2), std::mem_fn(&Dim::isNumber)))
    return std::nullopt;
  return ints(shape->size() - 2, arena, [&](size_t axis) { return (*shape)[axis + 2].value(); });
}

Default spatialOnes(const Node& node, Arena& arena) { return repeated(1, spatialRank(node, arena), arena); }

Default spatialZeros(const Node& node, Arena& arena) { return repeated(0, spatialRank(node, arena), arena); }

Default zeroPads(const Node& node, Arena& arena) {
  const bool padsItself =
      gives(node, "output_shape") ||
      (gives(node, "auto_pad") && !isAmong(stringOf(node, "auto_pad", arena), "NOTSET VALID"));
  const Count rank = padsItself ? std::nullopt : spatialRank(node, arena);
  return rank ? repeated(0, 2 * *rank, arena) : std::nullopt;
}

/// The largest finite number of `dtype`, if a double holds it exactly.
std::optional<double> largest(DType dtype) {
  switch (dtype) {
  case DType::F16:
    return 0x1.ffcp15;
  case DType::BF16:
    return 0x1.fep127;
  case DType::F32:
    return std::numeric_limits<float>::max();
  case DType::F64:
    return std::numeric_limits<double>::max();
  default:
    if (!isInteger(dtype) || bitWidth(dtype) > 32)
      return std::nullopt;
    return std::ldexp(1.0, static_cast<int>(bitWidth(dtype)) - isSigned(dtype)) - 1;
  }
}

DType dtypeOfData(const Node& node) { return node.operand(0) ? node.operand(0)->type.dtype : DType::Unknown; }

Default upperBound(const Node& node, Arena& /*arena*/) {
  const std::optional<double> bound = largest(dtypeOfData(node));
  return bound ? Default(toWord(*bound)) : std::nullopt;
}

Default lowerBound(const Node& node, Arena& /*arena*/) {
  const DType dtype = dtypeOfData(node);
  if (isInteger(dtype))
    return toWord(isSigned(dtype) ? -std::ldexp(1.0, static_cast<int>(bitWidth(dtype)) - 1) : 0.0);
  const std::optional<double> bound = largest(dtype);
  return bound ? Default(toWord(-*bound)) : std::nullopt;
}

Word floatZeroTensor() {
  static const Tensor zero = Tensor::view(DType::F32, {1}, llvm::StringRef("\0\0\0\0", 4));
  return toWord(&zero);
}

struct DocumentedDefault {
  llvm::StringLiteral ops;
  llvm::StringLiteral parameters;
  Parameter::ComputedDefault computed = nullptr;
  Word (*fixed)() = nullptr;
};

constexpr llvm::StringLiteral windowOps =
    "Conv ConvTranspose ConvInteger QLinearConv DeformConv AveragePool MaxPool LpPool MaxUnpool Col2Im";

constexpr DocumentedDefault documentedDefaults[] = {
    {"Transpose", "perm", reversedAxes},
    {"Reduce*", "axes", reducedAxes},
    {"Squeeze", "axes", axesOfSizeOne},
    {"Resize CenterCropPad", "axes", everyAxis},
    {"Pad", "axes", paddedAxes},
    {"Slice", "axes", sliceAxes},
    {"Slice", "steps", sliceSteps},
    {"Shape", "end", shapeEnd},
    {"Split", "split", evenSplit},
    {"Split", "num_outputs", evenPartCount},
    {"Clip", "min", lowerBound},
    {"Clip", "max", upperBound},
    {windowOps, "kernel_shape", kernelOfWeights},
    {windowOps, "strides dilations", spatialOnes},
    {windowOps, "pads", zeroPads},
    {"ConvTranspose", "output_padding", spatialZeros},
    {"Pad", "constant_value", nullptr, [] { return toWord(0.0); }},
    {"Dropout", "ratio", nullptr, [] { return toWord(0.5); }},
    {"Dropout", "training_mode", nullptr, [] { return toWord(false); }},
    {"Trilu", "k", nullptr, [] { return toWord<int64_t>(0); }},
    {"DFT", "axis", nullptr, [] { return toWord<int64_t>(-2); }},
    {"SequenceEmpty", "dtype", nullptr, [] { return toWord(DType::F32); }},
    {"ConstantOfShape", "value", nullptr, floatZeroTensor},
};

} // namespace

void addDocumentedDefault(Parameter& parameter, llvm::StringRef op) {
  const llvm::StringRef name = parameter.name.str();
  for (const DocumentedDefault& row : documentedDefaults) {
    if (!isAmong(name, row.parameters) || !isAmong(op, row.ops))
      continue;
    parameter.computedDefault = row.computed;
    if (row.fixed)
      parameter.fixedDefault = row.fixed();
    return;
  }
}

} // namespace rulec::onnx_format
