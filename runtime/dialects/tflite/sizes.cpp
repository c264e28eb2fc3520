#include "runtime/dialects/tflite/sizes.h"

#include "runtime/dialects/tflite/records.h"
#include "runtime/ir/describe.h"
#include "runtime/ir/element_count.h"
#include "runtime/ir/inference.h"
#include "runtime/ir/op_body.h"
#include "runtime/ir/shapes.h"
#include "runtime/support/error.h"

#include <llvm/ADT/DenseSet.h>

namespace rulec::tflite_format {
namespace {

constexpr llvm::StringLiteral opsSizedByData =
    "WHERE UNIQUE NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 EMBEDDING_LOOKUP_SPARSE SKIP_GRAM "
    "READ_VARIABLE "
    "CALL IF WHILE STABLEHLO_CASE STABLEHLO_COMPOSITE STABLEHLO_CUSTOM_CALL STABLEHLO_WHILE";

/// Besides those that rules read as numbers.
constexpr llvm::StringLiteral operandsThatGiveSizes =
    "paddings crops output_shape segment_ids start limit delta";

bool givesSizeAtRunTime(const Use& operand) {
  const OpSchema* schema = operand.user()->schema;
  const Parameter* parameter = schema ? schema->operandAt(operand.position()) : nullptr;
  return parameter && operand.value() && !operand.value()->constant &&
         (parameter->kind == ArgumentKind::Int || parameter->kind == ArgumentKind::Ints ||
          isAmong(parameter->name, operandsThatGiveSizes));
}

/// Other custom ops size their results by what the file states, if they are like those of TFLite Micro.
bool isSizedByData(const Node& node) {
  const llvm::StringRef op = node.op().str();
  return isAmong(node.op(), opsSizedByData) || op.starts_with("pinned.") || op.starts_with("custom.Flex") ||
         llvm::any_of(node.operands(), givesSizeAtRunTime);
}

bool isDynamic(const Value* value) {
  return value && !llvm::all_of(value->type.shape.array(), std::mem_fn(&Dim::isNumber));
}

/// Keeps the rank.
void forgetSizes(Value& value, DimTable& dims) {
  Dims sizes;
  for (const Dim size : value.type.shape)
    sizes.push_back(size.isNumber() ? dims.anonymousSymbol() : size);
  value.type.shape = dims.shape(sizes);
  value.type.hasElements = false;
}

void weighResults(Node& node, DimTable& dims) {
  const bool varies = isSizedByData(node);
  const bool hasDynamicOperand =
      llvm::any_of(node.operands(), [](const Use& operand) { return isDynamic(operand.value()); });
  for (Value& result : node.results()) {
    // Some tools write no signature, and list the sizes of one run in its place.
    if (varies || (hasDynamicOperand && recordOf(result) && !isDynamic(&result)))
      forgetSizes(result, dims);
    result.type.presumedAxes = Type::allAxes;
  }
  llvm::consumeError(inferNode(node));
}

/// By index.
llvm::DenseSet<int64_t> graphsThatOpsCall(const Model& model) {
  llvm::DenseSet<int64_t> called;
  for (const Graph* graph : model.graphs()) {
    for (const Node& node : graph->nodes()) {
      for (const Attribute& attribute : node.attributes()) {
        if (!attribute.name.str().contains("subgraph"))
          continue;
        // An index is an i32, which keeps it clear of the keys that the set reserves.
        if (attribute.kind == ArgumentKind::Int)
          called.insert(static_cast<int32_t>(attribute.as<int64_t>()));
        else if (attribute.kind == ArgumentKind::Ints)
          for (const int64_t index : attribute.as<List<int64_t>>())
            called.insert(static_cast<int32_t>(index));
      }
    }
  }
  return called;
}

/// Whether a size that the model stated has become another, or dynamic.
bool giveSizes(Value& input, llvm::ArrayRef<int64_t> sizes, DimTable& dims) {
  bool contradicts = false;
  Dims shape;
  for (const auto [axis, size] : llvm::enumerate(sizes)) {
    const Dim old = axis < input.type.shape.size() ? input.type.shape[axis] : Dim();
    shape.push_back(size >= 0 ? Dim::number(size) : old.isExpression() ? old : dims.anonymousSymbol());
    contradicts |= old.isNumber() && old != shape.back();
  }
  input.type = Type::ranked(input.type.dtype, shape, dims);
  return contradicts;
}

llvm::Error checkReshape(const Node& node, DimTable& dims) {
  const Value* source = node.operand(0);
  if (!source || !source->type.hasRank || isDynamic(source))
    return llvm::Error::success();
  if (changesElementCount(node))
    return failure("the model cannot run at these sizes, since {} would make {} of {}", describe(node),
                   toString(node.result()->type, dims), toString(source->type, dims));
  const Value* target = node.operand(1);
  if (Type type; (!target || target->constant) && !inferByBody(node, type))
    return failure("the model cannot run at these sizes, since no size for the -1 of {} fits {}",
                   describe(node), toString(source->type, dims));
  return llvm::Error::success();
}

/// Infers anew all that follows from the `resized` inputs.
llvm::Error followSizes(const Graph& graph, llvm::DenseSet<const Value*>& resized) {
  DimTable& dims = graph.model().dims();
  for (Node& node : graph.nodes()) {
    const bool isAffected =
        llvm::any_of(node.operands(), [&](const Use& operand) { return resized.contains(operand.value()); });
    if (isAffected) {
      for (Value& result : node.results()) {
        forgetSizes(result, dims);
        resized.insert(&result);
      }
    }
    llvm::consumeError(inferNode(node));
    if (isAffected && node.op().str() == "RESHAPE" && node.results().size() == 1)
      if (llvm::Error error = checkReshape(node, dims))
        return error;
  }
  return llvm::Error::success();
}

} // namespace

std::vector<Signature> listSignatures(const Model& model) {
  std::vector<Signature> signatures;
  if (const FileRecord* file = recordOf(model)) {
    for (const Table* signature : file->root->tables("signature_defs"))
      signatures.push_back(
          {signature->bytes("signature_key"), static_cast<size_t>(signature->integer("subgraph_index"))});
    llvm::stable_sort(signatures, [](const Signature& a, const Signature& b) { return a.graph < b.graph; });
  } else {
    const llvm::DenseSet<int64_t> called = graphsThatOpsCall(model);
    for (const auto [index, graph] : llvm::enumerate(model.graphs()))
      if (!called.contains(static_cast<int64_t>(index)))
        signatures.push_back({graph->name, index});
  }
  if (signatures.empty() || signatures.front().graph != 0)
    signatures.emplace(signatures.begin());
  return signatures;
}

llvm::SetVector<const Graph*> entryGraphs(const Model& model) {
  llvm::SetVector<const Graph*> entries;
  for (const Signature& signature : listSignatures(model))
    entries.insert(model.graphs()[signature.graph]);
  return entries;
}

std::vector<Value*> resizableInputs(const Model& model) {
  std::vector<Value*> inputs;
  for (const Graph* graph : entryGraphs(model))
    llvm::copy_if(graph->inputs(), std::back_inserter(inputs), isListedInput);
  return inputs;
}

void weighStatedSizes(Model& model) {
  for (Value* input : resizableInputs(model))
    for (const auto [axis, size] : llvm::enumerate(input->type.shape.array()))
      if (size.isNumber())
        input->type.presumedAxes |= Type::bitOfAxis(axis);
  for (const Graph* graph : model.graphs()) {
    // The others get what a loop or a branch passes them.
    for (Value* input : graph->inputs())
      if (isListedInput(input) && input->type.presumedAxes == 0)
        forgetSizes(*input, model.dims());
    for (Node& node : graph->nodes())
      if (node.isOp())
        weighResults(node, model.dims());
  }
}

llvm::Error resizeInputs(Model& model, llvm::ArrayRef<Resizing> resizings) {
  llvm::DenseSet<const Value*> resized;
  llvm::DenseSet<const Graph*> changedGraphs;
  for (const auto& [input, sizes] : resizings) {
    const List<Dim> old = input->type.shape;
    if (giveSizes(*input, sizes, model.dims()))
      resized.insert(input);
    if (old.array() != input->type.shape.array())
      changedGraphs.insert(input->producer()->graph());
  }
  for (const auto [index, graph] : llvm::enumerate(model.graphs())) {
    if (!changedGraphs.contains(graph))
      continue;
    if (llvm::Error error = followSizes(*graph, resized))
      return error;
    if (FileRecord* file = recordOf(model))
      file->graphs[index].isResized = true;
    model.isModified = true;
  }
  return llvm::Error::success();
}

} // namespace rulec::tflite_format
