#include "runtime/dialects/onnx/opset/changes.h"

#include "runtime/dialects/onnx/dialect/catalog.h"
#include "runtime/dialects/onnx/dialect/op_pattern.h"
#include "runtime/ir/inference.h"

#include <llvm/ADT/Sequence.h>

namespace rulec::onnx_format {
namespace {

using Integers = llvm::SmallVector<int64_t, 8>;

/// A choice for a string attribute that only some opsets have.
struct Choice {
  llvm::StringLiteral ops;
  llvm::StringLiteral attribute;
  llvm::StringLiteral text;
  int64_t since;
  int64_t until = INT64_MAX;
};

constexpr Choice choices[] = {
    {"Pad", "mode", "wrap", 19},
    {"Resize", "coordinate_transformation_mode", "half_pixel_symmetric", 19},
    {"Resize", "coordinate_transformation_mode", "tf_half_pixel_for_nn", 11, 13},
    {"ScatterElements ScatterND", "reduction", "max", 18},
    {"ScatterElements ScatterND", "reduction", "min", 18},
};

void checkChoices(Conversion& c) {
  for (const Choice& choice : choices)
    if (isAmong(c.node().op().str(), choice.ops) && (c.falls(choice.since) || c.rises(choice.until)) &&
        c.text(choice.attribute) == choice.text)
      c.refuse("'" + choice.attribute + "' cannot be '" + choice.text + "' there");
}

bool isNegative(int64_t number) { return number < 0; }

/// Before opset 11, axes count from the front.
void countAxesFromFront(Conversion& c) {
  if (!c.falls(11))
    return;
  const bool isSingle = c.node().schema->find(Name("axis"));
  Integers axes;
  if (isSingle)
    axes = {c.integer("axis").value_or(0)};
  else
    llvm::append_range(axes, c.integers("axes").value_or(List<int64_t>()).array());
  if (llvm::none_of(axes, isNegative))
    return;
  const llvm::StringRef op = c.node().op().str();
  const int64_t rank = c.requireRank().value_or(0) + (op == "Unsqueeze" ? std::ssize(axes) : 0);
  for (int64_t& axis : axes)
    axis += axis < 0 ? rank : 0;
  c.set(isSingle ? c.argument("axis", axes.front()) : c.argument("axes", axes));
}

/// Whether rounding the number of windows up may add one that reaches beyond the padding.
bool mayOverhang(Conversion& c) {
  const std::optional<List<int64_t>> kernel = c.integers("kernel_shape");
  const std::optional<List<int64_t>> strides = c.integers("strides");
  if (!kernel || !strides || strides->size() != kernel->size())
    return true;
  const size_t axes = kernel->size();
  const List<int64_t> pads = c.integers("pads").value_or(List<int64_t>());
  const List<Dim> shape = shapeOf(c.node(), 0).value_or(List<Dim>());
  // There are no dilations on the other side of opset 19.
  return llvm::any_of(llvm::seq(axes), [&](size_t axis) {
    const int64_t stride = (*strides)[axis];
    if (stride <= 1)
      return false;
    if (pads.size() != 2 * axes || shape.size() != 2 + axes || !shape[2 + axis].isNumber())
      return true;
    return (shape[2 + axis].value() + pads[axis] + pads[axes + axis] - (*kernel)[axis]) % stride != 0;
  });
}

/// ONNX Runtime counts what overhangs as padding until opset 19, and leaves it out from then on.
void convertAveragePool(Conversion& c) {
  if ((c.rises(19) || c.falls(19)) && c.integer("ceil_mode") != 0 && c.integer("count_include_pad") != 0 &&
      mayOverhang(c))
    c.refuse("a window may overhang the padding, and is averaged differently there");
}

void convertBatchNormalization(Conversion& c) {
  // Until opset 14 the number of results says whether it trains.
  const bool trains = c.node().results().size() > 1;
  if (trains && (c.rises(14) || c.falls(14)))
    c.refuse("it trains, and has other results for that there");
}

/// Until opset 11 the bounds default to those of f32.
void convertClip(Conversion& c) {
  const Value* x = c.node().operand(0);
  if (!x || x->type.dtype != DType::F64)
    return;
  for (const llvm::StringRef name : {"min", "max"}) {
    if (gives(c.node(), name))
      continue;
    if (c.rises(11))
      c.set({Name(name), nullptr, ArgumentKind::Float, *c.node().schema->find(Name(name))->fixedDefault});
    if (c.falls(11))
      c.refuse("an f64 needs both bounds there");
  }
}

/// Where the op cannot hold the value, the graph stores it.
void convertConstant(Conversion& c) {
  const Node& node = c.node();
  const Tensor* tensor = node.literal();
  if (tensor && ((c.falls(12) && !gives(node, "value")) || (c.falls(9) && !isFloat(tensor->dtype()))))
    c.replaceBy(c.constant(*tensor));
}

void convertDropout(Conversion& c) {
  // The mask holds floats until opset 10, and ONNX Runtime leaves it false until opset 12.
  if (c.rises(10) || c.falls(10) || c.rises(12) || c.falls(12))
    c.dropLaterResults();
  if (c.falls(12) && c.integer("training_mode") == 0)
    for (const llvm::StringRef name : {"ratio", "seed", "training_mode"})
      c.drop(name);
  // Nothing ties the dtype of the new operand.
  if (const Attribute* ratio = c.node().attribute(Name("ratio"));
      c.rises(12) && ratio && ratio->kind == ArgumentKind::Float) {
    const auto number = static_cast<float>(ratio->as<double>());
    c.set("ratio",
          c.constant(Tensor::copy(DType::F32, {}, {reinterpret_cast<const char*>(&number), sizeof(number)})));
  }
}

void convertGemm(Conversion& c) {
  if (!c.falls(11) || gives(c.node(), "C") || !c.node().operand(0))
    return;
  c.drop("beta");
  c.set("C", c.constant(c.node().operand(0)->type.dtype, {1}, {0}));
}

void convertGridSample(Conversion& c) {
  if (!c.rises(20) && !c.falls(20))
    return;
  llvm::StringRef mode = c.text("mode");
  if (mode.empty())
    c.refuse("its mode is not known, and has another name there");
  mode.consume_front("bi");
  c.set("mode", (c.falls(20) && mode != "nearest" ? "bi" : "") + mode.str());
}

/// Until opset 21 it has a scale and a bias for each group, and from then on for each channel.
void convertGroupNormalization(Conversion& c) {
  if (!c.rises(21))
    return;
  const std::optional<List<Dim>> shape = shapeOf(c.node(), 0);
  const int64_t groups = c.integer("num_groups").value_or(0);
  if (!shape || shape->size() < 2 || !(*shape)[1].isNumber() || groups <= 0)
    return c.refuse("its number of channels is not known");
  const auto perChannel = [&](Value* perGroup) {
    Value* column = c.add("Reshape", {perGroup, c.list({groups, 1})});
    return c.add("Reshape",
                 {c.add("Expand", {column, c.list({groups, (*shape)[1].value() / groups})}), c.list({-1})});
  };
  llvm::SmallVector<Conversion::Argument> attributes;
  for (const Attribute& attribute : c.node().attributes())
    attributes.push_back({attribute.name, nullptr, attribute.kind, attribute.value});
  c.replaceBy(c.add("GroupNormalization",
                    {c.node().operand(0), perChannel(c.node().operand(1)), perChannel(c.node().operand(2))},
                    attributes));
}

/// Before opset 8 these do not broadcast.
void requireOneShape(Conversion& c) {
  const auto hasShapeOfFirst = [&](const Use& use) {
    const std::optional<List<Dim>> shape = shapeOf(c.node(), use.position());
    const auto isKnown = [](Dim size) { return size.isNumber() || size.isExpression(); };
    return shape && llvm::all_of(shape->array(), isKnown) &&
           shape->array() == c.node().operand(0)->type.shape.array();
  };
  if (c.falls(8) && c.node().operands().size() > 1 && !llvm::all_of(c.node().operands(), hasShapeOfFirst))
    c.refuse("its operands may differ in shape, and it does not broadcast there");
}

void convertPad(Conversion& c) {
  if (!c.falls(18) || !gives(c.node(), "axes"))
    return;
  const std::optional<List<int64_t>> axes = c.integers("axes");
  const std::optional<List<int64_t>> pads = c.integers("pads");
  const int64_t rank = c.requireRank().value_or(0);
  if (!axes || !pads || pads->size() != 2 * axes->size())
    return;
  Integers all(2 * rank);
  for (const auto [i, axis] : llvm::enumerate(axes->array())) {
    const std::optional<size_t> index = axisIndex(axis, rank);
    if (!index)
      return;
    all[*index] = (*pads)[i];
    all[*index + rank] = (*pads)[i + axes->size()];
  }
  c.drop("axes");
  c.set("pads", all);
}

void convertQuantization(Conversion& c) {
  const std::optional<List<Dim>> scale = shapeOf(c.node(), 1);
  const bool isOneScale =
      scale && llvm::all_of(scale->array(), [](Dim size) { return size == Dim::number(1); });
  if (c.falls(13) && !isOneScale)
    c.refuse("it takes only one scale there");
  if (c.falls(13))
    c.drop("axis");
  // A zero point has the dtype of the result.
  if (c.falls(21) && gives(c.node(), "y_zero_point"))
    c.drop("output_dtype");
}

void convertReduction(Conversion& c) {
  const llvm::StringRef op = c.node().op().str();
  if (!c.falls(op == "ReduceSum" ? 13 : 18))
    return;
  const bool isGiven = gives(c.node(), "axes");
  const std::optional<List<int64_t>> axes = isGiven ? c.integers("axes") : List<int64_t>();
  if (!axes)
    return;
  if (axes->empty())
    c.drop("axes");
  if (!axes->empty())
    c.drop("noop_with_empty_axes");
  else if (c.integer("noop_with_empty_axes") == 1 &&
           isAmong(op, "ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum"))
    c.replaceBy(c.add("Identity", c.node().operand(0)));
}

/// `allowzero` matters only for a shape with a 0, which only an empty operand can take.
void convertReshape(Conversion& c) {
  const std::optional<List<int64_t>> sizes = c.integers("shape");
  const std::optional<List<Dim>> shape = shapeOf(c.node(), 0);
  const auto isPositive = [](Dim size) { return size.isNumber() && size.value() > 0; };
  if (c.falls(14) && ((sizes && !llvm::is_contained(sizes->array(), 0)) ||
                      (shape && llvm::all_of(shape->array(), isPositive))))
    c.drop("allowzero");
}

void convertScan(Conversion& c) {
  if (c.rises(9) || c.falls(9))
    c.refuse("it has a batch axis in opset 8, and none from opset 9 on");
  for (const llvm::StringRef name : {"scan_input_axes", "scan_output_axes"})
    if (c.falls(11) && llvm::any_of(c.integers(name).value_or(List<int64_t>()).array(), isNegative))
      c.refuse("its axes cannot count from the end there");
}

void convertScatter(Conversion& c) {
  if (c.rises(11))
    c.rename("ScatterElements");
  if (!c.falls(11))
    return;
  c.rename("Scatter");
  if (c.text("reduction") == "none")
    c.drop("reduction");
}

void convertShape(Conversion& c) {
  const std::optional<int64_t> start = c.integer("start");
  const std::optional<int64_t> end = gives(c.node(), "end") ? c.integer("end") : INT64_MAX;
  if (!c.falls(15) || !start || !end || (start == 0 && end == INT64_MAX))
    return;
  c.replaceBy(
      c.add("Slice", c.add("Shape", c.node().operand(0)),
            {c.argument("starts", llvm::ArrayRef(*start)), c.argument("ends", llvm::ArrayRef(*end))}));
}

/// Gives `rows` the shape of `x` again, which was flattened at `axis`.
Value* unflatten(Conversion& c, Value* rows, Value* x, int64_t axis) {
  Value* sizes = c.add("Shape", x);
  // Before opset 14 a size of 0 stands for the size of `rows` on that axis, which may be another.
  const auto isReadRightly = [&](const auto& entry) {
    const Dim size = entry.value();
    return (size.isNumber() && size.value() > 0) || (entry.index() == 0 && axis > 0) ||
           (entry.index() == 1 && (axis == 0 || axis == 1));
  };
  if (c.target() >= 14 ||
      (x->type.hasRank && llvm::all_of(llvm::enumerate(x->type.shape.array()), isReadRightly)))
    return c.add("Reshape", {rows, sizes}, c.argument("allowzero", c.target() >= 14));

  // So Reshape is left to work out the smallest size, and any other 0 is a 1 until it is broadcast.
  const Conversion::Argument toFloat{Name("to"), nullptr, ArgumentKind::DType, toWord(DType::F32)};
  Value* smallest = c.add("ArgMin", c.add("Cast", sizes, toFloat));
  Value* target = c.add("ScatterElements", {c.add("Max", {sizes, c.list(1)}), smallest, c.list(-1)});
  return c.add("Expand", {c.add("Reshape", {rows, target}), sizes});
}

/// Until opset 13 these work on all axes from `axis` on, and from then on along that one.
void convertSoftmax(Conversion& c) {
  if (!c.rises(13) && !c.falls(13))
    return;
  const std::optional<int64_t> axis = c.integer("axis");
  const std::optional<List<Dim>> shape = shapeOf(c.node(), 0);
  if (!axis)
    return c.refuse("its axis is not known");
  if (axis == -1 || (shape && axis == std::ssize(*shape) - 1))
    return;

  Value* x = c.node().operand(0);
  if (c.rises(13)) {
    c.set("axis", -1);
    Value* rows = c.addSelf(c.add("Flatten", x, c.argument("axis", *axis)));
    return c.replaceBy(unflatten(c, rows, x, *axis));
  }
  const int64_t rank = c.requireRank().value_or(0);
  const std::optional<size_t> index = axisIndex(axis, rank);
  if (!index)
    return c.refuse("its axis is out of range");
  auto order = llvm::to_vector<8>(llvm::seq(rank));
  std::swap(order[*index], order.back());
  c.set("axis", rank - 1);
  const Conversion::Argument swap = c.argument("perm", order);
  c.replaceBy(c.add("Transpose", c.addSelf(c.add("Transpose", x, swap)), swap));
}

/// From opset 18 on, equal parts are asked for by their number, and the last may be smaller.
void convertSplit(Conversion& c) {
  const int64_t parts = std::ssize(c.node().results());
  if (gives(c.node(), "split"))
    return;
  if (c.rises(18))
    c.set("num_outputs", parts);
  if (!c.falls(18))
    return;
  c.drop("num_outputs");
  const std::optional<int64_t> axis = c.integer("axis");
  const std::optional<List<Dim>> shape = shapeOf(c.node(), 0);
  if (!axis)
    return c.refuse("its axis is not known");
  if (const auto index = shape ? axisIndex(axis, shape->size()) : std::nullopt;
      index && (*shape)[*index].isNumber()) {
    const int64_t size = (*shape)[*index].value();
    Integers sizes(parts, llvm::divideCeilSigned(size, parts));
    sizes.back() = size - (sizes.front() * (parts - 1));
    return c.set("split", sizes);
  }
  Value* size = c.add("Gather", {c.add("Shape", c.node().operand(0)), c.list(*axis)});
  Value* part = c.add("Div", {c.add("Add", {size, c.list(parts - 1)}), c.list(parts)});
  llvm::SmallVector<Value*> sizes(parts, part);
  sizes.back() = c.add("Sub", {size, c.add("Mul", {part, c.list(parts - 1)})});
  c.set("split", c.add("Concat", sizes, c.argument("axis", int64_t{0})));
}

struct Change {
  llvm::StringLiteral ops;
  void (*apply)(Conversion&);
  /// The last opset at which a call that fits both schemas changed its meaning or became valid.
  int64_t settledAt;
};

constexpr Change changes[] = {
    {"ArgMax ArgMin Compress Concat Flatten Hardmax LogSoftmax Reduce* Slice Softmax Split Squeeze Unsqueeze",
     countAxesFromFront, 11},
    {"AveragePool", convertAveragePool, 19},
    {"BatchNormalization", convertBatchNormalization, 14},
    {"Clip", convertClip, 11},
    {"Constant", convertConstant, 12},
    {"DequantizeLinear QuantizeLinear", convertQuantization, 13},
    {"Dropout", convertDropout, 12},
    {"Gemm", convertGemm, 11},
    {"GridSample", convertGridSample, 20},
    {"GroupNormalization", convertGroupNormalization, 21},
    {"Hardmax LogSoftmax Softmax", convertSoftmax, 13},
    {"Max Mean Min Sum", requireOneShape, 8},
    {"Pad", convertPad, 11},
    {"Reduce*", convertReduction, 11},
    {"Reshape", convertReshape, 7},
    {"Resize Upsample", convertResize, 13},
    {"Scan", convertScan, 9},
    {"Scatter ScatterElements", convertScatter, 11},
    {"Shape", convertShape, 7},
    {"Split", convertSplit, 18},
};

} // namespace

bool meansTheSameAt(const Node& node, int64_t opset) {
  const OpSchema* other = standardSchemaAt(node.op(), {{{Name(), opset}}});
  if (!other || other == node.schema)
    return other != nullptr;
  const llvm::StringRef op = node.op().str();
  const int64_t own = node.graph()->opsets().versionOf(Name()).value_or(opset);
  const auto crosses = [&](int64_t version) { return (own < version) != (opset < version); };
  Arena arena;
  const auto hasChanged = [&](const Change& change) {
    // A Split with sizes has always meant the same.
    return isAmong(op, change.ops) && crosses(change.settledAt) &&
           !(change.apply == convertSplit && gives(node, "split"));
  };
  const auto isMissing = [&](const Choice& choice) {
    return isAmong(op, choice.ops) && (crosses(choice.since) || crosses(choice.until)) &&
           stringOf(node, choice.attribute, arena) == choice.text;
  };
  const auto takesOtherDefault = [&](const Parameter& mine) {
    const Parameter* theirs = other->find(mine.name);
    return theirs && mine.fixedDefault && theirs->fixedDefault && !hasArgument(node, mine.name) &&
           !sameArgument(mine.kind, *mine.fixedDefault, *theirs->fixedDefault);
  };
  return llvm::none_of(changes, hasChanged) && llvm::none_of(choices, isMissing) &&
         llvm::none_of(node.schema->parameters, takesOtherDefault);
}

void applyChanges(Conversion& conversion) {
  const Node& node = conversion.node();
  // ONNX has withdrawn the first GroupNormalization, so it has no schema. Any other such op is a runtime's
  // own, which ONNX has taken over since.
  if (!node.schema && node.op().str() != "GroupNormalization")
    return;
  if (node.schema)
    if (llvm::Error error = checkSignature(node))
      return conversion.refuse(llvm::toString(std::move(error)));
  checkChoices(conversion);
  for (const Change& change : changes)
    if (isAmong(node.op().str(), change.ops))
      change.apply(conversion);
}

} // namespace rulec::onnx_format
