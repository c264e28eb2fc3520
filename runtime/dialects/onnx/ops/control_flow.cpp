// If, Loop, Scan and SequenceMap, and the types that pass into and out of their subgraphs.
#include "runtime/dialects/onnx/dtypes.h"
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/support/error.h"

namespace rulec::onnx_format {
namespace {

using Types = llvm::MutableArrayRef<Type>;

const Graph& subgraph(const Node& node, llvm::StringRef name) {
  return *node.attribute(Name(name))->as<Graph*>();
}

Type operandType(const Node& node, size_t position) {
  return node.operand(position) ? node.operand(position)->type : Type();
}

Type withoutShape(const Type& type) { return {type.dtype, false, false, 0, type.opaque, {}, {}}; }

/// What holds for a value that has one type or the other. ONNX demands that their dtypes agree.
Type eitherType(const Type& a, const Type& b, DimTable& dims) {
  const Type unranked = withoutShape(a.dtype == DType::Unknown ? b : a);
  if (a.opaque && b.opaque && a.opaque != b.opaque)
    return {};
  if (!a.hasRank || !b.hasRank || a.shape.size() != b.shape.size())
    return unranked;
  Dims shape;
  for (const auto [left, right] : llvm::zip_equal(a.shape.array(), b.shape.array()))
    shape.push_back(left == right ? left : Dim());
  return Type::ranked(unranked.dtype, shape, dims);
}

llvm::Error expectOutputs(const Graph& graph, size_t count) {
  const size_t actual = graph.outputs().operands().size();
  if (actual != count)
    return failure("a subgraph has {} outputs where {} are needed", actual, count);
  return llvm::Error::success();
}

llvm::Error expectInputs(const Graph& graph, size_t count) {
  if (graph.inputs().size() != count)
    return failure("a subgraph has {} inputs where {} are needed", graph.inputs().size(), count);
  return llvm::Error::success();
}

/// Old files list the initializers of a subgraph after its inputs.
llvm::Error expectInputsBeforeDefaults(const Graph& graph, size_t count) {
  const auto hasDefault = [](const Value* input) { return input->producer()->inputDefault() != nullptr; };
  if (graph.inputs().size() > count && llvm::all_of(llvm::drop_begin(graph.inputs(), count), hasDefault))
    return llvm::Error::success();
  return expectInputs(graph, count);
}

llvm::Error expectResultsFor(const Site& site, size_t carried) {
  if (site.types.size() < carried)
    return failure("it carries {} values, but has only {} results", carried, site.types.size());
  return llvm::Error::success();
}

llvm::Error expectOneDType(const Type& a, const Type& b, size_t result) {
  if (a.dtype != b.dtype && a.dtype != DType::Unknown && b.dtype != DType::Unknown)
    return failure("result {} would be either {} or {}", result + 1, spelling(a.dtype), spelling(b.dtype));
  return llvm::Error::success();
}

// If

llvm::Error checkIf(Site& site) {
  const Graph& ifTrue = subgraph(site.node, "then_branch");
  const Graph& ifFalse = subgraph(site.node, "else_branch");
  for (const Graph* branch : {&ifTrue, &ifFalse})
    if (llvm::Error error = expectOutputs(*branch, site.types.size()))
      return error;
  for (const Graph* branch : {&ifTrue, &ifFalse})
    if (llvm::Error error = expectInputsBeforeDefaults(*branch, 0))
      return error;
  for (size_t i = 0; i < site.types.size(); ++i)
    if (llvm::Error error =
            expectOneDType(operandType(ifTrue.outputs(), i), operandType(ifFalse.outputs(), i), i))
      return error;
  return llvm::Error::success();
}

bool inferIf(Site& site) {
  const Node& ifTrue = subgraph(site.node, "then_branch").outputs();
  const Node& ifFalse = subgraph(site.node, "else_branch").outputs();
  for (auto [position, type] : llvm::enumerate(site.types))
    type = eitherType(operandType(ifTrue, position), operandType(ifFalse, position), site.dims);
  return true;
}

// Loop

/// A Loop's operands, and its body's inputs, start with a count and a condition.
constexpr size_t loopControls = 2;

llvm::Error checkLoop(Site& site) {
  const Graph& body = subgraph(site.node, "body");
  if (llvm::Error error = expectOutputs(body, 1 + site.types.size()))
    return error;
  const DType condition = operandType(body.outputs(), 0).dtype;
  if (condition != DType::Bool && condition != DType::Unknown)
    return failure("the first output of the body is the condition, so it must be bool, not {}",
                   spelling(condition));
  const size_t carried = std::max(loopControls, site.node.operands().size()) - loopControls;
  for (size_t i = 0; i < carried; ++i)
    if (llvm::Error error =
            expectOneDType(operandType(site.node, loopControls + i), operandType(body.outputs(), 1 + i), i))
      return error;
  if (llvm::Error error = expectInputs(body, loopControls + carried))
    return error;
  return expectResultsFor(site, carried);
}

bool inferLoop(Site& site) {
  const Graph& body = subgraph(site.node, "body");
  for (auto [position, type] : llvm::enumerate(site.types)) {
    const Type yielded = operandType(body.outputs(), 1 + position);
    // The loop may not run at all. Then what is carried stays as it was, and runtimes make up the sizes of
    // what is gathered.
    if (loopControls + position < site.node.operands().size())
      type = eitherType(operandType(site.node, loopControls + position), yielded, site.dims);
    else if (yielded.hasRank)
      type = Type::ranked(yielded.dtype, Dims(1 + yielded.shape.size()), site.dims);
    else
      type = withoutShape(yielded);
  }
  return true;
}

void inferLoopInputs(const Node& loop, const Graph& body, Types types) {
  for (auto [position, type] : llvm::enumerate(types)) {
    // A carried value may change its shape from one iteration to the next.
    if (position >= loopControls) {
      type = withoutShape(operandType(loop, position));
      continue;
    }
    type = Type::unranked(position == 0 ? DType::I64 : DType::Bool);
    // Runtimes pass the count as a vector to a body that declares one.
    if (position == 0 && !body.inputs().front()->type.hasRank)
      type = Type::ranked(DType::I64, {}, body.model().dims());
    // They go by the declared rank of the condition too, so a body that is yet to be built needs one.
    if (position == 1 && body.outputs().operands().empty()) {
      const bool isVector = operandType(loop, 1).shape.size() == 1;
      type = Type::ranked(DType::Bool, Dims(isVector ? 1 : 0, Dim::number(1)), body.model().dims());
    }
  }
}

// Scan

constexpr ParameterNotes scanParameters = {
    note("directions scan_input_axes scan_input_directions scan_output_axes scan_output_directions",
         Kind::Ints),
    note("sequence_lens", Kind::Tensor),
};

/// The number of a Scan's operands that are state. Nothing in opset 8, where all have a batch axis too.
std::optional<size_t> stateCount(const Node& scan, Arena& arena) {
  const std::optional<int64_t> scanned = intOf(scan, "num_scan_inputs", arena);
  if (scan.schema->sinceOpset < 9 || !scanned || *scanned < 1 || *scanned > std::ssize(scan.operands()))
    return std::nullopt;
  return scan.operands().size() - *scanned;
}

std::optional<size_t> scanAxis(const Node& scan, llvm::StringRef list, size_t index, size_t rank,
                               Arena& arena) {
  if (!gives(scan, list))
    return axisIndex(0, rank);
  const std::optional<List<int64_t>> axes = intsOf(scan, list, arena);
  return axes && index < axes->size() ? axisIndex((*axes)[index], rank) : std::nullopt;
}

llvm::Error checkScan(Site& site) {
  const Graph& body = subgraph(site.node, "body");
  if (llvm::Error error = expectOutputs(body, site.types.size()))
    return error;
  // In opset 8 the first operand holds the lengths, which the body does not get.
  const size_t first = site.node.schema->sinceOpset < 9 ? 1 : 0;
  const size_t fed = std::max(first, site.node.operands().size()) - first;
  if (llvm::Error error = expectInputsBeforeDefaults(body, fed))
    return error;
  Arena arena;
  const std::optional<int64_t> scanned = intOf(site.node, "num_scan_inputs", arena);
  if (!scanned)
    return llvm::Error::success();
  if (*scanned < 1 || std::cmp_greater(*scanned, fed))
    return failure("'num_scan_inputs' must be from 1 to {}, not {}", fed, *scanned);
  const size_t states = fed - *scanned;
  for (size_t i = 0; i < states; ++i)
    if (llvm::Error error =
            expectOneDType(operandType(site.node, first + i), operandType(body.outputs(), i), i))
      return error;
  return expectResultsFor(site, states);
}

bool inferScan(Site& site) {
  const Graph& body = subgraph(site.node, "body");
  Arena arena;
  const std::optional<size_t> states = stateCount(site.node, arena);
  for (auto [position, type] : llvm::enumerate(site.types)) {
    const Type yielded = operandType(body.outputs(), position);
    type = withoutShape(yielded);
    if (!states || !yielded.hasRank)
      continue;
    if (position < *states) {
      type = eitherType(operandType(site.node, position), yielded, site.dims);
      continue;
    }
    Dims shape(yielded.shape.array());
    if (const auto axis =
            scanAxis(site.node, "scan_output_axes", position - *states, shape.size() + 1, arena)) {
      shape.insert(shape.begin() + *axis, Dim());
      type = Type::ranked(type.dtype, shape, site.dims);
    }
  }
  return true;
}

void inferScanInputs(const Node& scan, const Graph& body, Types types) {
  Arena arena;
  const std::optional<size_t> states = stateCount(scan, arena);
  if (!states)
    return;
  for (auto [position, type] : llvm::enumerate(types)) {
    type = operandType(scan, position);
    // A state keeps its shape from one iteration to the next, but not its elements.
    type.hasElements = false;
    type.elements = {};
    if (position < *states || !type.hasRank)
      continue;
    Dims shape(type.shape.array());
    const std::optional<size_t> axis =
        scanAxis(scan, "scan_input_axes", position - *states, shape.size(), arena);
    if (axis)
      shape.erase(shape.begin() + *axis);
    type = axis ? Type::ranked(type.dtype, shape, body.model().dims()) : withoutShape(type);
  }
}

// SequenceMap

llvm::Error checkSequenceMap(Site& site) {
  const Graph& body = subgraph(site.node, "body");
  if (llvm::Error error = expectOutputs(body, site.types.size()))
    return error;
  if (llvm::Error error = expectInputsBeforeDefaults(body, site.node.operands().size()))
    return error;
  // Runtimes expand the op by the types that its body declares. A new body can declare only what is known.
  if (body.owner())
    return llvm::Error::success();
  for (const auto [position, input] : llvm::enumerate(body.inputs()))
    if (input->type.dtype == DType::Unknown)
      return failure("the dtype of input {} of the body is not known, so it must be stated", position + 1);
  for (const Use& output : body.outputs().operands())
    if (output.value()->type.dtype == DType::Unknown)
      return failure("the dtype of output {} of the body is not known, so it must be stated",
                     output.position() + 1);
  return llvm::Error::success();
}

/// The body gets one element of each sequence, and the whole of each tensor.
void inferSequenceMapInputs(const Node& map, const Graph& /*body*/, Types types) {
  for (auto [position, type] : llvm::enumerate(types)) {
    type = operandType(map, position);
    if (type.dtype != DType::Opaque)
      continue;
    llvm::StringRef element = type.opaque.str();
    const DType dtype = element.consume_front("seq(") && element.consume_back(")")
                            ? dtypeOfTypeString(element)
                            : DType::Opaque;
    type = dtype == DType::Opaque ? Type() : Type::unranked(dtype);
  }
}

} // namespace

llvm::ArrayRef<OpRecord> controlFlowOps() {
  static constexpr OpRecord records[] = {
      {.ops = "If", .traits = movesData, .check = checkIf, .infer = inferIf},
      {.ops = "Loop", .check = checkLoop, .infer = inferLoop, .inferBodyInputs = inferLoopInputs},
      {.ops = "Scan",
       .parameters = scanParameters,
       .check = checkScan,
       .infer = inferScan,
       .inferBodyInputs = inferScanInputs},
      {.ops = "SequenceMap",
       .traits = movesData,
       .check = checkSequenceMap,
       .inferBodyInputs = inferSequenceMapInputs},
  };
  return records;
}

} // namespace rulec::onnx_format
