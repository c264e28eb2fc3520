#include "runtime/dialects/onnx/dialect/shape_fixes.h"

#include "runtime/dialects/onnx/dialect/control_flow.h"
#include "runtime/dialects/onnx/dialect/op_pattern.h"
#include "runtime/ir/model.h"
#include "runtime/ir/node_facts.h"
#include "runtime/support/error.h"

#include <cmath>

namespace rulec::onnx_format {
namespace {

using Types = llvm::MutableArrayRef<Type>;

DimTable& dimsOf(const Node& node) { return node.graph()->model().dims(); }

void forgetSizesWhere(const Node& node, Types types,
                      llvm::function_ref<bool(size_t axis, Dim size)> isInDoubt) {
  for (Type& type : types) {
    if (!type.hasRank)
      continue;
    llvm::SmallVector<Dim> shape(type.shape.array());
    for (auto [axis, size] : llvm::enumerate(shape))
      if (isInDoubt(axis, size))
        size = Dim();
    type.shape = dimsOf(node).shape(shape);
  }
}

void forgetSizes(const Node& node, Types types) {
  forgetSizesWhere(node, types, [](size_t, Dim) { return true; });
}

void forgetShapes(const Node& /*node*/, Types types) {
  for (Type& type : types)
    type = Type::unranked(type.dtype);
}

void forgetSpatialSizes(const Node& node, Types types) {
  forgetSizesWhere(node, types, [](size_t axis, Dim) { return axis >= 2; });
}

llvm::Error inferLiteral(const Node& node, Types types) {
  if (node.attributes().size() != 1)
    return failure("Constant takes exactly one attribute");
  if (const Tensor* value = node.graph()->model().dialect().literalOf(node))
    types.front() = Type::of(*value, dimsOf(node));
  return llvm::Error::success();
}

llvm::Error inferLikeData(const Node& node, Types types) {
  types.front() = node.operand(0)->type;
  return llvm::Error::success();
}

llvm::Error inferComparison(const Node& node, Types types) {
  types.front().dtype = DType::Bool;
  const std::optional<List<Dim>> left = shapeOf(node, 0);
  const std::optional<List<Dim>> right = shapeOf(node, 1);
  if (!left || !right)
    return llvm::Error::success();

  const std::optional<Dims> shape = broadcastShapes(left->array(), right->array(), dimsOf(node));
  if (!shape)
    return failure("the shapes of its operands do not broadcast");
  types.front() = Type::ranked(DType::Bool, *shape, dimsOf(node));
  return llvm::Error::success();
}

/// ONNX Runtime leaves dilations out of SAME padding. With `ceil_mode` it drops a last window that starts in
/// the padding, which ONNX does only from opset 22.
void amendWindows(const Node& node, Types types) {
  Arena arena;
  const llvm::StringRef autoPad = stringOf(node, "auto_pad", arena);
  const bool roundsUp = intOf(node, "ceil_mode", arena).value_or(0) != 0;
  if (autoPad != "NOTSET") {
    const List<int64_t> dilations = intsOf(node, "dilations", arena).value_or(List<int64_t>());
    if (roundsUp || gives(node, "pads") || llvm::any_of(dilations, [](int64_t step) { return step != 1; }))
      forgetSpatialSizes(node, types);
    return;
  }
  if (!roundsUp || !types.front().hasRank)
    return;
  const List<Dim> input = *shapeOf(node, 0);
  const List<int64_t> strides = *intsOf(node, "strides", arena);
  const List<int64_t> pads = *intsOf(node, "pads", arena);
  forgetSizesWhere(node, types, [&](size_t axis, Dim size) {
    if (axis < 2 || !size.isNumber())
      return false;
    const double lastStart = static_cast<double>(size.value() - 1) * static_cast<double>(strides[axis - 2]);
    return lastStart - static_cast<double>(pads[axis - 2]) >= static_cast<double>(input[axis].value());
  });
}

/// Runtimes differ on how SAME padding treats `output_padding` and kernels smaller than the stride.
void amendConvTranspose(const Node& node, Types types) {
  Arena arena;
  if (stringOf(node, "auto_pad", arena).starts_with("SAME"))
    forgetSpatialSizes(node, types);
}

/// A scaled size is rounded down, so it depends on the precision of the product unless that is exact.
void amendResize(const Node& node, Types types) {
  Arena arena;
  const auto scales = readArgumentAs<List<double>>(node, Name("scales"), ArgumentKind::Floats, arena);
  const bool isInexact =
      scales && llvm::any_of(*scales, [](double scale) { return std::fmod(scale, 0x1p-4) != 0; });
  const bool crops = stringOf(node, "coordinate_transformation_mode", arena) == "tf_crop_and_resize";
  const bool keepsAspect = stringOf(node, "keep_aspect_ratio_policy", arena).starts_with("not_");
  if (isInexact || crops || keepsAspect)
    forgetSizes(node, types);
}

/// Likewise the length of a range of floats.
void amendRange(const Node& node, Types types) {
  if (!isInteger(types.front().dtype))
    forgetSizes(node, types);
}

/// Before opset 11, ONNX keeps a symbol on a sliced axis and overlooks negative axes. And going backwards, it
/// reads the largest integer as "to the back", where ONNX Runtime reads "to the front".
void amendSlice(const Node& node, Types types) {
  Arena arena;
  const std::optional<List<int64_t>> axes = intsOf(node, "axes", arena);
  const std::optional<List<int64_t>> steps = intsOf(node, "steps", arena);
  const std::optional<List<int64_t>> ends = intsOf(node, "ends", arena);
  if (!axes || !steps || !ends)
    return forgetSizes(node, types);
  for (const auto [axis, step, end] : llvm::zip(axes->array(), steps->array(), ends->array())) {
    const std::optional<size_t> sliced = axisIndex(axis, types.front().shape.size());
    const bool isDisputed =
        (axis < 0 && node.schema->sinceOpset < 11) || (step < 0 && (end == INT32_MAX || end == INT64_MAX));
    forgetSizesWhere(node, types, [&](size_t index, Dim size) {
      return index == sliced && (isDisputed || size.isExpression());
    });
  }
}

/// Before opset 11 ONNX overlooks negative axes, which runtimes accept.
void amendOldAxes(const Node& node, Types types) {
  if (node.schema->sinceOpset >= 11)
    return;
  Arena arena;
  const List<int64_t> axes = intsOf(node, "axes", arena).value_or(List<int64_t>());
  if (intOf(node, "axis", arena).value_or(0) < 0 || llvm::any_of(axes, [](int64_t axis) { return axis < 0; }))
    forgetShapes(node, types);
}

/// ONNX Runtime takes an empty list of axes for an absent one, and ONNX for no axes.
void amendSqueeze(const Node& node, Types types) {
  Arena arena;
  const std::optional<List<int64_t>> axes = intsOf(node, "axes", arena);
  if (!axes || (axes->empty() && gives(node, "axes")))
    forgetShapes(node, types);
  amendOldAxes(node, types);
}

/// ONNX forbids a slope that widens the result, but ONNX Runtime broadcasts both ways.
void amendPRelu(const Node& node, Types types) {
  const std::optional<List<Dim>> data = shapeOf(node, 0);
  const std::optional<List<Dim>> slope = shapeOf(node, 1);
  const std::optional<Dims> widest =
      data && slope ? broadcastShapes(data->array(), slope->array(), dimsOf(node)) : std::nullopt;
  if (!widest || widest->size() != data->size())
    return forgetShapes(node, types);
  forgetSizesWhere(node, types, [&](size_t axis, Dim size) { return size != (*widest)[axis]; });
}

struct OpFixes {
  llvm::StringLiteral ops;
  ShapeFixes fixes;
};

constexpr OpFixes fixesByOp[] = {
    {"If", {.replace = inferIf}},
    {"Loop", {.replace = inferLoop}},
    {"Scan", {.replace = inferScan}},
    {"Constant", {.replace = inferLiteral}},
    // ONNX defines these by a function body alone, in some versions at least.
    {"GroupNormalization MeanVarianceNormalization", {.replace = inferLikeData}},
    {"GreaterOrEqual LessOrEqual", {.replace = inferComparison}},
    {"AveragePool MaxPool LpPool Conv ConvInteger QLinearConv", {.amend = amendWindows}},
    {"ConvTranspose", {.amend = amendConvTranspose}},
    {"Resize Upsample", {.amend = amendResize}},
    {"Unsqueeze Split Flatten", {.amend = amendOldAxes}},
    // ONNX computes with the sizes and ranks that it does not know as if they were 0.
    {"Attention", {.amend = forgetShapes}},
    {"PRelu", {.amend = amendPRelu}},
    {"Range", {.amend = amendRange}},
    {"Slice", {.amend = amendSlice}},
    {"Squeeze", {.amend = amendSqueeze}},
    // ONNX ignores broadcasting in Einsum, and the default of `onesided` in STFT.
    {"Einsum STFT", {.amend = forgetSizes}},
};

} // namespace

ShapeFixes shapeFixesOf(const OpSchema& schema) {
  const llvm::StringRef op = schema.name.str();
  for (const OpFixes& row : fixesByOp)
    if (isAmong(op, row.ops))
      return row.fixes;
  return {};
}

} // namespace rulec::onnx_format
