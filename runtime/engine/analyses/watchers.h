#pragma once

#include "runtime/engine/analyses/analysis.h"

namespace rulec {

/// The attempts that got an answer which rests on a node.
class Watchers {
public:
  /// Notes the current attempt.
  void add(const Node& node, const Retries& retries);
  /// Has them made again, and forgets them. So no more are woken than questions were asked.
  void wake(const Node& node, Retries& retries);

private:
  /// They form lists, and are numbered from 1, so that 0 is none.
  struct Entry {
    Attempt attempt;
    uint32_t next = 0;
  };

  std::vector<Entry> entries_{1};
  /// By the id of a node.
  std::vector<uint32_t> firsts_;
};

} // namespace rulec
