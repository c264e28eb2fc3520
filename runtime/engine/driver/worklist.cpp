#include "runtime/engine/driver/worklist.h"

#include "runtime/ir/inference.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include <bit>

namespace rulec {
namespace {

/// News travels this far without waiting, which is enough for a pattern of two ops.
constexpr uint8_t nearby = 1;
constexpr size_t manyReaders = 16;
/// Stands for all greater distances too, as the last bit of `Trigger::depths` does.
constexpr uint8_t farthest = 63;

bool hasUnknownSize(const Value& value) { return llvm::is_contained(value.type.shape.array(), Dim()); }

/// The values that inference changes, in type or in properties. If it fails, the node keeps the types that it
/// had, which still hold.
llvm::SmallVector<Value*, 4> refine(Node& node) {
  const auto properties = llvm::map_to_vector<4>(node.results(), std::mem_fn(&Value::properties));
  llvm::SmallVector<Value*, 4> refined;
  llvm::consumeError(inferNode(node, [&](Value& value) { refined.push_back(&value); }));
  for (const auto [result, before] : llvm::zip_equal(node.results(), properties))
    if (!result.properties.isSameAs(before))
      refined.push_back(&result);
  return refined;
}

} // namespace

Worklist::Distance Worklist::reachOf(const RuleInfo& rule) {
  uint64_t depths = 1;
  for (const Trigger& trigger : rule.triggers)
    depths |= trigger.depths;
  // A new reader counts as a change to the producer, which for the pattern's operands is one step further.
  return std::bit_width(depths) - 1 + includes(rule.questions, Questions::Producers);
}

Worklist::Worklist(Model& model, llvm::ArrayRef<ActiveRule> rules) : model_(model), rules_(rules) {
  for (const ActiveRule& rule : rules) {
    const Distance reach = reaches_.emplace_back(reachOf(*rule.info));
    longestReach_ = std::max(longestReach_, reach);
    for (const auto& [op, depths] : rule.info->triggers) {
      if ((depths & 1) == 0)
        continue;
      if (op.id() >= horizons_.size())
        horizons_.resize(op.id() + 1);
      Distance& horizon = op ? horizons_[op.id()] : horizonOfAnyOp_;
      horizon = std::max<Distance>(horizon, reach + 1);
    }
  }
  startOver(/*infers=*/false);
}

bool Worklist::concerns(const Node& root, Distance distance) const {
  const uint32_t op = root.op().id();
  return (op < horizons_.size() && distance < horizons_[op]) || (root.isOp() && distance < horizonOfAnyOp_);
}

bool Worklist::travelsOnFrom(Distance distance) const {
  return distance < longestReach_ || longestReach_ >= farthest;
}

void Worklist::startOver(bool infers) {
  states_.resize(model_.nodeIdLimit());
  round_.clear();
  round_.reserve(states_.size());
  position_ = lastSerial_ = 0;
  for (const Graph* graph : model_.graphs())
    walk(*graph, [&](Node& node) {
      ++lastSerial_;
      const Turn turn{lastSerial_, lastSerial_};
      states_[node.id()] = {turn, 0, infers && node.isOp(), false, true};
      round_.push_back({turn.key(), &node});
    });
  turn_ = {};
  lastSerialOfRound_ = lastSerial_;
}

Worklist::NodeState& Worklist::list(Node& node) {
  NodeState& state = states_[node.id()];
  if (state.isListed())
    return state;
  const Entry entry{state.turn.key(), &node};
  if (entry.key > turn_.key() && state.turn.serial <= lastSerialOfRound_)
    latecomers_.push(entry);
  else
    nextRound_.push_back(entry);
  return state;
}

Node* Worklist::takeNext() {
  if (position_ == round_.size() && latecomers_.empty() && !startRound())
    return nullptr;
  if (latecomers_.empty() || (position_ < round_.size() && latecomers_.top() > round_[position_]))
    return round_[position_++].node;
  Node* node = latecomers_.top().node;
  latecomers_.pop();
  return node;
}

bool Worklist::startRound() {
  lastSerialOfRound_ = 0;
  if (nextRound_.empty()) {
    for (Node* node : distantNews_)
      announce(*node, nearby + 1);
    distantNews_.clear();
  }
  if (nextRound_.empty()) {
    for (const auto& [value, distance] : widelyReadNews_)
      tellReaders(*value, distance);
    widelyReadNews_.clear();
  }
  if (nextRound_.empty())
    return false;
  round_.swap(nextRound_);
  nextRound_.clear();
  std::ranges::sort(round_, {}, &Entry::key);
  position_ = 0;
  lastSerialOfRound_ = lastSerial_;
  return true;
}

void Worklist::noteChanged(Node& node, bool needsInference) {
  if (!node.isLive())
    return;
  NodeState& state = list(node);
  state.distance = 0;
  state.needsInference |= needsInference;
}

void Worklist::noteOperandChanged(Node& reader, bool needsInference) {
  // What a subgraph returns decides the types of its owner's results.
  if (Node* node = reader.kind() == NodeKind::Outputs ? reader.graph()->owner() : &reader)
    noteChanged(*node, needsInference);
}

void Worklist::noteRefined(const Value& value) {
  for (const Use& use : value.uses())
    noteOperandChanged(*use.user(), true);
}

void Worklist::passOn(Node& node, Distance distance) {
  if (distance == nearby)
    distantNews_.push_back(&node);
  else
    announce(node, std::min<Distance>(distance + 1, farthest));
}

void Worklist::announce(Node& node, Distance toReaders) {
  for (const Value& result : node.results()) {
    if (result.useCount() < manyReaders) {
      tellReaders(result, toReaders);
    } else {
      Distance& waiting = widelyReadNews_.try_emplace(&result, toReaders).first->second;
      waiting = std::min(waiting, toReaders);
    }
  }
}

void Worklist::tellReaders(const Value& value, Distance distance) {
  for (const Use& use : value.uses())
    if (Node& reader = *use.user();
        reader.isOp() && (travelsOnFrom(distance) || concerns(reader, distance))) {
      Distance& nearest = list(reader).distance;
      nearest = std::min(nearest, distance);
    }
}

void Worklist::noteRewrite(const RewriteSummary& rewrite, const GraphChange& change) {
  states_.resize(model_.nodeIdLimit());
  // The nodes of a subgraph that was another's keep their turns, under which they may be listed.
  for (const Node* node : change.added)
    if (Turn& turn = states_[node->id()].turn; turn.serial == 0)
      turn = {turn_.place, ++lastSerial_};

  for (Node* node : rewrite.built) {
    // The builder inferred the node, but not its subgraphs, which are new or were another's until now.
    // And only the sizes of live nodes get symbols of their own.
    node->forEachSubgraph([&](const Graph& subgraph) {
      walk(subgraph, [&](Node& inner) { noteChanged(inner, inner.isOp()); });
    });
    noteChanged(*node, node->hasSubgraphs() || llvm::any_of(node->results(), hasUnknownSize));
  }
  for (Node* node : rewrite.matched)
    noteChanged(*node);
  for (const Rewiring& rewiring : change.rewired)
    noteOperandChanged(*rewiring.use->user(), change.rewiresToOtherType);
  for (const Value* value : change.refined) {
    noteChanged(*value->producer());
    noteRefined(*value);
  }
  // A shape may follow from a property of the result itself, such as the order of its axes.
  for (const PropertyChange& each : rewrite.propertyChanges)
    noteChanged(*each.value->producer(), each.value->producer()->isOp());
  for (const Value* value : change.recounted)
    noteChanged(*value->producer());
}

void Worklist::retry(Attempt attempt) {
  Node& root = *attempt.root;
  if (!root.isLive() || states_[root.id()].distance == 0)
    return;
  list(root).hasRetries = true;
  if (auto& rules = retries_[&root]; !llvm::is_contained(rules, attempt.rule))
    rules.push_back(attempt.rule);
}

Node* Worklist::next(llvm::function_ref<void(const GraphChange&)> onInferred) {
  while (Node* node = takeNext()) {
    const NodeState state = std::exchange(states_[node->id()], {states_[node->id()].turn});
    turn_ = state.turn;
    distance_ = state.distance;
    retried_.clear();
    if (state.hasRetries) {
      retried_ = std::move(retries_[node]);
      retries_.erase(node);
    }
    if (!node->isLive())
      continue;

    // A node that needs inference is at distance 0, which covers a change to its own results.
    if (state.needsInference) {
      const llvm::SmallVector<Value*, 4> refined = refine(*node);
      for (const Value* value : refined)
        noteRefined(*value);
      onInferred({.refined = refined});
    }
    if (distance_ != noNews && !state.isFresh && travelsOnFrom(distance_))
      passOn(*node, distance_);
    if (state.hasRetries || concerns(*node, distance_))
      return node;
  }
  return nullptr;
}

} // namespace rulec
