#include "runtime/job/translation/translation.h"

#include "runtime/engine/bodies/translate.h"
#include "runtime/ir/inference.h"
#include "runtime/ir/naming.h"
#include "runtime/job/translation/loop_ranks.h"
#include "runtime/support/error.h"

#include <llvm/ADT/DenseSet.h>

#include <algorithm>

namespace rulec::translation {
namespace {

struct Record final : FormatRecord {
  std::vector<double> steps;
  std::unique_ptr<Model> source;
};

Record* recordOf(const Model& model) { return dynamic_cast<Record*>(model.record.get()); }

/// The largest, if it has several; 0 if it has none. Each dialect that quantizes values calls it so.
double scaleOf(const Value& value) {
  const Parameter* property = findProperty(value.producer()->graph()->model().dialect(), Name("scale"));
  const std::optional<Word> word = property ? readProperty(value, property->name) : std::nullopt;
  double largest = 0;
  if (word && property->kind == ArgumentKind::Float)
    largest = std::max(largest, fromWord<double>(*word));
  else if (word && property->kind == ArgumentKind::Floats)
    for (const double scale : fromWord<List<double>>(*word))
      largest = std::max(largest, scale);
  return largest;
}

double stepOf(const Value& output) {
  if (!isFloat(output.type.dtype))
    return scaleOf(output) > 0 ? 1 : 0;
  const Node& producer = *output.producer();
  const Value* operand = producer.operands().size() == 1 ? producer.operand(0) : nullptr;
  const bool isDequantized = operand && isInteger(operand->type.dtype);
  return scaleOf(isDequantized ? *operand : output);
}

/// ONNX wants the rank of each input, and where a file states none, its own runtime starts with a scalar. An
/// open size gets a name, so that the outputs can tell which they follow.
Type typeToDeclare(const Value& input, size_t position, DimTable& dims) {
  if (input.type.dtype == DType::Opaque || (!input.type.hasRank && !input.record))
    return input.type;
  llvm::SmallVector<Dim> shape;
  for (const auto [axis, dim] : llvm::enumerate(input.type.shape.array()))
    shape.push_back(dims.isAnonymous(dim) ? dims.symbol(fmt::format("input{}_dim{}", position, axis)) : dim);
  return Type::ranked(input.type.dtype, shape, dims);
}

llvm::Expected<std::unique_ptr<Model>> expandOps(const Graph& graph) {
  std::vector<Type> stated;
  for (const auto [position, input] : llvm::enumerate(graph.inputs()))
    stated.push_back(std::exchange(input->type, typeToDeclare(*input, position, graph.model().dims())));
  llvm::Expected<std::unique_ptr<Model>> model = bodies::translate(graph);
  for (const auto [input, type] : llvm::zip_equal(graph.inputs(), stated))
    input->type = type;
  return model;
}

/// In other formats an input or an output may have no name, or that of another.
void nameInterface(Graph& graph) {
  Model& model = graph.model();
  for (const auto [position, input] : llvm::enumerate(graph.inputs()))
    if (input->name.empty())
      input->name = model.save(fmt::format("input_{}", position));
  llvm::DenseSet<const Value*> returned;
  for (Use& output : graph.outputs().operands()) {
    if (!returned.insert(output.value()).second) {
      const Name identity = model.dialect().identityOp();
      Node& copy = model.createOp(graph, identity, model.schemaFor(graph, identity), output.value(), {}, 1);
      graph.append(copy);
      output.set(copy.result());
    }
    if (output.value()->name.empty())
      output.value()->name = model.save(fmt::format("output_{}", output.position()));
  }
}

/// The nodes of a body take the name of the result that follows them, and their values are called after that.
/// So a reader finds the original op, and a rewrite elsewhere in the model changes none of these names.
void nameNodes(const Graph& graph) {
  llvm::StringRef name;
  const auto giveName = [&](Node& node) {
    node.name = name;
    node.origin = nullptr;
  };
  for (Node* node = graph.outputs().previous(); node; node = node->previous()) {
    if (node->isOp() && !node->results().empty() && !node->result()->name.empty())
      name = node->result()->name;
    giveName(*node);
    node->forEachSubgraph([&](const Graph& subgraph) { walk(subgraph, giveName); });
  }
}

} // namespace

llvm::Expected<std::unique_ptr<Model>> translate(const Graph& graph) {
  llvm::Expected<std::unique_ptr<Model>> model = expandOps(graph);
  if (model && !inferWithSteadyRanks(**model))
    model = expandOps(graph);
  if (!model)
    return model;
  auto record = std::make_unique<Record>();
  for (const Use& output : graph.outputs().operands())
    record->steps.push_back(stepOf(*output.value()));
  (*model)->record = std::move(record);

  Graph& translated = (*model)->mainGraph();
  // Only bodies read them, and they would keep rules from putting one value in the place of another.
  walk(translated, [](const Node& node) {
    for (Value& result : node.results())
      result.properties = {};
  });
  nameInterface(translated);
  nameNodes(translated);
  assignNames(**model);
  inferTypes(**model);
  return model;
}

void keepSource(Model& translation, std::unique_ptr<Model> source) {
  recordOf(translation)->source = std::move(source);
}

bool isTranslation(const Model& model) { return recordOf(model) != nullptr; }

std::vector<double> quantizationStepsOf(const Model& model) {
  std::vector<double> steps = isTranslation(model) ? recordOf(model)->steps : std::vector<double>();
  steps.resize(model.mainGraph().outputs().operands().size());
  return steps;
}

} // namespace rulec::translation
