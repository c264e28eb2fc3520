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
constexpr uint32_t firstSerial = 1;
/// Added to the table at once, so that few rewrites have to grow it.
constexpr size_t spareStates = 256;

/// Far enough for memory to answer before the nodes in between are done.
constexpr size_t lookahead = 8;

bool hasUnknownSize(const Node& node) {
  for (const Value& result : node.results())
    for (const Dim size : result.type.shape)
      if (size.isUnknown())
        return true;
  return false;
}

/// As much as a node with two operands and a result takes.
void prefetchNodeAt(const void* address) {
  constexpr size_t cacheLine = 64;
#pragma GCC unroll 8
  for (size_t offset = 0; offset < sizeof(Node) + 2 * sizeof(Use) + sizeof(Value); offset += cacheLine)
    __builtin_prefetch(static_cast<const char*>(address) + offset);
}

/// Takes linear time if each element is near its place.
template <typename T> void sortNearlySorted(std::vector<T>& elements) {
  auto movesLeft = 8 * std::ssize(elements);
  for (auto next = elements.begin(); next != elements.end(); ++next) {
    const T element = *next;
    auto place = next;
    for (; place != elements.begin() && place[-1] > element; --place)
      *place = place[-1];
    *place = element;
    if ((movesLeft -= next - place) < 0)
      return std::sort(elements.rbegin(), elements.rend(), std::greater<>());
  }
}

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
    range_ = std::max<Distance>(range_, reach < farthest ? reach : farthest + 1);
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

void Worklist::startOver(bool infers) {
  // Memory that is only reserved costs nothing, whereas growing would copy.
  states_.reserve(2 * model_.nodeIdLimit());
  states_.assign(model_.nodeIdLimit(), {});
  round_.clear();
  round_.reserve(states_.size());
  nextRound_.reserve(states_.size());
  position_ = lastPlace_ = 0;
  lastSerial_ = lastSerialOfRound_ = firstSerial;
  turn_ = {};
  infersAll_ = infers;

  const auto nodes = model_.mainGraph().nodes();
  unswept_ = nodes.empty() ? nullptr : &*nodes.begin();
  for (const Graph* graph : model_.graphs().drop_front()) {
    finishSweep();
    listAll(*graph);
  }
}

Worklist::Entry Worklist::giveFirstTurn(Node& node) {
  NodeState& state = states_[node.id()];
  state.turn = {firstSerial, ++lastPlace_};
  if (infersAll_ && node.isOp())
    state.needsInference = true;
  return {state.turn.key(), &node};
}

void Worklist::listAll(const Graph& graph) {
  walk(graph, [&](Node& node) { round_.push_back(giveFirstTurn(node)); });
}

[[gnu::noinline]] void Worklist::listSubgraphsOf(const Node& node) {
  node.forEachSubgraph([&](const Graph& subgraph) { listAll(subgraph); });
}

/// Gives the next node its turn, and lists those of its subgraphs.
Node* Worklist::sweep() {
  Node& node = *unswept_;
  // The nodes of a file lie in memory in their order.
  prefetchNodeAt(reinterpret_cast<const char*>(&node) + lookahead * (sizeof(Node) + sizeof(Value)));
  unswept_ = node.next()->kind() == NodeKind::Outputs ? nullptr : node.next();
  giveFirstTurn(node);
  if (node.hasSubgraphs())
    listSubgraphsOf(node);
  return &node;
}

void Worklist::finishSweep() {
  while (unswept_) {
    round_.push_back({Turn{firstSerial, lastPlace_ + 1}.key(), unswept_});
    sweep();
  }
}

[[gnu::noinline]] void Worklist::listInThisRound(Entry entry) {
  // Mostly it is a reader of the current node, and takes the place which that has left.
  if (position_ > 0 && (position_ == round_.size() || round_[position_] > entry))
    round_[--position_] = entry;
  else
    latecomers_.push(entry);
}

[[gnu::noinline]] Node* Worklist::takeLatecomer() {
  Node* node = latecomers_.top().node;
  latecomers_.pop();
  return node;
}

Worklist::NodeState& Worklist::list(Node& node) {
  NodeState& state = states_[node.id()];
  if (state.isListed())
    return state;
  const Entry entry{state.turn.key(), &node};
  if (entry.key > turn_.key() && state.turn.serial <= lastSerialOfRound_)
    listInThisRound(entry);
  else
    nextRound_.push_back(entry);
  return state;
}

Node* Worklist::takeNext() {
  if (!latecomers_.empty() && (position_ == round_.size() || round_[position_] > latecomers_.top()))
    return takeLatecomer();
  if (position_ == round_.size()) {
    if (unswept_)
      return sweep();
    if (!startRound())
      return nullptr;
  }
  if (position_ + lookahead < round_.size())
    prefetchNodeAt(round_[position_ + lookahead].node);
  return round_[position_++].node;
}

