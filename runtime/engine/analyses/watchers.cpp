#include "runtime/engine/analyses/watchers.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <climits>

namespace rulec {

bool Watchers::addAtRoot(const Attempt& attempt) {
  const size_t bit = llvm::find(rulesWithBits_, attempt.rule) - rulesWithBits_.begin();
  if (bit == CHAR_BIT)
    return false;
  if (bit == rulesWithBits_.size())
    rulesWithBits_.push_back(attempt.rule);
  bits_[*attempt.root] |= 1U << bit;
  return true;
}

void Watchers::add(const Node& node, const Retries& retries) {
  const Attempt& attempt = retries.current;
  if (!attempt.root || (attempt.root == &node && addAtRoot(attempt)))
    return;
  uint32_t& first = firsts_[node];
  // Mostly the root of the one before has gone for the answer that it got.
  while (first != 0 && !entries_[first].isCurrent())
    first = entries_.release(first);
  if (entries_[first].attempt != attempt)
    first = entries_.add({attempt, attempt.root->id(), first});
}

void Watchers::wake(Node& node, Retries& retries) {
  for (unsigned bits = bits_.take(node); bits != 0 && node.isLive(); bits &= bits - 1)
    retries.soon.push_back({&node, rulesWithBits_[std::countr_zero(bits)]});
  for (uint32_t entry = firsts_.take(node); entry != 0; entry = entries_.release(entry))
    if (entries_[entry].isCurrent())
      retries.soon.push_back(entries_[entry].attempt);
}

} // namespace rulec
