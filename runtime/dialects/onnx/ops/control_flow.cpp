#include "runtime/dialects/onnx/dialect/control_flow.h"

#include "runtime/ir/model.h"
#include "runtime/ir/node_facts.h"
#include "runtime/support/error.h"

namespace rulec::onnx_format {
namespace {

using Types = llvm::MutableArrayRef<Type>;

/// A Loop's operands, and its body's inputs, start with a count and a condition.
constexpr size_t loopControls = 2;

const Graph& subgraph(const Node& node, llvm::StringRef name) {
  return *node.attribute(Name(name))->as<Graph*>();
}

Type operandType(const Node& node, size_t position) {
  return node.operand(position) ? node.operand(position)->type : Type();
}

Type withoutShape(const Type& type) { return {type.dtype, false, false, 0, type.opaque, {}, {}}; }

/// What holds for a value that has one type or the other. ONNX demands that their dtypes agree.
Type either(const Type& a, const Type& b, DimTable& dims) {
  const Type unranked = withoutShape(a.dtype == DType::Unknown ? b : a);
  if (a.opaque && b.opaque && a.opaque != b.opaque)
    return {};
  if (!a.hasRank || !b.hasRank || a.shape.size() != b.shape.size())
    return unranked;
  llvm::SmallVector<Dim> shape;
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
  }
}

void inferScanInputs(const Node& scan, Types types) {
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
    llvm::SmallVector<Dim> shape(type.shape.array());
    const std::optional<size_t> axis =
        scanAxis(scan, "scan_input_axes", position - *states, shape.size(), arena);
    if (axis)
      shape.erase(shape.begin() + *axis);
    type = axis ? Type::ranked(type.dtype, shape, scan.graph()->model().dims()) : withoutShape(type);
  }
}

} // namespace

llvm::Error inferIf(const Node& node, Types types) {
  const Graph& thenBranch = subgraph(node, "then_branch");
  const Graph& elseBranch = subgraph(node, "else_branch");
  for (const Graph* branch : {&thenBranch, &elseBranch})
    if (llvm::Error error = expectOutputs(*branch, types.size()))
      return error;
  for (auto [position, type] : llvm::enumerate(types))
    type = either(operandType(thenBranch.outputs(), position), operandType(elseBranch.outputs(), position),
                  thenBranch.model().dims());
  return llvm::Error::success();
}

llvm::Error inferLoop(const Node& node, Types types) {
  const Graph& body = subgraph(node, "body");
  if (llvm::Error error = expectOutputs(body, 1 + types.size()))
    return error;
  DimTable& dims = body.model().dims();
  for (auto [position, type] : llvm::enumerate(types)) {
    const Type yielded = operandType(body.outputs(), 1 + position);
    // The loop may not run at all. Then what is carried stays as it was, and runtimes make up the sizes of
    // what is gathered.
    if (loopControls + position < node.operands().size())
      type = either(operandType(node, loopControls + position), yielded, dims);
    else if (yielded.hasRank)
      type = Type::ranked(yielded.dtype, llvm::SmallVector<Dim>(1 + yielded.shape.size()), dims);
    else
      type = withoutShape(yielded);
  }
  return llvm::Error::success();
}

llvm::Error inferScan(const Node& node, Types types) {
  const Graph& body = subgraph(node, "body");
  if (llvm::Error error = expectOutputs(body, types.size()))
    return error;
  Arena arena;
  const std::optional<size_t> states = stateCount(node, arena);
  for (auto [position, type] : llvm::enumerate(types)) {
    const Type yielded = operandType(body.outputs(), position);
    type = withoutShape(yielded);
    if (!states || !yielded.hasRank)
      continue;
    if (position < *states) {
      type = either(operandType(node, position), yielded, body.model().dims());
      continue;
    }
    llvm::SmallVector<Dim> shape(yielded.shape.array());
    if (const auto axis = scanAxis(node, "scan_output_axes", position - *states, shape.size() + 1, arena)) {
      shape.insert(shape.begin() + *axis, Dim());
      type = Type::ranked(type.dtype, shape, body.model().dims());
    }
  }
  return llvm::Error::success();
}

void inferBodyInputs(const Node& node, const Graph& body, Types types) {
  if (!node.schema || node.schema->isDeclared)
    return;
  if (node.op().str() == "Loop")
    inferLoopInputs(node, body, types);
  else if (node.op().str() == "Scan")
    inferScanInputs(node, types);
}

} // namespace rulec::onnx_format
