// For ONNX, as ONNX Runtime runs it.
#include "runtime/dialects/onnx/dialect/op_pattern.h"
#include "runtime/dialects/onnx/ops/record.h"
#include "runtime/ir/arguments.h"
#include "runtime/ir/element_count.h"
#include "runtime/ir/model.h"
#include "runtime/ir/node_facts.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/elementwise.h"
#include "runtime/kernels/shapes.h"
#include "runtime/support/error.h"
#include "tools/verify/guides/onnx/proposals.h"
#include "tools/verify/guides/op_guide.h"

#include <cmath>

namespace rulec::onnx_format {
namespace {

/// Besides those that move data.
constexpr llvm::StringLiteral otherExactOps =
    "Cast* Neg Abs Sign Floor Ceil Round Relu Clip Min Max MaxPool GlobalMaxPool ReduceMax ReduceMin Arg* "
    "TopK Equal Less* Greater* And Or Xor Not IsNaN IsInf Bit* NonZero Scatter*";
constexpr llvm::StringLiteral roundedOps =
    "Add Sub Mul Div Sum Mean Sqrt Reciprocal MatMul Gemm Einsum Conv ConvTranspose ReduceSum* ReduceMean "
    "ReduceProd CumSum LeakyRelu PRelu";
/// Besides those that move data. What the others make of NaN and infinity differs from kernel to kernel.
constexpr llvm::StringLiteral ieeeOps = "Add Sub Mul Div Sum Sqrt Reciprocal Neg Abs Floor Ceil Exp Log "
                                        "Equal Less* Greater* IsNaN IsInf Cast* Softmax";
/// These treat infinities so too, but their kernels differ on NaN.
constexpr llvm::StringLiteral infinityOps = "MaxPool Conv ConvTranspose Gemm BatchNormalization";
/// Kernels differ on which of -0 and 0 is the larger, and ONNX Runtime's Where turns the one into the other.
constexpr llvm::StringLiteral zeroSignBlindOps =
    "Where Min Max Clip Relu LeakyRelu PRelu MaxPool GlobalMaxPool ReduceMax ReduceMin TopK Scatter*";
constexpr llvm::StringLiteral slidingOps =
    "Conv ConvTranspose ConvInteger QLinearConv MaxPool AveragePool LpPool";

constexpr llvm::StringLiteral usualOps =
    "Add Sub Mul Div Pow Neg Abs Sqrt Reciprocal Exp Log Erf Tanh Sigmoid Relu LeakyRelu Clip Floor Ceil "
    "Round Sign Min Max Sum Mod Equal Less Greater And Not Where Cast Identity Reshape Flatten Squeeze "
    "Unsqueeze Transpose Expand Tile Concat Split Slice Pad Gather GatherElements ScatterND Shape Size "
    "ConstantOfShape Range Trilu MatMul Gemm Conv MaxPool AveragePool BatchNormalization LayerNormalization "
    "Softmax ReduceSum ReduceMean ReduceMax ReduceProd ArgMax CumSum";

/// Nothing unless it is a number.
std::optional<int64_t> extentOf(const Node& node, size_t position, size_t axis) {
  const std::optional<List<Dim>> shape = shapeOf(node, position);
  return shape && axis < shape->size() && (*shape)[axis].isNumber() ? std::optional((*shape)[axis].value())
                                                                    : std::nullopt;
}

bool differ(std::optional<int64_t> a, std::optional<int64_t> b) { return a && b && *a != *b; }

/// Whether the operand is there, and sure to have another shape. A size that is nothing fits any.
bool lacksShape(const Node& node, size_t position, llvm::ArrayRef<std::optional<int64_t>> expected) {
  const std::optional<List<Dim>> shape = shapeOf(node, position);
  return shape &&
         (shape->size() != expected.size() || llvm::any_of(llvm::enumerate(expected), [&](auto axis) {
            return differ(extentOf(node, position, axis.index()), axis.value());
          }));
}

bool anyBelow(const Node& node, llvm::StringRef name, int64_t least) {
  const Attribute* attribute = node.attribute(Name(name));
  return attribute && attribute->kind == ArgumentKind::Ints &&
         llvm::any_of(attribute->as<List<int64_t>>(), [&](int64_t each) { return each < least; });
}

bool anyAbove(const Node& node, llvm::StringRef name, int64_t most) {
  const Attribute* attribute = node.attribute(Name(name));
  return attribute && attribute->kind == ArgumentKind::Ints &&
         llvm::any_of(attribute->as<List<int64_t>>(), [&](int64_t each) { return each > most; });
}

llvm::Error checkWindow(const Node& node) {
  Arena arena;
  if (anyBelow(node, "pads", 0) || anyBelow(node, "output_padding", 0))
    return failure("the pads of {} cannot be negative", node.op());
  if (anyBelow(node, "strides", 1) || anyBelow(node, "dilations", 1) || anyBelow(node, "kernel_shape", 1))
    return failure("the strides, dilations and kernel of {} must be positive", node.op());
  if (anyAbove(node, "pads", 0) && stringOf(node, "auto_pad", arena) != "NOTSET")
    return failure("{} cannot have both 'pads' and 'auto_pad'", node.op());
  const List<int64_t> strides = intsOf(node, "strides", arena).value_or(List<int64_t>());
  for (const auto [added, stride] :
       llvm::zip(intsOf(node, "output_padding", arena).value_or(List<int64_t>()).array(), strides.array()))
    if (added >= stride)
      return failure("the output padding of {} must be less than its stride", node.op());
  if (node.op().str() == "QLinearConv" && lacksShape(node, 8, {extentOf(node, 3, 0)}))
    return failure("QLinearConv needs one bias for each filter");
  if (!isAmong(node.op().str(), "Conv ConvTranspose"))
    return llvm::Error::success();

  const int64_t group = intOf(node, "group", arena).value_or(1);
  const std::optional<int64_t> whole = extentOf(node, 1, 0);
  std::optional<int64_t> grouped = extentOf(node, 1, 1);
  if (group < 1 || group > INT32_MAX || (whole && *whole % group != 0))
    return failure("{} cannot have {} groups", node.op(), group);
  if (grouped)
    *grouped *= group;
  const bool isTransposed = node.op().str() == "ConvTranspose";
  if (differ(extentOf(node, 0, 1), isTransposed ? whole : grouped) ||
      lacksShape(node, 2, {isTransposed ? grouped : whole}))
    return failure("the operands of {} differ in their channels", node.op());
  return llvm::Error::success();
}

llvm::Error checkRecurrent(const Node& node) {
  Arena arena;
  const int64_t directions = stringOf(node, "direction", arena) == "bidirectional" ? 2 : 1;
  const int64_t hidden = intOf(node, "hidden_size", arena).value_or(0);
  if (hidden < 1 || hidden > INT32_MAX)
    return failure("{} needs a positive 'hidden_size'", node.op());
  const int64_t rows = gateCount(node.op().str()) * hidden;
  const std::optional<int64_t> batch = extentOf(node, 0, 1);
  if (lacksShape(node, 1, {directions, rows, extentOf(node, 0, 2)}) ||
      lacksShape(node, 2, {directions, rows, hidden}) || lacksShape(node, 3, {directions, 2 * rows}) ||
      lacksShape(node, 4, {batch}) || lacksShape(node, 5, {directions, batch, hidden}) ||
      lacksShape(node, 6, {directions, batch, hidden}) || lacksShape(node, 7, {directions, 3 * hidden}))
    return failure("the operands of {} do not fit each other", node.op());
  return llvm::Error::success();
}

/// True also of an operand that is left out, or holds no numbers.
bool allElements(const Tensor* tensor, llvm::function_ref<bool(double)> test) {
  return !tensor || !kernels::isNumeric(tensor->dtype()) || kernels::everyElement(*tensor, test);
}

bool allOperands(llvm::ArrayRef<const Tensor*> operands, llvm::function_ref<bool(double)> test) {
  return llvm::all_of(operands, [&](const Tensor* operand) { return allElements(operand, test); });
}

bool isCastDefined(const Tensor* x, DType to) {
  if (!x || !isFloat(x->dtype()) || !isInteger(to))
    return true;
  const double end = std::ldexp(1.0, static_cast<int>(bitWidth(to)) - (isSigned(to) ? 1 : 0));
  return allElements(x, [&](double number) { return number < end && number >= (isSigned(to) ? -end : 0); });
}

bool isOutsideOfBool(const Node& node, llvm::StringRef attribute) {
  Arena arena;
  const int64_t value = intOf(node, attribute, arena).value_or(0);
  return value != 0 && value != 1;
}

/// ONNX Runtime reads outside of the operand if a Pad may need more of an axis than there is, or is left.
bool padsPastAxis(const Node& pad, llvm::ArrayRef<const Tensor*> operands, const Tensor& y) {
  Arena arena;
  const llvm::StringRef mode = stringOf(pad, "mode", arena);
  const auto onEveryAxis = [&](auto test) {
    return std::ranges::equal(operands[0]->shape(), y.shape(), test);
  };
  if (mode != "reflect" && mode != "wrap")
    return false;
  const bool crops =
      anyBelow(pad, "pads", 0) ||
      (operands.size() > 1 && !allElements(operands[1], [](double size) { return size >= 0; }));
  return crops || !onEveryAxis([&](int64_t from, int64_t to) {
           return mode == "wrap" ? to <= 2 * from : to < 2 * from;
         });
}

bool areNonFiniteNumbersDefined(llvm::StringRef op, llvm::ArrayRef<const Tensor*> operands,
                                const Tensor* result) {
  if (op == "Softmax")
    return allOperands(operands,
                       [](double number) { return number < std::numeric_limits<double>::infinity(); });
  // Of a window full of -inf, some kernels make the lowest finite number.
  if (op == "MaxPool" &&
      !allElements(result, [](double number) { return number > std::numeric_limits<float>::lowest(); }))
    return false;
  if (isAmong(op, infinityOps))
    return allOperands(operands, [](double number) { return !std::isnan(number); });
  return isAmong(op, ieeeOps) || allOperands(operands, [](double number) { return std::isfinite(number); });
}

/// ONNX Runtime leaves dilations out of the padding that it works out.
bool dilatesWithAutoPad(const Node& node) {
  Arena arena;
  return isAmong(node.op().str(), slidingOps) && anyAbove(node, "dilations", 1) &&
         stringOf(node, "auto_pad", arena).starts_with("SAME");
}

/// Its kernels disagree on a sum or a maximum of nothing, and some leave the result unwritten.
bool reducesNothing(const Node& node, llvm::ArrayRef<const Tensor*> operands) {
  const llvm::StringRef op = node.op().str();
  if (isAmong(op, "MatMul* Gemm") && operands[0] && operands[0]->rank() > 0) {
    Arena arena;
    const llvm::ArrayRef<int64_t> shape = operands[0]->shape();
    return (intOf(node, "transA", arena).value_or(0) ? shape.front() : shape.back()) == 0;
  }
  const auto isEmpty = [](const Tensor* operand) { return operand && operand->elementCount() == 0; };
  const auto data = op.starts_with("Reduce") ? operands.take_front() : operands;
  return (isAmong(op, "Reduce* Arg* Einsum Global* RNN GRU LSTM") || isAmong(op, slidingOps) ||
          op.ends_with("Normalization")) &&
         llvm::any_of(data, isEmpty);
}

/// ONNX Runtime takes the variance as E[x²] - E[x]², of which large elements may leave no digit.
bool normalizesLargeNumbers(llvm::StringRef op, llvm::ArrayRef<const Tensor*> operands) {
  const size_t summands = op.ends_with("SkipLayerNormalization") ? 2 : op == "LayerNormalization" ? 1 : 0;
  return !allOperands(operands.take_front(summands), [](double number) { return std::abs(number) < 256; });
}

/// Nor may a row whose elements lie close together, if next to nothing is added to it. An epsilon of 0 still
/// counts, since a rule has to guard against that.
bool normalizesWithoutEpsilon(const Node& node) {
  if (!node.op().str().ends_with("SkipLayerNormalization"))
    return false;
  Arena arena;
  const double epsilon =
      readArgumentAs<double>(node, Name("epsilon"), ArgumentKind::Float, arena).value_or(0);
  return epsilon > 0 && epsilon < 1e-9;
}

/// ONNX Runtime runs these, although ONNX forbids them.
bool misusesAxes(const Node& node, llvm::ArrayRef<const Tensor*> operands) {
  Arena arena;
  const llvm::StringRef op = node.op().str();
  if (op == "Range")
    return llvm::any_of(operands, [](const Tensor* operand) { return operand && operand->rank() > 0; });
  if (operands.empty() || !operands[0])
    return false;
  const Tensor& x = *operands[0];
  if (op.starts_with("Arg"))
    return x.rank() == 0;
  if (!isAmong(op, "Squeeze Reduce*"))
    return false;
  const llvm::ArrayRef<int64_t> axes = intsOf(node, "axes", arena).value_or(List<int64_t>()).array();
  return (op == "Squeeze" || x.rank() == 0) && !kernels::resolveAxes(axes, x.rank());
}

bool areIntegersDefined(llvm::StringRef op, llvm::ArrayRef<const Tensor*> operands) {
  if (!operands[0] || !isInteger(operands[0]->dtype()))
    return true;
  // ONNX Runtime computes some integer ops in floats, which lose the low bits of large numbers.
  if (isAmong(op, "Pow Reduce* Mod") &&
      !allOperands(operands, [](double number) { return std::abs(number) <= 1024; }))
    return false;
  // Some of its kernels compare the halves of an i64 as if both were signed.
  if (isAmong(op, "Min Max Clip Relu"))
    return allOperands(operands, [](double number) { return std::abs(number) < 0x1p31; });
  if (op == "Pow")
    return allElements(operands[1],
                       [](double power) { return power >= 0 && power <= 3 && power == std::floor(power); });
  return !isAmong(op, "Div Mod") || allElements(operands[1], [](double divisor) { return divisor != 0; });
}

/// Whether it ends soon, and each turn gets what the body declares.
bool isTameLoop(const Node& node) {
  constexpr int64_t maxTurns = 16;
  const Tensor* count = node.operand(0) ? node.operand(0)->constant : nullptr;
  if (!count || count->elementCount() != 1 || kernels::intAt(*count, 0) > maxTurns)
    return false;

  const Graph& body = *node.attribute(Name("body"))->as<Graph*>();
  DimTable& dims = body.model().dims();
  for (const auto [position, input] : llvm::enumerate(body.inputs())) {
    // The first two are the count and the condition. The body gives all but the count back.
    if (position < 2 && !(input->type.hasRank && input->type.shape.empty()))
      return false;
    for (const Value* given :
         {node.operand(position), position > 0 ? body.outputs().operand(position - 1) : nullptr})
      if (given && provablyDiffer(given->type, input->type, dims))
        return false;
  }
  return true;
}

class OnnxGuide final : public OpGuide {
public:
  void propose(Sketch& sketch) const override {
    if (!guides::proposeFrom(movementProposals(), sketch))
      guides::proposeFrom(arithmeticProposals(), sketch);
  }

