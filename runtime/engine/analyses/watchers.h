#pragma once

#include "runtime/engine/analyses/analysis.h"
#include "runtime/engine/analyses/pool.h"
#include "runtime/engine/analyses/side_tables.h"

namespace rulec {

/// The attempts that got an answer which rests on a node.
class Watchers {
public:
  /// Notes the current attempt.
  void add(const Node& node, const Retries& retries);
  /// Has them made again, and forgets them. So no more are woken than questions were asked.
  void wake(Node& node, Retries& retries);

private:
  struct Entry {
    Attempt attempt;
    /// The root has another once its memory has been reused.
    uint32_t rootId = 0;
    uint32_t next = 0;

    bool isCurrent() const { return attempt.root->isLive() && attempt.root->id() == rootId; }
  };

  /// Some rules ask about nearly every root. So the first eight that ask about their root get a bit each.
  bool addAtRoot(const Attempt& attempt);

  llvm::SmallVector<const RuleInfo*, 8> rulesWithBits_;
  NodeTable<uint8_t> bits_;
  /// The other attempts form a list for each node.
  NodeTable<uint32_t> firsts_;
  Pool<Entry> entries_;
};

} // namespace rulec
