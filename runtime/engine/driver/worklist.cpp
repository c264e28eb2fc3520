#include "runtime/engine/driver/worklist.h"

#include "runtime/ir/inference.h"
#include "runtime/support/prefetch.h"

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
constexpr size_t lookahead = 16;
constexpr size_t usualNodeSize = sizeof(Node) + sizeof(Use) + sizeof(Value);
/// The readers of a node mostly follow it in memory.
constexpr size_t neighbourhood = 4 * usualNodeSize;

bool hasUnknownSize(const Node& node) {
  for (const Value& result : node.results())
    for (const Dim size : result.type.shape)
      if (size.isUnknown())
        return true;
  return false;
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
    movesLeft -= next - place;
    if (movesLeft < 0)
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
  states_.reserve(4 * model_.nodeIdLimit());
  states_.assign(model_.nodeIdLimit(), {});
  round_.clear();
  round_.reserve(2 * states_.size());
  nextRound_.reserve(2 * states_.size());
  position_ = lastPlace_ = 0;
  lastSerial_ = lastSerialOfRound_ = firstSerial;
  turn_ = 0;

  const auto nodes = model_.mainGraph().nodes();
  unswept_ = nodes.empty() ? nullptr : &*nodes.begin();
  scout_ = unswept_;
  for (size_t i = 0; i < lookahead && scout_; ++i)
    scout_ = scout_->next();
  if (!infers && model_.graphs().size() == 1)
    return;
  finishSweep();
  for (const Graph* graph : model_.graphs().drop_front())
    walk(*graph, [&](Node& node) { listFirst(node); });
  if (infers)
    for (const Entry& entry : round_)
      states_[entry.node->id()].needsInference = entry.node->isOp();
}

void Worklist::listFirst(Node& node) {
  const Turn turn = turnOf(++lastPlace_, firstSerial);
  states_[node.id()].turn = turn;
  round_.push_back({turn, &node});
}

void Worklist::advanceSweep() {
  unswept_ = unswept_->next()->kind() == NodeKind::Outputs ? nullptr : unswept_->next();
  if (!scout_)
    return;
  // The nodes of a file lie in memory in their order, and the list of an attribute just before it.
  prefetch<usualNodeSize>(scout_, lookahead * usualNodeSize);
  if (!scout_->attributes().empty())
    prefetch<128>(scout_->attributes().data(), -48);
  scout_ = scout_->next();
}

/// Puts the next node on the list, with those of its subgraphs.
[[gnu::noinline]] void Worklist::listUnswept() {
  Node& node = *unswept_;
  advanceSweep();
  listFirst(node);
  node.forEachSubgraph(
      [&](const Graph& subgraph) { walk(subgraph, [&](Node& inner) { listFirst(inner); }); });
}

void Worklist::finishSweep() {
  while (unswept_)
    listUnswept();
}

/// Visits nodes without listing them, up to one at which rules are due. Null if the list has to go on
/// instead.
Node* Worklist::sweep() {
  while (Node* node = unswept_) {
    NodeState& state = states_[node->id()];
    if (state.needsInference || node->hasSubgraphs()) {
      listUnswept();
      break;
    }
    advanceSweep();
    turn_ = turnOf(++lastPlace_, firstSerial);
    state = NodeState::unlisted(turn_);
    if (concerns(*node, 0)) {
      distance_ = 0;
      return node;
    }
  }
  return nullptr;
}

[[gnu::noinline]] void Worklist::listInThisRound(Entry entry) {
  // Mostly it is a near reader of the current node. The few before it move into the slot which that has left.
  constexpr size_t mostMoves = 8;
  if (position_ == 0 || (position_ + mostMoves < round_.size() && entry > round_[position_ + mostMoves]))
    return latecomers_.push(entry);
  size_t slot = --position_;
  for (; slot + 1 < round_.size() && entry > round_[slot + 1]; ++slot)
    round_[slot] = round_[slot + 1];
  round_[slot] = entry;
}

[[gnu::noinline]] Worklist::Entry Worklist::takeLatecomer() {
  const Entry entry = latecomers_.top();
  latecomers_.pop();
  return entry;
}

Worklist::NodeState& Worklist::list(Node& node) {
  NodeState& state = states_[node.id()];
  if (state.isListed())
    return state;
  const Entry entry{state.turn, &node};
  if (entry.turn > turn_ && serialOf(entry.turn) <= lastSerialOfRound_)
    listInThisRound(entry);
  else
    nextRound_.push_back(entry);
  return state;
}