  bool hasOwnRuntime() const override { return true; }

  std::vector<llvm::StringRef> commonOps() const override { return guides::namesIn(usualOps); }

  /// Those at which the common ops changed, as far as ONNX Runtime has kernels for them.
  std::vector<int64_t> opsets() const override { return {9, 10, 11, 12, 13, 14, 17, 18, 19, 20, 22, 23, 24}; }

  llvm::StringRef zeroSignReader() const override { return "Reciprocal"; }

  bool definesZeroSign(Name op) const override {
    return accuracyOf(op) != Accuracy::Approximate && !isAmong(op.str(), zeroSignBlindOps);
  }

  llvm::StringRef functionDomain() const override { return "local"; }

  llvm::Error check(const Node& node) const override {
    const llvm::StringRef op = node.op().str();
    if (isAmong(op, slidingOps))
      return checkWindow(node);
    if (isAmong(op, "RNN GRU LSTM") && !node.attribute(Name("layout")))
      return checkRecurrent(node);
    if (op == "Reshape" && changesElementCount(node))
      return failure("Reshape cannot change the number of elements");
    const bool isBeforeOpset11 = node.graph()->opsets().versionOf(Name()) < 11;
    if (isBeforeOpset11 && anyBelow(node, "axes", 0))
      return failure("the axes of {} cannot be negative before opset 11", op);
    if (Arena arena; op == "Concat" && isBeforeOpset11 && intOf(node, "axis", arena).value_or(0) < 0)
      return failure("the axis of Concat cannot be negative before opset 11");
    if (const std::optional<List<Dim>> shape = op == "NonZero" ? shapeOf(node, 0) : std::nullopt;
        shape && shape->empty())
      return failure("ONNX and ONNX Runtime give NonZero of a scalar different shapes");
    if (op == "BatchNormalization" || op == "InstanceNormalization")
      for (size_t position = 1; position < node.operands().size(); ++position)
        if (differ(extentOf(node, 0, 1), extentOf(node, position, 0)))
          return failure("the operands of {} differ in their channels", op);
    return llvm::Error::success();
  }

