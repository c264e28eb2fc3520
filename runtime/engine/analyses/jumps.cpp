#include "runtime/engine/analyses/jumps.h"

#include "runtime/ir/functions.h"
#include "runtime/ir/op_body.h"
#include "runtime/ir/stored_source.h"

namespace rulec {

namespace {

/// Whether it is an input of its graph in other units. Layers spread their numbers, but readings may lie
/// close together.
bool isReading(const Value& value) {
  using enum Influence;
  constexpr int mostSteps = 16;
  const Node* node = value.producer();
  for (int step = 0; step < mostSteps && node->isOp(); ++step) {
    auto data = llvm::make_filter_range(node->operands(),
                                        [](const Use& use) { return isComputedFloat(use.value()); });
    if (!llvm::hasSingleElement(data) ||
        !llvm::is_contained({Carried, Scales, Summed, Cancels, Rectified},
                            node->graph()->model().dialect().influenceOf(*data.begin())))
      return false;
    node = data.begin()->value()->producer();
  }
  return node->kind() == NodeKind::Input;
}

} // namespace

bool Jumps::reachesJump(const Value& value) {
  return has(value, concern::all & ~concern::spread) || (has(value, concern::spread) && isReading(value));
}

bool Jumps::has(const Value& value, Concerns any) {
  build(value.producer()->graph()->model());
  if ((concerns_.lookup(value) & any) == concern::none)
    return false;
  retries().deferCurrent();
  return true;
}

void Jumps::build(const Model& model) {
  if (std::exchange(isBuilt_, true))
    return;
  for (const Graph* graph : model.graphs()) {
    walk(*graph, [&](Node& node) { add(node); });
    raiseOperands(graph->outputs(), concern::none);
  }
  spread();
}

void Jumps::prepare(const Model& model) {
  if (mayBeAsked_)
    build(model);
}

void Jumps::update(const GraphChange& change) {
  if (!isBuilt_)
    return;
  for (Node* node : change.added) {
    add(*node);
    node->forEachSubgraph([&](const Graph& subgraph) {
      for (const Value* input : subgraph.inputs())
        raiseAllThatEnters(*node, concerns_.lookup(*input));
    });
  }
  for (const auto& [old, substitute] : change.replacements)
    if (substitute->producer()->isLive())
      raise(substitute, concerns_.lookup(*old));
  spread();
}

void Jumps::settle() {
  isBuilt_ = false;
  concerns_ = {};
  ownerConcerns_.clear();
  calls_.clear();
  signs_ = {};
}

void Jumps::add(Node& node) {
  if (!node.isOp())
    return;
  const Graph* callee = calleeOf(node);
  if (!callee)
    return raiseOperands(node, concern::none);
  calls_[callee].push_back(&node);
  for (const auto [operand, input] : llvm::zip(node.operands(), callee->inputs()))
    raise(operand.value(), concerns_.lookup(*input));
}

void Jumps::raise(const Value* value, Concerns concerns) {
  static_assert(concern::all <= UINT8_MAX);
  if (!value || !mayBeFloat(value->type.dtype) || (concerns & ~concerns_.lookup(*value)) == concern::none)
    return;
  concerns_[*value] |= concerns;
  raised_.push_back(value);
}

bool Jumps::cannotCancel(const Use& operand, Influence influence) {
  if (influence == Influence::Rectified)
    return signs_.isNeverNegative(*operand.value());
  return influence == Influence::Summed && signs_.isNeverNegative(*operand.user()->result());
}

void Jumps::raiseOperands(const Node& node, Concerns ofResults) {
  const Influences influences(node);
  for (const Use& operand : node.operands()) {
    if (!operand.value() || !mayBeFloat(operand.value()->type.dtype))
      continue;
    const Influence influence = influences.of(operand);
    const bool endsPathToPole =
        (ofResults & concern::zeroSign) != concern::none && cannotCancel(operand, influence);
    raise(operand.value(), concernsOfOperand(endsPathToPole ? Influence::Unsigned : influence, ofResults));
  }
}

void Jumps::raiseAllThatEnters(const Node& owner, Concerns concerns) {
  if ((concerns & ~ownerConcerns_.lookup(&owner)) == concern::none)
    return;
  ownerConcerns_[&owner] |= concerns;
  for (const Use& operand : owner.operands())
    raise(operand.value(), concerns);
  owner.forEachSubgraph([&](const Graph& subgraph) {
    for (const Use& output : subgraph.outputs().operands())
      raise(output.value(), concerns);
  });
}

void Jumps::raiseSources(const Value& value, Concerns concerns) {
  const Node& producer = *value.producer();
  const Graph& graph = *producer.graph();
  if (producer.kind() == NodeKind::Input) {
    if (graph.owner())
      raiseAllThatEnters(*graph.owner(), concerns);
    if (const auto calls = calls_.find(&graph); calls != calls_.end()) {
      const size_t position = llvm::find(graph.inputs(), &value) - graph.inputs().begin();
      // The operands of a call that has gone may be other values by now.
      for (const Node* call : calls->second)
        if (call->isLive())
          raise(call->operand(position), concerns);
    }
  } else if (const Graph* callee = calleeOf(producer)) {
    raise(callee->outputs().operand(value.position()), concerns);
  } else if (producer.hasSubgraphs()) {
    raiseAllThatEnters(producer, concerns);
  } else {
    raiseOperands(producer, concerns);
  }
}

void Jumps::spread() {
  while (!raised_.empty()) {
    const Value* value = raised_.back();
    raised_.pop_back();
    raiseSources(*value, concerns_.lookup(*value));
  }
}

} // namespace rulec
