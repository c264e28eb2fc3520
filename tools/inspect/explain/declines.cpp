#include "tools/inspect/explain/declines.h"

#include "runtime/engine/builtins/strings.h"
#include "runtime/engine/builtins/subgraphs.h"
#include "runtime/io/printing/spelling.h"
#include "runtime/kernels/reader.h"
#include "runtime/kernels/shapes.h"
#include "tools/inspect/explain/facts.h"
#include "tools/inspect/explain/unevaluated.h"

#include <fmt/ranges.h>

namespace rulec::explain {
namespace {

using check::Instruction;
using check::Overload;
using StaticType = check::Type;

/// For the calls that have just one way to decline. Empty for the others.
llvm::StringRef soleReasonOf(const check::Primitive& primitive) {
  switch (primitive.overload) {
  case Overload::ConstantOf:
    return "this must be a constant";
  case Overload::ItemToInt:
  case Overload::IntOfItem:
    return "the element is not a whole number that fits an int";
  case Overload::ItemToFloat:
    return "the element does not convert to a float";
  case Overload::TruncateFloat:
  case Overload::FloorFloat:
  case Overload::CeilFloat:
  case Overload::RoundFloat:
    return "the number is not finite, or too large for an int";
  case Overload::ParseInt:
    return "the text is not a whole number that fits an int";
  case Overload::ParseFloat:
    return "the text is not a number";
  case Overload::InlineSubgraph:
    return "the subgraph cannot be copied here: the operands do not fit its inputs, or it has an effect or "
           "draws "
           "random numbers";
  case Overload::SortedFloats:
    return "a list that holds nan has no order";
  case Overload::SortedByInts:
  case Overload::SortedByFloats:
  case Overload::SortedByStrings:
    return "the keys are not one for each element, or one is nan";
  default:
    break;
  }
  switch (primitive.instruction) {
  case Instruction::Producer:
    return "this op lies in an enclosing graph";
  case Instruction::Shape:
  case Instruction::FixedShape:
    return "the shape is not known";
  case Instruction::Rank:
    return "the rank is not known";
  case Instruction::DType:
    return "the dtype is not known";
  case Instruction::Unwrap:
    return "this is none";
  case Instruction::ToBool:
    return "a condition must be a single element that is 0 or 1";
  case Instruction::Item:
    return "the tensor does not have exactly one element";
  case Instruction::Ints:
    return "an element is not a whole number that fits an int";
  case Instruction::Floats:
    return "an element does not convert to a float";
  case Instruction::Index:
    return "the list does not hold this element";
  case Instruction::RequireFound:
    return "there is no first element";
  case Instruction::Renamed:
    return "the new name is empty, or only the format understands this attribute";
  case Instruction::FromFront:
    return "the axis is out of range";
  case Instruction::StarLength:
    return "the number of results is negative";
  case Instruction::Range:
    return "the step is zero";
  case Instruction::Split:
    return "the separator is empty";
  case Instruction::Bits:
    return "this dtype has no fixed width";
  case Instruction::Opset:
    return "the graph has no opset";
  case Instruction::Elements:
    return "the elements of this value are not known as sizes";
  case Instruction::SameElementsAs:
    return "no earlier value is known to have the same elements";
  case Instruction::HolderOf:
  case Instruction::OperandWith:
    return "no earlier value is known to have these sizes";
  case Instruction::DuplicateOf:
    return "no earlier op or constant is the same as this one";
  case Instruction::Inline:
    return "the body cannot be copied here: it is absent, its inputs or opsets do not fit, or an effect "
           "would be lost";
  case Instruction::StartSubgraph:
    return "subgraphs would nest too deep, or the other arguments do not suit the op";
  case Instruction::InliningGrowth:
    return "this is not a call of a local function that can be inlined";
  case Instruction::CallHost:
    return "the host function declines, or no program supplies it";
  case Instruction::Cast:
    return "an element does not fit this dtype, or the dtype holds no numbers";
  case Instruction::Reshape:
    return "the shape does not fit the number of elements";
  case Instruction::Transpose:
    return "this is not a permutation of the tensor's axes";
  case Instruction::Broadcast:
    return "the tensor does not broadcast to this shape";
  case Instruction::Take:
    return "an index or the axis is out of range";
  default:
    return "";
  }
}

class Decline {
public:
  Decline(const plan::Statement& call, const probe::Frame& frame, probe::Walker& walker)
      : call_(call), instruction_(call.primitive->instruction), frame_(frame), walker_(walker),
        context_(walker.context()) {}

