#include "runtime/dialects/onnx/opset/convert.h"

#include "runtime/dialects/onnx/checker.h"
#include "runtime/dialects/onnx/dialect/catalog.h"
#include "runtime/dialects/onnx/opset/changes.h"
#include "runtime/dialects/onnx/records.h"
#include "runtime/dialects/onnx/versions.h"
#include "runtime/ir/inference.h"
#include "runtime/support/error.h"

namespace rulec::onnx_format {
namespace {

std::string placeOf(const Node& node) {
  const llvm::StringRef name = node.name.empty() && !node.results().empty() ? node.result()->name : node.name;
  return name.empty() ? fmt::format("a {}", node.op()) : fmt::format("the {} {:?}", node.op(), name);
}

llvm::Error convertGraph(Graph& graph, int64_t to) {
  auto& imports = graph.opsets().imports;
  const auto import = llvm::find_if(imports, [](const Opsets::Import& each) { return !each.domain; });
  if (import == imports.end() || import->version == to)
    return llvm::Error::success();
  const int64_t from = std::exchange(import->version, to);
  graph.model().forgetSchemas();
  graph.model().isModified = true;

  std::vector<Node*> nodes;
  walk(graph, [&](Node& node) {
    // An op that neither opset has is one that only a runtime knows.
    const OpSchema* standard = node.schema && node.schema->isDeclared ? nullptr : node.schema;
    if (node.isOp() && standard != standardSchemaAt(node.op(), graph.opsets()))
      nodes.push_back(&node);
  });
  for (Node* node : nodes) {
    const std::string place = placeOf(*node);
    Conversion conversion(*node, from, to);
    applyChanges(conversion);
    if (llvm::Error error = conversion.finish())
      return failure("{}: {}", place, llvm::toString(std::move(error)));
  }
  return llvm::Error::success();
}

llvm::Error convertGraphs(Model& model, int64_t opset) {
  inferTypes(model);
  const bool wasValid = !llvm::errorToBool(checkModel(model));
  for (Graph* graph : model.graphs())
    if (llvm::Error error = convertGraph(*graph, opset))
      return error;
  if (ModelRecord* record = recordOf(model); record && record->irVersion >= irVersionWithPlainInitializers)
    record->irVersion = std::max(record->irVersion, irVersionFor({{{Name(), opset}}}));
  // Only the checker knows the types inside functions and sequences.
  return wasValid ? checkModel(model) : llvm::Error::success();
}

} // namespace

llvm::Error convertOpset(Model& model, int64_t opset) {
  if (llvm::all_of(model.graphs(), [&](const Graph* graph) {
        return graph->opsets().versionOf(Name()).value_or(opset) == opset;
      }))
    return llvm::Error::success();
  if (llvm::Error error = convertGraphs(model, opset))
    return failure("cannot convert it to opset {}: {}", opset, llvm::toString(std::move(error)));
  return llvm::Error::success();
}

} // namespace rulec::onnx_format
