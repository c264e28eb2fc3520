// Which rules to try where, and in what order.
//
// Rules need not commute, so the order is part of the result, and it must not depend on a rule that never
// fires. Two things see to that:
//
//  - A node's turn follows from the graph and the rewrites alone. Nodes are visited in rounds, and within a
//    round in the order of the graph, whatever put them on the list, and whenever.
//  - Whether a rule is due at a node follows from that rule alone. A change can complete only a pattern that
//    the changed node is part of, so news of it travels from reader to reader and counts its distance, and
//    concerns a rule if its pattern reaches that far above a root. Every root of a pattern starts a match, so
//    no news has to travel up.
//
// A deep rule makes news travel further, and so adds visits. But only it is due at those.
#pragma once

#include "runtime/engine/analyses/analysis.h"
#include "runtime/engine/driver/rule_selection.h"

#include <llvm/ADT/DenseMap.h>

#include <queue>

namespace rulec {

class Worklist {
public:
  /// Starts with every rule due at every node. `rules` must outlive it.
  Worklist(Model& model, llvm::ArrayRef<ActiveRule> rules);

  /// The next live node at which a rule may be due, with its types up to date; null when none is left.
  /// `onInferred` is called after each node that is inferred on the way.
  Node* next(llvm::function_ref<void(const GraphChange&)> onInferred);
  /// Of that node, and the rule with this index.
  bool isDue(size_t rule) const { return distance_ <= reaches_[rule] || (hasRetries_ && isRetried(rule)); }

  /// Must come before a rewrite that is not local.
  void finishSweep();
  void noteRewrite(const RewriteSummary& rewrite, const GraphChange& change);
  // The same news, part by part, for a rewrite that builds no subgraph and edits no property.
  void noteBuilt(Node& node);
  void noteChanged(Node& node, bool needsInference = false);
  void noteOperandChanged(Node& reader, bool needsInference);
  void noteRefined(const Value& value);
  /// The worklist is the last to need the node, and so the one that recycles it.
  void noteRemoved(Node& node);

  /// Asks for an attempt to be made again, although nothing near its root changed.
  void retry(Attempt attempt);
  /// Once none is left: infers all types anew, and tries every rule at every node.
  void revisitAll() { startOver(/*infers=*/true); }

private:
  /// In readers, from a change down to a node. 0 is the changed node itself.
  using Distance = uint8_t;
  static constexpr Distance noNews = UINT8_MAX;

  /// A node that was there at the start has its position in the model for a place, and the first serial
  /// number. One that a rewrite has built takes the place of the root, and the next serial number. Unlike the
  /// graph's own order, turns never change, also not when a node goes, and they compare across graphs.
  ///
  /// The place is the upper half, and 0 is no turn.
  using Turn = uint64_t;
  static Turn turnOf(uint32_t place, uint32_t serial) { return Turn{place} << 32 | serial; }
  static uint32_t placeOf(Turn turn) { return turn >> 32; }
  static uint32_t serialOf(Turn turn) { return static_cast<uint32_t>(turn); }

  /// By default, that of a node which was there at the start and has not been visited.
  struct [[gnu::packed, gnu::aligned(4)]] NodeState {
    Turn turn = 0;
    /// That of the nearest change since the last visit.
    Distance distance = 0;
    bool needsInference = false;
    bool hasRetries = false;
    /// Before its first visit, its readers have had none either.
    bool readersNeedNews = false;

    static NodeState unlisted(Turn turn) { return {turn, noNews, false, false, true}; }
    bool isListed() const { return distance != noNews || hasRetries; }
  };

  struct Entry {
    Turn turn;
    Node* node;

    bool operator>(const Entry& other) const { return turn > other.turn; }
  };

  static Distance reachOf(const RuleInfo& rule);
  /// Whether a change at that distance can make any rule due at `root`.
  bool concerns(const Node& root, Distance distance) const;
  bool travelsOnFrom(Distance distance) const { return distance < range_; }

  void startOver(bool infers);
  bool hasTurn(const Node& node) const { return states_[node.id()].turn != 0; }
  void listFirst(Node& node);
  void listUnswept();
  void advanceSweep();
  Node* sweep();
  NodeState& list(Node& node);
  void listInThisRound(Entry entry);
  Entry takeLatecomer();
  void catchUp(Node& node, bool needsInference, llvm::function_ref<void(const GraphChange&)> onInferred);
  bool isRetried(size_t rule) const;
  /// It has no node if none is left.
  Entry takeNext();
  bool startRound();

  void giveTurn(const Node& added);
  void makeRoomForStates();
  void holdBack(const Value& widelyRead, Distance distance);
  void passOn(Node& node, Distance distance);
  void announce(Node& node, Distance toReaders);
  void tellReaders(const Value& value, Distance distance);

  Model& model_;
  llvm::ArrayRef<ActiveRule> rules_;
  /// For each rule, the greatest distance at which a change can matter to it.
  std::vector<Distance> reaches_;
  /// News goes on from any lesser distance.
  Distance range_ = 0;
  /// One more than the longest reach of the rules with such a root, or 0: by op, and for any op.
  std::vector<Distance> horizons_;
  Distance horizonOfAnyOp_ = 0;

  /// By the id of a node.
  std::vector<NodeState> states_;
  llvm::DenseMap<const Node*, llvm::SmallVector<const RuleInfo*, 1>> retries_;
  uint32_t lastSerial_ = 0;

  /// The first round follows the main graph itself for as long as rewrites stay behind it, which saves a walk
  /// through memory. The nodes from this one on count as listed, but have no turn yet. Null if there is none.
  Node* unswept_ = nullptr;
  /// It goes ahead of the sweep, to fetch what lies outside the nodes.
  const Node* scout_ = nullptr;
  uint32_t lastPlace_ = 0;

  /// What is left of this round: `round_` from `position_` on, and the nodes that were listed in time for it.
  std::vector<Entry> round_;
  size_t position_ = 0;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> latecomers_;
  /// A node with a later one was built in this round, and waits for the next. Between rounds it is 0.
  uint32_t lastSerialOfRound_ = 0;
  std::vector<Entry> nextRound_;

  /// News waits for the rounds to run out where it would fan out, so that a long run of rewrites at one place
  /// visits what lies below it once. First come the nodes from which it goes on to distant readers, and when
  /// those are done too, the values with many readers.
  /// The former go with their ids, by which a node that has been recycled is told.
  std::vector<std::pair<Node*, uint32_t>> distantNews_;
  llvm::DenseMap<const Value*, Distance> widelyReadNews_;

  // Of the current visit.
  Turn turn_ = 0;
  Distance distance_ = noNews;
  bool hasRetries_ = false;
  llvm::SmallVector<const RuleInfo*, 1> retried_;
};

} // namespace rulec