Worklist::Entry Worklist::takeNext() {
  if (!latecomers_.empty() && (position_ == round_.size() || round_[position_] > latecomers_.top()))
    return takeLatecomer();
  if (position_ == round_.size() && !startRound())
    return {};
  if (position_ + lookahead < round_.size())
    prefetch<neighbourhood>(round_[position_ + lookahead].node);
  return round_[position_++];
}

[[gnu::noinline]] bool Worklist::startRound() {
  lastSerialOfRound_ = 0;
  if (nextRound_.empty()) {
    for (size_t i = 0; i < distantNews_.size(); ++i) {
      if (i + lookahead < distantNews_.size())
        prefetch<neighbourhood>(distantNews_[i + lookahead].first);
      if (const auto [node, id] = distantNews_[i]; node->id() == id)
        announce(*node, nearby + 1);
    }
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
    distantNews_.emplace_back(&node, node.id());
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
  widelyRead.producer()->pin();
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

[[gnu::noinline]] void Worklist::makeRoomForStates() { states_.resize(model_.nodeIdLimit() + spareStates); }

void Worklist::giveTurn(const Node& added) {
  states_[added.id()] = NodeState::unlisted(turnOf(placeOf(turn_), ++lastSerial_));
}

void Worklist::noteBuilt(Node& node) {
  if (node.id() >= states_.size())
    makeRoomForStates();
  giveTurn(node);
  // The builder has inferred it, but only the sizes of live nodes get symbols of their own.
  noteChanged(node, hasUnknownSize(node));
}

void Worklist::noteRemoved(Node& node) {
  if (states_[node.id()].hasRetries)
    retries_.erase(&node);
  if (model_.recyclesNodes)
    model_.recycle(node);
}

void Worklist::noteRewrite(const RewriteSummary& rewrite, const GraphChange& change) {
  if (states_.size() < model_.nodeIdLimit())
    makeRoomForStates();
  // The nodes of a subgraph that was another's keep their turns, under which they may be listed.
  for (const Node* node : change.added)
    if (!hasTurn(*node))
      giveTurn(*node);

  for (Node* node : rewrite.built) {
    // The builder has not inferred its subgraphs, which are new or were another's until now.
    node->forEachSubgraph([&](const Graph& subgraph) {
      walk(subgraph, [&](Node& inner) { noteChanged(inner, inner.isOp()); });
    });
    noteChanged(*node, node->hasSubgraphs() || hasUnknownSize(*node));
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
  for (Node* node : change.removed)
    if (!node->isLive())
      noteRemoved(*node);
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

[[gnu::noinline]] void Worklist::catchUp(Node& node, bool needsInference,
                                         llvm::function_ref<void(const GraphChange&)> onInferred) {
  if (hasRetries_) {
    retried_ = std::move(retries_[&node]);
    retries_.erase(&node);
  }
  // A node that needs inference is at distance 0, which covers a change to its own results.
  if (needsInference) {
    const llvm::SmallVector<Value*, 4> refined = refine(node);
    for (const Value* value : refined)
      noteRefined(*value);
    onInferred({.refined = refined});
  }
}

Node* Worklist::next(llvm::function_ref<void(const GraphChange&)> onInferred) {
  while (true) {
    if (Node* swept = unswept_ && position_ == round_.size() ? sweep() : nullptr)
      return swept;
    const auto [turn, node] = takeNext();
    if (!node)
      return nullptr;
    // It has gone since it was listed, and its memory may be that of another by now.
    if (!node->isLive() || node->id() >= states_.size() || states_[node->id()].turn != turn)
      continue;
    // Field by field, as they were written. A wider load would wait for those stores.
    NodeState& state = states_[node->id()];
    turn_ = turn;
    const Distance distance = distance_ = std::exchange(state.distance, noNews);
    const bool readersNeedNews = std::exchange(state.readersNeedNews, true);
    hasRetries_ = state.hasRetries;
    if (hasRetries_ || state.needsInference) {
      state.hasRetries = false;
      catchUp(*node, std::exchange(state.needsInference, false), onInferred);
    }
    if (readersNeedNews && travelsOnFrom(distance))
      passOn(*node, distance);
    if (hasRetries_ || concerns(*node, distance))
      return node;
  }
}

} // namespace rulec
