#include "runtime/job/validate/coverage.h"

#include "runtime/ir/describe.h"
#include "runtime/ir/functions.h"
#include "runtime/support/error.h"

namespace rulec::validate {
namespace {

std::string describePlace(const Graph& graph) {
  if (!graph.owner())
    return fmt::format("the function '{}'", graph.name);
  for (const Attribute& attribute : graph.owner()->attributes())
    if (attribute.kind == ArgumentKind::Graph && attribute.as<Graph*>() == &graph)
      return fmt::format("the {} of {}", attribute.name, rulec::describe(*graph.owner()));
  return "a subgraph of " + rulec::describe(*graph.owner());
}

} // namespace

Coverage::Coverage(Runner copy, llvm::ArrayRef<Node*> changed, const FreeInputs& inputs, bool trustsShapes)
    : copy_(std::move(copy)), dependence_(copy_.model(), inputs, trustsShapes) {
  for (const Node* node : changed)
    untested_[node];
  dropUnreachable();
  if (!isComplete())
    addProbes();
}

size_t Coverage::addProbe(Graph& graph, llvm::ArrayRef<Value*> values) {
  copy_.executor().addProbe(graph, probeCount_, values);
  return probeCount_++;
}

/// Sides that hold no data are left out: exporters guard sizes and NaNs with some that are never selected.
void Coverage::watchSides(Node& where) {
  Graph& graph = *where.graph();
  const auto build = [&](llvm::StringRef op, Value* operand) {
    Node& node =
        graph.model().createOp(graph, Name(op), graph.model().schemaFor(graph, Name(op)), operand, {}, 1);
    graph.insertBefore(where, node);
    return node.result();
  };
  Value* condition = where.operand(0);
  if (!condition || dependence_.of(*condition) == Dependence::Nothing)
    return;
  for (const Use& side : where.operands().drop_front())
    if (side.value() && dependence_.canHoldData(*side.value()))
      sideProbes_[&side] =
          addProbe(graph, build("NonZero", side.position() == 1 ? condition : build("Not", condition)));
}

void Coverage::addProbes() {
  std::vector<Graph*> graphs = model().graphs().drop_front().vec();
  std::vector<Node*> selections;
  for (const Graph* graph : model().graphs())
    walk(*graph, [&](Node& node) {
      node.forEachSubgraph([&](Graph& inner) { graphs.push_back(&inner); });
      if (node.op().str() == "Where")
        selections.push_back(&node);
    });
  for (Node* where : selections)
    watchSides(*where);
  for (Graph* graph : graphs)
    graphProbes_[graph] = addProbe(*graph, {});

  for (auto& [node, probe] : untested_) {
    // A branch may be there to return what is empty.
    if (!node->isOp())
      continue;
    llvm::SmallVector<Value*> values;
    for (const Use& use : node->operands())
      values.push_back(use.value());
    for (Value& result : node->results())
      if (result.useCount() > 0)
        values.push_back(&result);
    llvm::erase_if(values, [&](Value* value) { return !value || !dependence_.needsWatching(*value); });
    if (!values.empty())
      probe = addProbe(*node->graph(), values);
  }
}

bool Coverage::add(const execute::Feed& feed, llvm::ArrayRef<std::string> blankOutputs) {
  if (isComplete() || !obstacle_.empty())
    return false;
  if (probeCount_ > 0) {
    obstacle_ = llvm::toString(copy_.load());
    if (!obstacle_.empty() || llvm::errorToBool(copy_.run(feed).takeError()))
      return false;
  }
  const size_t enteredBefore = entered_.size();
  const size_t untestedBefore = untested_.size();
  entered_.insert(&model().mainGraph());
  for (const Graph* graph : llvm::make_first_range(graphProbes_))
    if (ran(*graph))
      entered_.insert(graph);

  const NodeSet shown = neededBy(
      [&](const Value& output) {
        return !dependence_.canHoldData(output) || !llvm::is_contained(blankOutputs, output.name);
      },
      [&](const Use& use) { return !wasPassedOver(use); }, [&](const Graph& graph) { return ran(graph); });
  untested_.remove_if([&](const auto& entry) {
    const auto& [node, probe] = entry;
    return node->isOp() ? shown.contains(node) && (!probe || copy_.hasHit(*probe)) : ran(*node->graph());
  });
  dropUnreachable();
  if (isComplete())
    copy_.unload();
  return entered_.size() > enteredBefore || untested_.size() < untestedBefore;
}

std::string Coverage::gap() const {
  if (isComplete())
    return "";
  if (!obstacle_.empty())
    return "the runtime cannot tell which nodes run: " + obstacle_;
  // A branch that never ran explains the nodes that only it reads.
  for (const Node* node : llvm::make_first_range(untested_))
    if (const Graph* graph = node->graph(); graph != &model().mainGraph() && !entered_.contains(graph))
      return fmt::format("{} has changed, but no input that was tried makes it run", describePlace(*graph));
  return fmt::format("{} has changed, but on no input that was tried did it get data and affect an output",
                     rulec::describe(*untested_.front().first));
}

bool Coverage::wasPassedOver(const Use& use) const {
  const auto probe = sideProbes_.find(&use);
  return probe != sideProbes_.end() && !copy_.hasHit(probe->second);
}

bool Coverage::ran(const Graph& graph) const {
  return &graph == &model().mainGraph() || copy_.hasHit(graphProbes_.at(&graph));
}

/// What was passed over once by a node with a fixed course always will be.
bool Coverage::isRuledOut(const Graph& graph) const {
  return graph.owner() && entered_.contains(graph.parent()) && !entered_.contains(&graph) &&
         dependence_.hasFixedCourse(*graph.owner());
}

void Coverage::dropUnreachable() {
  const NodeSet needed = neededBy([](const Value&) { return true; }, [](const Use&) { return true; },
                                  [&](const Graph& graph) { return !isRuledOut(graph); });
  untested_.remove_if([&](const auto& entry) { return !needed.contains(entry.first); });
}

Coverage::NodeSet Coverage::neededBy(llvm::function_ref<bool(const Value&)> acceptsOutput,
                                     llvm::function_ref<bool(const Use&)> acceptsUse,
                                     llvm::function_ref<bool(const Graph&)> acceptsGraph) const {
  NodeSet needed;
  llvm::DenseSet<const Value*> seen;
  std::vector<const Value*> pending;
  const auto need = [&](llvm::ArrayRef<Use> uses) {
    for (const Use& use : uses)
      if (use.value() && acceptsUse(use) && seen.insert(use.value()).second)
        pending.push_back(use.value());
  };
  for (const Use& output : model().mainGraph().outputs().operands())
    if (acceptsOutput(*output.value()))
      need(output);

  while (!pending.empty()) {
    const Value& value = *pending.back();
    pending.pop_back();
    const Node& node = *value.producer();
    const bool isNew = needed.insert(&node).second;
    if (isNew)
      need(node.operands());
    const Graph* body = calleeOf(node);
    const auto enter = [&](const Graph& graph) {
      if (!acceptsGraph(graph))
        return;
      needed.insert(&graph.outputs());
      // A result of a branch or a call is one output. In a loop, any output may lead to it.
      const llvm::ArrayRef<Use> outputs = graph.outputs().operands();
      if ((body || graph.inputs().empty()) && value.position() < outputs.size())
        need(outputs[value.position()]);
      else if (isNew)
        need(outputs);
    };
    node.forEachSubgraph(enter);
    if (body)
      enter(*body);
  }
  return needed;
}

} // namespace rulec::validate