[[gnu::noinline]] bool Worklist::startRound() {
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
  sortNearlySorted(round_);
  position_ = 0;
  lastSerialOfRound_ = lastSerial_;
  return true;
}

void Worklist::noteChanged(Node& node, bool needsInference) {
  if (!node.isLive())
    return;
  NodeState& state = list(node);
  state.distance = 0;
  if (needsInference)
    state.needsInference = true;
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
    if (result.useCount() < manyReaders)
      tellReaders(result, toReaders);
    else
      holdBack(result, toReaders);
  }
}

[[gnu::noinline]] void Worklist::holdBack(const Value& widelyRead, Distance distance) {
  Distance& waiting = widelyReadNews_.try_emplace(&widelyRead, distance).first->second;
  waiting = std::min(waiting, distance);
}

void Worklist::tellReaders(const Value& value, Distance distance) {
  for (const Use& use : value.uses())
    if (Node& reader = *use.user();
        reader.isOp() && (travelsOnFrom(distance) || concerns(reader, distance))) {
      Distance& nearest = list(reader).distance;
      nearest = std::min(nearest, distance);
    }
}

[[gnu::noinline]] void Worklist::noteSubgraphsOf(const Node& built) {
  built.forEachSubgraph(
      [&](const Graph& subgraph) { walk(subgraph, [&](Node& inner) { noteChanged(inner, inner.isOp()); }); });
}

[[gnu::noinline]] void Worklist::noteRefinements(const RewriteSummary& rewrite, const GraphChange& change) {
  for (const Value* value : change.refined) {
    noteChanged(*value->producer());
    noteRefined(*value);
  }
  // A shape may follow from a property of the result itself, such as the order of its axes.
  for (const PropertyChange& each : rewrite.propertyChanges)
    noteChanged(*each.value->producer(), each.value->producer()->isOp());
}

void Worklist::noteRewrite(const RewriteSummary& rewrite, const GraphChange& change) {
  if (states_.size() < model_.nodeIdLimit())
    states_.resize(model_.nodeIdLimit() + spareStates);
  // The nodes of a subgraph that was another's keep their turns, under which they may be listed.
  for (const Node* node : change.added)
    if (!hasTurn(*node))
      states_[node->id()] = NodeState::unlisted({++lastSerial_, turn_.place});

  for (const Value* value : change.recounted)
    noteChanged(*value->producer());
  for (Node* node : rewrite.built) {
    // The builder inferred the node, but not its subgraphs, which are new or were another's until now.
    // And only the sizes of live nodes get symbols of their own.
    if (node->hasSubgraphs())
      noteSubgraphsOf(*node);
    noteChanged(*node, node->hasSubgraphs() || hasUnknownSize(*node));
  }
  for (Node* node : rewrite.matched)
    noteChanged(*node);
  for (const Rewiring& rewiring : change.rewired)
    noteOperandChanged(*rewiring.use->user(), change.rewiresToOtherType);
  if (!change.refined.empty() || !rewrite.propertyChanges.empty())
    noteRefinements(rewrite, change);
}

void Worklist::retry(Attempt attempt) {
  Node& root = *attempt.root;
  if (!root.isLive() || states_[root.id()].distance == 0)
    return;
  list(root).hasRetries = true;
  if (auto& rules = retries_[&root]; !llvm::is_contained(rules, attempt.rule))
    rules.push_back(attempt.rule);
}

[[gnu::noinline]] bool Worklist::isRetried(size_t rule) const {
  return llvm::is_contained(retried_, rules_[rule].info);
}

[[gnu::noinline]] void Worklist::catchUp(Node& node, NodeState state,
                                         llvm::function_ref<void(const GraphChange&)> onInferred) {
  if (state.hasRetries) {
    retried_ = std::move(retries_[&node]);
    retries_.erase(&node);
  }
  // A node that needs inference is at distance 0, which covers a change to its own results.
  if (state.needsInference && node.isLive()) {
    const llvm::SmallVector<Value*, 4> refined = refine(node);
    for (const Value* value : refined)
      noteRefined(*value);
    onInferred({.refined = refined});
  }
}

Node* Worklist::next(llvm::function_ref<void(const GraphChange&)> onInferred) {
  while (Node* node = takeNext()) {
    NodeState& slot = states_[node->id()];
    const NodeState state = std::exchange(slot, NodeState::unlisted(slot.turn));
    turn_ = state.turn;
    distance_ = state.distance;
    hasRetries_ = state.hasRetries;
    if (state.hasRetries || state.needsInference)
      catchUp(*node, state, onInferred);
    if (!node->isLive())
      continue;
    if (state.readersNeedNews && travelsOnFrom(state.distance))
      passOn(*node, state.distance);
    if (state.hasRetries || concerns(*node, state.distance))
      return node;
  }
  return nullptr;
}

} // namespace rulec
