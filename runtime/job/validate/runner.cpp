#include "runtime/job/validate/runner.h"

#include "runtime/support/error.h"

#include <llvm/ADT/StringSet.h>

namespace rulec::validate {
namespace {

void addSeed(Node& node, const Parameter& seed) {
  Graph& graph = *node.graph();
  std::vector<Value*> operands;
  for (const Use& use : node.operands())
    operands.push_back(use.value());
  std::vector<Attribute> attributes = node.attributes().vec();
  attributes.push_back(
      {seed.name, seed.kind, seed.kind == ArgumentKind::Int ? toWord(int64_t{1}) : toWord(1.0)});

  Node& seeded =
      graph.model().createOp(graph, node.op(), node.schema, operands, attributes, node.results().size());
  seeded.name = node.name;
  graph.insertBefore(node, seeded);
  for (auto [old, result] : llvm::zip_equal(node.results(), seeded.results())) {
    result.name = old.name;
    result.type = old.type;
    result.isOmitted = old.isOmitted;
    old.moveUsesTo(result);
  }
  graph.erase(node);
  graph.model().isModified = true;
}

/// All get one seed, since rewrites may change both their names and their order. True if there are any.
bool seedRandomOps(Model& model) {
  std::vector<Node*> draws;
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](Node& node) {
      if (node.schema && !node.schema->isDeterministic)
        draws.push_back(&node);
    });
  for (Node* node : draws)
    if (const Parameter* seed = node->schema->find(Name("seed"));
        seed && seed->storage == Storage::Attribute && !node->attribute(seed->name))
      addSeed(*node, *seed);
  return !draws.empty();
}

} // namespace

llvm::Expected<Runner> Runner::create(std::unique_ptr<Model> model, std::stop_token stop) {
  llvm::Expected<const execute::Executor*> executor = model->dialect().executor();
  if (!executor)
    return executor.takeError();
  return Runner(std::move(model), **executor, std::move(stop));
}

Runner::Runner(std::unique_ptr<Model> model, const execute::Executor& executor, std::stop_token stop)
    : model_(std::move(model)), executor_(&executor), stop_(std::move(stop)),
      isRandom_(seedRandomOps(*model_)) {}

llvm::Error Runner::load() {
  if (stop_.stop_requested())
    return cancellation();
  if (std::exchange(hasDrawn_, false))
    unload();
  return session_ ? llvm::Error::success() : executor_->load(*model_).moveInto(session_);
}

llvm::Expected<std::vector<Tensor>> Runner::run(execute::Feed feed) {
  if (llvm::Error error = load())
    return error;
  llvm::StringSet<> inputs;
  for (const Value* input : model_->mainGraph().inputs())
    inputs.insert(input->name);
  llvm::erase_if(feed, [&](const auto& entry) { return !inputs.contains(entry.first); });
  hasDrawn_ = isRandom_;
  return session_->run(feed, stop_);
}

} // namespace rulec::validate