  Finding run() {
    if (instruction_ == Instruction::Evaluate)
      return whyNotEvaluated(has(0, StaticType::List) ? operand<List<Value*>>(0).array().vec()
                                                      : std::vector{operand<Value*>(0)},
                             context_);
    if (std::optional<Finding> limit = exceededLimit(context_))
      return std::move(*limit);
    if (instruction_ == Instruction::Property)
      return {
          "the property is not set",
          {fmt::format("{} has no {}", nameOf(call_.operands[0], frame_, "the value"), operand<Name>(1))}};
    if (instruction_ == Instruction::FinishSubgraph)
      return {badSubgraph(), {}};
    if (instruction_ == Instruction::AttributeNamed)
      return {"the attribute is absent", {fmt::format("there is no '{}'", operand<Text>(1).str())}};
    if (has(0, StaticType::Attribute) && instruction_ != Instruction::Renamed)
      return {"the attribute cannot be read as this type", {}};
    if (instruction_ == Instruction::At)
      return badIndex();
    if (isAmong({Instruction::IndexAxis, Instruction::SliceAxis}))
      return badSubscript(operand<int64_t>(1));
    if (const llvm::StringRef reason = soleReasonOf(*call_.primitive); !reason.empty())
      return {reason.str(), {}};
    if (mentions(StaticType::Tensor))
      return badTensors();
    return {summarize(), {}};
  }

private:
  template <WordSized T> T operand(size_t index) { return walker_.readAs<T>(call_.operands[index], frame_); }
  bool has(size_t index, StaticType::Kind kind) const {
    return index < call_.operands.size() && call_.operands[index].type.is(kind);
  }
  bool mentions(StaticType::Kind kind) const {
    return llvm::any_of(call_.operands, [&](const plan::Operand& each) { return each.type.mentions(kind); });
  }
  bool isAmong(std::initializer_list<Instruction> instructions) const {
    return llvm::is_contained(instructions, instruction_);
  }
  bool divides() const {
    return isAmong({Instruction::Divide, Instruction::FloorDivide, Instruction::Modulo});
  }
  bool isArithmetic() const {
    return divides() ||
           isAmong({Instruction::Add, Instruction::Subtract, Instruction::Negate, Instruction::Multiply,
                    Instruction::Power, Instruction::Abs, Instruction::Sqrt, Instruction::Exp,
                    Instruction::Log, Instruction::ShiftLeft, Instruction::Sum, Instruction::Product,
                    Instruction::CumSum});
  }
  bool isZero(size_t index) {
    return (has(index, StaticType::Int) && operand<int64_t>(index) == 0) ||
           (has(index, StaticType::Float) && operand<double>(index) == 0) ||
           (has(index, StaticType::Dim) && operand<Dim>(index) == Dim::number(0));
  }

  std::string badSubgraph() {
    const Name identity = context_.model().dialect().identityOp();
    const Node& start = *operand<Node*>(0);
    for (const auto& [index, output] : llvm::enumerate(operand<List<Value*>>(1).array())) {
      if (output->isOmitted)
        return fmt::format("output {} of the subgraph is left out", index + 1);
      if (output->constant && output->constant->isLoose())
        return fmt::format("output {} of the subgraph has no dtype yet; give it one with 'cast'", index + 1);
      if (!builtins::outputFor(context_, output, start))
        return fmt::format(
            "output {} of the subgraph is captured, and {} does not take its type at this opset", index + 1,
            identity);
    }
    return "an op in the subgraph reads a value that is left out, or cannot be copied into it";
  }

  Finding badIndex() {
    if (has(0, StaticType::Tensor))
      return badSubscript(0);
    return outOfRange(has(0, StaticType::List) ? std::ssize(operand<List<Word>>(0))
                                               : builtins::stringLength(operand<Text>(0)));
  }

  Finding badSubscript(int64_t axis) {
    const llvm::ArrayRef<int64_t> shape = operand<const Tensor*>(0)->shape();
    const std::optional<int64_t> position = kernels::resolveIndex(axis, std::ssize(shape));
    if (!position)
      return {"the tensor has fewer axes than subscripts", {}};
    return instruction_ == Instruction::SliceAxis ? Finding{summarize(), {}} : outOfRange(shape[*position]);
  }

  /// The index is the last operand.
  Finding outOfRange(int64_t length) {
    const auto index = operand<int64_t>(call_.operands.size() - 1);
    return {"the index is out of range",
            {fmt::format("the index is {} and the length is {}", index, length)}};
  }

