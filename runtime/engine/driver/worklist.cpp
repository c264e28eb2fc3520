#include "runtime/engine/driver/worklist.h"

#include "runtime/ir/inference.h"

namespace rulec {
namespace {

constexpr uint64_t rootDepth = 1;
constexpr uint64_t unboundedDepth = uint64_t{1} << 63;
constexpr size_t manyReaders = 16;

uint64_t oneReaderDown(uint64_t depths) { return (depths >> 1) | (depths & unboundedDepth); }

bool hasUnknownSize(const Value& value) { return llvm::is_contained(value.type.shape.array(), Dim()); }

} // namespace

void Worklist::DepthTable::add(llvm::ArrayRef<Trigger> triggers) {
  for (const Trigger& trigger : triggers) {
    if (trigger.op.id() >= byOp_.size())
      byOp_.resize(trigger.op.id() + 1);
    (trigger.op ? byOp_[trigger.op.id()] : ofAnyOp_) |= trigger.depths;
  }
}

Worklist::Worklist(Model& model, llvm::ArrayRef<ActiveRule> rules) : model_(model) {
  for (const ActiveRule& rule : rules) {
    depths_.add(rule.info->triggers);
    if (rule.info->countsUses)
      countingDepths_.add(rule.info->triggers);
    countsUses_ |= rule.info->countsUses;
  }
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](Node& node) { enqueue(node, depths_[node] & rootDepth, false); });
}

void Worklist::revisitAll() {
  for (const Graph* graph : model_.graphs())
    walk(*graph, [&](Node& node) { enqueue(node, depths_[node], node.isOp()); });
}

void Worklist::enqueue(Node& node, uint64_t depths, bool needsInference) {
  if ((depths == 0 && !needsInference) || !node.isLive())
    return;
  if (node.id() >= pending_.size())
    pending_.resize(model_.nodeIdLimit());
  Pending& pending = pending_[node.id()];
  if (pending.depths == 0 && !pending.needsInference)
    queued_.push_back(&node);
  pending.depths |= depths;
  pending.needsInference |= needsInference;
}

void Worklist::noteOperandChanged(Node& reader, bool needsInference) {
  // What a subgraph returns decides the types of its owner's results.
  if (Node* node = reader.kind() == NodeKind::Outputs ? reader.graph()->owner() : &reader)
    enqueue(*node, depths_[*node], needsInference);
}

void Worklist::noteRefined(Value& value) {
  for (const Use& use : value.uses())
    noteOperandChanged(*use.user(), true);
}

void Worklist::announce(Value& value, News news) {
  if (value.useCount() < manyReaders) {
    tellReaders(value, news);
    return;
  }
  News& postponed = postponed_[&value];
  postponed.depths |= news.depths;
  postponed.isRecounted |= news.isRecounted;
}

void Worklist::tellReaders(const Value& value, News news) {
  for (const Use& use : value.uses()) {
    Node& reader = *use.user();
    enqueue(reader, (news.depths & depths_[reader]) | (news.isRecounted ? countingDepths_[reader] : 0),
            false);
  }
}

void Worklist::noteRewrite(const RewriteSummary& rewrite, const RewriteEffects& effects) {
  ++revision_;
  for (Node* node : rewrite.built) {
    // The builder inferred the node, but not its subgraphs, which are new or were another's until now.
    // And only the sizes of live nodes get symbols of their own.
    bool hasSubgraph = false;
    node->forEachSubgraph([&](const Graph& subgraph) {
      hasSubgraph = true;
      walk(subgraph, [&](Node& inner) { enqueue(inner, depths_[inner], inner.isOp()); });
    });
    enqueue(*node, depths_[*node], hasSubgraph || llvm::any_of(node->results(), hasUnknownSize));
  }
  for (Node* node : rewrite.matched)
    noteChanged(*node);
  for (const Use* use : effects.movedUses)
    noteOperandChanged(*use->user(), effects.movesToOtherType);
  for (Value* value : effects.refined) {
    noteChanged(*value->producer());
    noteRefined(*value);
  }
  for (Value* value : effects.recounted) {
    noteChanged(*value->producer());
    if (countsUses_)
      announce(*value, {0, true});
  }
}

bool Worklist::refill() {
  if (queued_.empty()) {
    for (const auto& [value, news] : postponed_)
      tellReaders(*value, news);
    postponed_.clear();
  }
  batch_.swap(queued_);
  queued_.clear();
  position_ = 0;
  return !batch_.empty();
}

Node* Worklist::next() {
  while (position_ < batch_.size() || refill()) {
    Node& node = *batch_[position_++];
    const Pending pending = std::exchange(pending_[node.id()], {});
    if (!node.isLive())
      continue;
    // A node that needs inference has all its depths pending, which covers a change to its own results.
    // If it fails, the node keeps the types that it had, which still hold.
    if (pending.needsInference) {
      ++revision_;
      llvm::consumeError(inferNode(node, [&](Value& value) { noteRefined(value); }));
    }
    if (const uint64_t below = oneReaderDown(pending.depths))
      for (Value& result : node.results())
        announce(result, {below, false});
    if (pending.depths & rootDepth)
      return &node;
  }
  return nullptr;
}

} // namespace rulec