  bool isWorthRunning(const Node& node) const override {
    return node.op().str() != "Loop" || isTameLoop(node);
  }

  Accuracy accuracyOf(Name op) const override {
    if (opRecordOf(op).has(movesData) || isAmong(op.str(), otherExactOps))
      return Accuracy::Exact;
    return isAmong(op.str(), roundedOps) ? Accuracy::Rounded : Accuracy::Approximate;
  }

  bool isArithmetic(Name op) const override {
    return accuracyOf(op) != Accuracy::Approximate && op.str() != "Sqrt";
  }

  bool isDefined(const Node& node, llvm::ArrayRef<const Tensor*> operands,
                 const Tensor* firstResult) const override {
    const llvm::StringRef op = node.op().str();
    // ONNX Runtime joins the elements of a sequence without a look at the shapes of the empty ones.
    if (op == "SequenceConstruct")
      return llvm::none_of(operands, [](const Tensor* each) { return each && each->elementCount() == 0; });
    if (op == "Pad" && operands[0] && firstResult && padsPastAxis(node, operands, *firstResult))
      return false;
    if (misusesAxes(node, operands))
      return false;
    // It takes only 1 for true.
    if (isOutsideOfBool(node, "noop_with_empty_axes"))
      return false;
    if (operands.empty() || opRecordOf(node.op()).has(movesData))
      return true;
    // `saturate` is a truth value. Given another number, ONNX Runtime leaves the result unwritten.
    if (op.starts_with("Cast"))
      return !isOutsideOfBool(node, "saturate") && isCastDefined(operands[0], node.result()->type.dtype);
    return areNonFiniteNumbersDefined(op, operands, firstResult) && !dilatesWithAutoPad(node) &&
           !reducesNothing(node, operands) && !normalizesLargeNumbers(op, operands) &&
           !normalizesWithoutEpsilon(node) && areIntegersDefined(op, operands);
  }
};

} // namespace
} // namespace rulec::onnx_format

namespace rulec::guides {

const OpGuide& onnx() {
  static const onnx_format::OnnxGuide instance;
  return instance;
}

} // namespace rulec::guides
