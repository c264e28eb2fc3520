#include "tools/verify/loaded.h"

#include "runtime/engine/bodies/translate.h"
#include "runtime/ir/inference.h"
#include "runtime/ir/naming.h"
#include "runtime/kernels/reader.h"

namespace rulec::verify {
namespace {

void showAllValues(Graph& graph) {
  llvm::SmallVector<Value*, 16> shown;
  for (const Use& output : graph.outputs().operands())
    shown.push_back(output.value());
  for (const Node& node : graph.nodes())
    for (Value& result : node.results())
      if (node.isOp() && !result.isOutput() && result.useCount() > 0 && kernels::isNumeric(result.type.dtype))
        shown.push_back(&result);
  graph.setOutputs(shown);
}

void replaceByConstant(Value& value, Tensor tensor) {
  Graph& graph = *value.producer()->graph();
  Node& constant = graph.model().createConstant(graph, std::move(tensor));
  graph.insertBefore(*value.producer(), constant);
  constant.result()->properties = value.properties;
  value.moveUsesTo(*constant.result());
}

/// A body may need a rank, a size or an argument that the model leaves open. That is no fault of a rule.
void specialize(const Builder::Built& built, const Instance& instance, const Subject& subject) {
  const Graph& graph = built.model->mainGraph();
  for (Value* input : graph.inputs()) {
    const Datum& datum = instance.values[built.ids.at(input)];
    if (!datum.data)
      continue;
    input->type = Type::of(*datum.data, built.model->dims());
    if (datum.isArgument && !input->isOutput() && !input->producer()->inputDefault())
      replaceByConstant(*input, *datum.data);
  }
  for (Node& node : graph.nodes()) {
    if (!node.isOp() || llvm::errorToBool(inferNode(node)) || node.results().empty() ||
        node.result()->isOutput())
      continue;
    // A value that may become an input or an output must still be seen to run.
    if (std::optional<Tensor> sizes =
            subject.info().changesInterface ? std::nullopt : computeSizes(node, subject))
      replaceByConstant(*node.result(), std::move(*sizes));
  }
}

} // namespace

llvm::Expected<Loaded> Loaded::expand(Builder::Built built, const Instance& instance,
                                      const Subject& subject) {
  Loaded loaded(std::move(built));
  Model& model = *loaded.built_.model;
  llvm::SmallVector<Node*, 8> expanding;
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](Node& node) {
      if (node.isOp() && subject.runsAsBody(node.op()))
        expanding.push_back(&node);
    });
  loaded.isExpanded_ = !expanding.empty() || !subject.guide.hasOwnRuntime();
  if (loaded.isExpanded_)
    specialize(loaded.built_, instance, subject);

  showAllValues(model.mainGraph());
  for (const Use& output : model.mainGraph().outputs().operands())
    loaded.outputIds_.push_back(loaded.idOf(*output.value()));
  if (!subject.guide.hasOwnRuntime()) {
    assignNames(model);
    if (llvm::Error error = bodies::translate(model.mainGraph()).moveInto(loaded.translation_))
      return error;
    showAllValues(loaded.translation_->mainGraph());
  } else if (loaded.isExpanded_) {
    for (Node* node : expanding)
      if (llvm::Error error = bodies::expandInPlace(*node))
        return error;
    showAllValues(model.mainGraph());
  }
  return loaded;
}

llvm::Error Loaded::load(const execute::Executor& executor) {
  return executor.load(onnxGraph().model()).moveInto(session_);
}

llvm::Expected<std::vector<Tensor>> Loaded::run(const Instance& instance) const {
  execute::Feed feed;
  for (const auto [input, fed] : llvm::zip_equal(graph().inputs(), onnxGraph().inputs()))
    if (const std::optional<Tensor>& data = instance.values[idOf(*input)].data)
      feed.emplace_back(fed->name.str(), *data);
  return session_->run(feed, /*stop=*/{});
}

void warmUp(const Subject& subject, const execute::Executor& executor) {
  const Dialect& onnx = dialectOfBodies();
  Model model(onnx, subject.rules.limits);
  Graph& graph = model.addGraph(onnx.defaultOpsets());
  Value* input = graph.addInput("x", Type::ranked(DType::F32, {}, model.dims()));
  Node& copy =
      model.createOp(graph, onnx.identityOp(), model.schemaFor(graph, onnx.identityOp()), input, {}, 1);
  copy.result()->type = input->type;
  graph.append(copy);
  graph.setOutputs(copy.result());
  llvm::consumeError(executor.validate(model));
  llvm::consumeError(executor.load(model).takeError());
}

} // namespace rulec::verify
