#include "runtime/dialects/onnx/write/prepare.h"

#include "runtime/dialects/onnx/dtypes.h"
#include "runtime/dialects/onnx/onnx.h"
#include "runtime/dialects/onnx/records.h"
#include "runtime/ir/inference.h"
#include "runtime/ir/naming.h"
#include "runtime/kernels/elements.h"
#include "runtime/support/error.h"
#include "runtime/support/limits.h"

namespace rulec::onnx_format {
namespace {

void passThroughIdentity(Graph& graph, Use& output) {
  Model& model = graph.model();
  const Name identity = model.dialect().identityOp();
  Node& copy = model.createOp(graph, identity, model.schemaFor(graph, identity), output.value(), {}, 1);
  copy.origin = output.value()->producer();
  copy.result()->type = output.value()->type;
  graph.append(copy);
  output.set(copy.result());
}

/// The outputs of a main graph that was read from ONNX are its interface, however odd, and stay as they are.
void giveOutputsTheirOwnValues(Graph& graph) {
  Model& model = graph.model();
  const bool isMain = &graph == &model.mainGraph();
  if (isMain && recordOf(model))
    return;
  const bool isFunction = !isMain && !graph.parent();
  llvm::DenseSet<const Value*> returned;
  for (Use& output : graph.outputs().operands()) {
    const Node& producer = *output.value()->producer();
    if (producer.graph() != &graph || (isFunction && producer.kind() == NodeKind::Input) ||
        !returned.insert(output.value()).second)
      passThroughIdentity(graph, output);
  }
}

/// Where constants are written as ops, those that the op cannot hold need another form. Before opset 9 it
/// holds only floats.
llvm::Error legalizeConstant(Node& node) {
  Graph& graph = *node.graph();
  Model& model = graph.model();
  const Tensor& tensor = *node.result()->constant;
  const OpSchema* holder = model.schemaFor(graph, Name("Constant"));
  if (holder && holder->results.front().dtypes.contains(tensor.dtype()))
    return llvm::Error::success();

  Graph* outermost = &graph;
  while (outermost->parent())
    outermost = outermost->parent();
  Node* heir = nullptr;
  if (outermost->storesConstants) {
    heir = &model.createConstant(*outermost, tensor);
    outermost->insertBefore(*outermost->nodes().begin(), *heir);
  } else if (const std::optional<Tensor> wide = kernels::storeAs(tensor, DType::F64);
             holder && wide && kernels::storeAs(*wide, tensor.dtype()) == tensor) {
    Node& source = model.createConstant(graph, *wide);
    const Name cast("Cast");
    heir = &model.createOp(graph, cast, model.schemaFor(graph, cast), source.result(),
                           Attribute{Name("to"), ArgumentKind::DType, toWord(tensor.dtype())}, 1);
    heir->result()->type = node.result()->type;
    heir->result()->name = node.result()->name;
    graph.insertBefore(node, source);
    graph.insertBefore(node, *heir);
  } else {
    return failure("the opset of the function {:?} has no way to write its new constant of {}",
                   outermost->name, spelling(tensor.dtype()));
  }
  heir->origin = node.origin;
  node.result()->moveUsesTo(*heir->result());
  graph.erase(node);
  return llvm::Error::success();
}

llvm::Error legalizeConstants(const Graph& graph) {
  if (graph.storesConstants && !graph.model().hasSubgraphs())
    return llvm::Error::success();
  std::vector<Node*> constants;
  walk(graph, [&](Node& node) {
    if (node.kind() == NodeKind::Constant && !node.graph()->storesConstants)
      constants.push_back(&node);
  });
  for (Node* constant : constants)
    if (llvm::Error error = legalizeConstant(*constant))
      return error;
  return llvm::Error::success();
}

bool isNewAndNamed(const Node& node) { return node.isOp() && !node.record && !node.name.empty(); }

/// ONNX Runtime rejects two nodes of one name in a graph. Those from the file keep theirs.
void separateNodeNames(Graph& graph) {
  llvm::DenseMap<llvm::StringRef, size_t> lastSuffixes;
  for (const Node& node : graph.nodes())
    if (node.record)
      lastSuffixes.try_emplace(node.name);
  for (Node& node : llvm::make_filter_range(graph.nodes(), isNewAndNamed)) {
    const llvm::StringRef stem = node.name;
    while (!lastSuffixes.try_emplace(node.name).second)
      node.name = graph.model().save(fmt::format("{}_{}", stem, ++lastSuffixes[stem]));
  }
}

llvm::Error checkNode(const Node& node, const ModelRecord* record) {
  if (record && record->ops.isHidden(node.op()))
    return failure("cannot write a new {} node, because the model has a function of that name", node.op());
  for (const Value& result : node.results()) {
    const DType dtype = result.type.dtype;
    if (dtype != DType::Unknown && dtype != DType::Opaque && codeOf(dtype) == 0)
      return failure("ONNX has no element type for {}", spelling(dtype));
  }
  return llvm::Error::success();
}

llvm::Error prepareGraph(Graph& graph, const ModelRecord* record, size_t depth = 0) {
  if (depth > graph.model().limits.subgraphs)
    return failure("subgraphs are nested more than {} deep, so the file could not be read; {}",
                   graph.model().limits.subgraphs, howToRaise(&Limits::subgraphs));
  giveOutputsTheirOwnValues(graph);
  bool hasNewNames = false;
  for (const Node& node : graph.nodes()) {
    hasNewNames |= isNewAndNamed(node);
    if (llvm::Error error = checkNode(node, record))
      return error;
    llvm::SmallVector<Graph*, 2> subgraphs;
    node.forEachSubgraph([&](Graph& subgraph) { subgraphs.push_back(&subgraph); });
    for (Graph* subgraph : subgraphs)
      if (llvm::Error error = prepareGraph(*subgraph, record, depth + 1))
        return error;
  }
  if (hasNewNames)
    separateNodeNames(graph);
  return llvm::Error::success();
}

/// Runtimes inline functions, and then look for the imports of their ops in the model.
void importWhatFunctionsGained(Model& model) {
  Opsets& modelOpsets = model.mainGraph().opsets();
  for (const Graph* function : model.graphs().drop_front())
    walk(*function, [&](const Node& node) {
      if (!node.record && node.schema && !modelOpsets.versionOf(node.schema->domain))
        modelOpsets.imports.push_back(
            {node.schema->domain, function->opsets().versionOf(node.schema->domain).value_or(1)});
    });
}

/// A model from another format has no declarations to copy.
llvm::Error checkInterfaceIsTyped(const Graph& graph) {
  for (const Value* input : graph.inputs())
    if (input->type.dtype == DType::Unknown)
      return failure("ONNX needs the dtype of the input {:?}", input->name);
  for (const Use& output : graph.outputs().operands())
    if (output.value()->type.dtype == DType::Unknown)
      return failure("ONNX needs the dtype of the output {:?}, which cannot be inferred",
                     output.value()->name);
  return llvm::Error::success();
}

} // namespace

llvm::Error prepareForWriting(Model& model) {
  if (&model.dialect() != &dialect())
    return failure("a model of the dialect {} cannot be written as ONNX", model.dialect().name());
  const ModelRecord* record = recordOf(model);
  for (Graph* function : model.graphs().drop_front()) {
    if (!record && !function->name.contains('.'))
      return failure("the function {:?} needs a domain, as in 'local.{}'", function->name, function->name);
    function->storesConstants = false;
  }
  if (!record)
    inferTypes(model);

  for (Graph* graph : model.graphs()) {
    // In an old file an initializer would have to be an input too, also in a subgraph that a rule has made.
    if (record && record->irVersion < irVersionWithPlainInitializers)
      walk(*graph, [](const Node& node) {
        node.forEachSubgraph([](Graph& subgraph) { subgraph.storesConstants = false; });
      });
    if (llvm::Error error = legalizeConstants(*graph))
      return error;
    if (llvm::Error error = prepareGraph(*graph, record))
      return error;
  }
  importWhatFunctionsGained(model);
  assignNames(model);
  return record ? llvm::Error::success() : checkInterfaceIsTyped(model.mainGraph());
}

} // namespace rulec::onnx_format