  std::vector<const Tensor*> tensors() {
    std::vector<const Tensor*> all;
    for (const auto& [index, each] : llvm::enumerate(call_.operands)) {
      if (each.type.is(StaticType::Tensor))
        all.push_back(operand<const Tensor*>(index));
      else if (each.type.isListOf(StaticType::Tensor))
        llvm::append_range(all, operand<List<const Tensor*>>(index).array());
    }
    return all;
  }

  Finding badTensors() {
    const std::vector<const Tensor*> all = tensors();
    if (all.empty())
      return {"the list is empty", {}};
    if (instruction_ == Instruction::Concat)
      return {"the tensors do not agree in dtype or in their other axes, or lack this axis", {}};
    std::optional<kernels::Shape> common = kernels::Shape();
    std::vector<std::string> types;
    for (const Tensor* tensor : all) {
      if (!kernels::isNumeric(tensor->dtype()) && instruction_ != Instruction::Where)
        return {"this cannot compute with elements of that dtype",
                {"a tensor is " + graph_text::spellTensorType(*tensor)}};
      common = common ? kernels::broadcastShapes(*common, tensor->shape()) : std::nullopt;
      types.push_back(graph_text::spellTensorType(*tensor));
    }
    if (instruction_ == Instruction::Matmul)
      return {"the shapes do not fit a matrix product, or an element of it overflows", {}};
    if (!common && (isArithmetic() || check::isComparison(instruction_) ||
                    isAmong({Instruction::Minimum, Instruction::Maximum, Instruction::Where})))
      return {"the shapes do not broadcast", {fmt::format("the tensors are {}", fmt::join(types, " and "))}};
    if (divides() && all.size() == 2 && !kernels::everyElement(*all[1], [](double x) { return x != 0; }))
      return {"an element of the divisor is zero", {}};
    if (all.size() == 1 && call_.operands.size() == 2 && call_.operands[1].type.isListOf(StaticType::Int) &&
        isAmong({Instruction::Sum, Instruction::Min, Instruction::Max}) &&
        !kernels::resolveAxes(operand<List<int64_t>>(1).array(), all[0]->rank()))
      return {"an axis is out of range, or named twice", {}};
    return {isArithmetic() ? "an element overflows, or finite numbers give inf or nan" : inGeneral(), {}};
  }

  std::string summarize() {
    if (divides() && isZero(1))
      return "the divisor is zero";
    if (isAmong({Instruction::Slice, Instruction::SliceAxis}) && isZero(call_.operands.size() - 1))
      return "the step is zero";
    if (call_.operands.size() == 1 && has(0, StaticType::List) && operand<List<Word>>(0).empty())
      return "the list is empty";
    if (mentions(StaticType::Dim))
      return "this depends on a size that is not known";
    if (mentions(StaticType::ValueType) && check::isComparison(instruction_))
      return "this depends on a dtype, a rank or a size that is not known";
    if (mentions(StaticType::Item))
      return "the element is not a number that can be compared";
    if (isAmong({Instruction::Power, Instruction::ShiftLeft, Instruction::ShiftRight}) &&
        has(1, StaticType::Int) && operand<int64_t>(1) < 0)
      return instruction_ == Instruction::Power ? "a power of ints needs an exponent that is not negative"
                                                : "a shift needs a count that is not negative";
    if (isArithmetic() && call_.primitive->result.mentions(StaticType::Int))
      return "the result is too large for an int";
    if (isArithmetic() && call_.primitive->result.is(StaticType::Float))
      return "finite numbers give inf or nan";
    return inGeneral();
  }

  std::string inGeneral() const {
    const llvm::StringRef name = check::spellingOf(instruction_);
    return name.empty() ? "this has no sure answer for these values"
                        : fmt::format("'{}' has no sure answer for these arguments", name);
  }

  const plan::Statement& call_;
  Instruction instruction_;
  const probe::Frame& frame_;
  probe::Walker& walker_;
  MatchContext& context_;
};

} // namespace

Finding whyDeclined(const plan::Statement& call, const probe::Frame& frame, probe::Walker& walker) {
  return Decline(call, frame, walker).run();
}

std::optional<Finding> exceededLimit(const MatchContext& context) {
  const Limit limit = context.exceeded;
  if (!limit)
    return std::nullopt;
  const llvm::StringRef unit = limit == &Limits::list     ? "elements of a list"
                               : limit == &Limits::tensor ? "bytes of a tensor"
                                                          : "steps";
  return Finding{
      fmt::format("this takes more than {} {}; {}", context.model().limits.*limit, unit, howToRaise(limit)),
      {}};
}

} // namespace rulec::explain
