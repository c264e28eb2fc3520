#include "runtime/engine/analyses/watchers.h"

#include "runtime/ir/model.h"

namespace rulec {

void Watchers::add(const Node& node, const Retries& retries) {
  if (node.id() >= firsts_.size())
    firsts_.resize(node.graph()->model().nodeIdLimit());
  uint32_t& first = firsts_[node.id()];
  if (!retries.current.root || entries_[first].attempt == retries.current)
    return;
  entries_.push_back({retries.current, first});
  first = entries_.size() - 1;
}

void Watchers::wake(const Node& node, Retries& retries) {
  if (node.id() >= firsts_.size())
    return;
  for (uint32_t entry = std::exchange(firsts_[node.id()], 0); entry != 0; entry = entries_[entry].next)
    retries.soon.push_back(entries_[entry].attempt);
}

} // namespace rulec
