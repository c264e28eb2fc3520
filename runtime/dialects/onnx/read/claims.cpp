#include "runtime/dialects/onnx/read/claims.h"

#include "runtime/dialects/onnx/read/types.h"
#include "runtime/dialects/onnx/records.h"

#include <fmt/format.h>

namespace rulec::onnx_format {
namespace {

void renameInputSizes(const Graph& graph, llvm::function_ref<Dim(llvm::StringRef name)> sizeCalled) {
  DimTable& dims = graph.model().dims();
  for (Value* input : graph.inputs()) {
    llvm::SmallVector<Dim, 8> shape(input->type.shape.array());
    for (Dim& size : shape)
      if (const std::optional<llvm::StringRef> name = dims.symbolName(size))
        size = sizeCalled(*name);
    input->type.shape = dims.shape(shape);
  }
}

void believe(Value& value, llvm::StringRef valueInfo) {
  const Node& producer = *value.producer();
  if (!producer.isOp() || value.constant)
    return;
  Model& model = producer.graph()->model();
  const bool isBeyondInference =
      (!producer.schema || producer.schema->isDeclared) && producer.graph() == &model.mainGraph();
  const Type declared =
      readDeclaredType(valueInfo, isBeyondInference ? Trust::Sizes : Trust::DTypeAndRank, model.dims());
  value.type = combine(value.type, declared, model.dims());
}

void believeInputRanks(const Graph& subgraph) {
  DimTable& dims = subgraph.model().dims();
  for (Value* input : subgraph.inputs())
    input->type =
        combine(input->type,
                readDeclaredType(recordOf(*input->producer()).declaration, Trust::DTypeAndRank, dims), dims);
}

void believeDeclarations(const Graph& graph) {
  if (graph.parent())
    believeInputRanks(graph);
  for (const auto [output, declared] : llvm::zip(graph.outputs().operands(), recordOf(graph)->outputs))
    if (output.value()->producer()->graph() == &graph)
      believe(*output.value(), declared);
  for (const Node& node : graph.nodes()) {
    node.forEachSubgraph(believeDeclarations);
    for (Value& result : node.results())
      if (const ValueRecord* record = recordOf(result))
        believe(result, record->info);
  }
}

} // namespace

void separateNamesakes(const Graph& graph) {
  DimTable& dims = graph.model().dims();
  llvm::StringMap<size_t> totals;
  for (const Value* input : graph.inputs())
    for (const Dim size : input->type.shape)
      if (const std::optional<llvm::StringRef> name = dims.symbolName(size))
        ++totals[*name];
  llvm::StringMap<size_t> seen;
  renameInputSizes(graph, [&](llvm::StringRef name) {
    return totals[name] == 1 ? dims.symbol(name)
                             : dims.namesake(fmt::format("{}#{}", name.str(), ++seen[name]));
  });
}

void trustClaims(Model& model) {
  renameInputSizes(model.mainGraph(), [&](llvm::StringRef name) { return model.dims().symbol(name); });
  if (recordOf(model))
    believeDeclarations(model.mainGraph());
}

} // namespace rulec::onnx_format
