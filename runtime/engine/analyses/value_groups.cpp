#include "runtime/engine/analyses/value_groups.h"

#include "runtime/support/hashing.h"

namespace rulec {

uint64_t ValueGroups::tagOf(const Graph& graph, uint64_t key) { return hashWith(key, &graph); }

uint32_t ValueGroups::findTree(const Graph& graph, uint64_t tag) const {
  for (uint32_t tree = buckets_[bucketOf(tag)]; tree != 0; tree = trees_[tree].next)
    if (trees_[tree].tag == tag && members_[trees_[tree].ends[Later]].value->producer()->graph() == &graph)
      return tree;
  return 0;
}

uint32_t ValueGroups::addTree(uint64_t tag) {
  if (trees_.limit() > buckets_.size()) {
    buckets_.assign(4 * buckets_.size(), 0);
    for (uint32_t tree = 1; tree < trees_.limit(); ++tree)
      if (trees_[tree].size > 0)
        trees_[tree].next = std::exchange(buckets_[bucketOf(trees_[tree].tag)], tree);
  }
  uint32_t& bucket = buckets_[bucketOf(tag)];
  return bucket = trees_.add({.tag = tag, .next = bucket});
}

void ValueGroups::removeTree(uint32_t tree) {
  uint32_t* link = &buckets_[bucketOf(trees_[tree].tag)];
  while (*link != tree)
    link = &trees_[*link].next;
  *link = trees_.release(tree);
}

uint32_t ValueGroups::neighbourOf(uint32_t member, Side side) const {
  if (member == trees_[members_[member].tree].ends[side])
    return 0;
  if (uint32_t below = members_[member].children[side]; below != 0) {
    while (members_[below].children[1 - side] != 0)
      below = members_[below].children[1 - side];
    return below;
  }
  while (members_[members_[member].parent].children[side] == member)
    member = members_[member].parent;
  return members_[member].parent;
}

uint32_t& ValueGroups::linkTo(uint32_t member) {
  const uint32_t parent = members_[member].parent;
  if (parent == 0)
    return trees_[members_[member].tree].root;
  auto& siblings = members_[parent].children;
  return siblings[siblings[Later] == member ? Later : Earlier];
}

void ValueGroups::rotateUp(uint32_t member) {
  const uint32_t parent = members_[member].parent;
  const Side side = members_[parent].children[Later] == member ? Later : Earlier;
  linkTo(parent) = member;
  members_[member].parent = std::exchange(members_[parent].parent, member);
  const uint32_t between = std::exchange(members_[member].children[1 - side], parent);
  members_[parent].children[side] = between;
  if (between != 0)
    members_[between].parent = parent;
}

uint32_t ValueGroups::climb(uint32_t finger, const Value& value) const {
  const Side side = sideOf(value, finger);
  for (uint32_t below = finger; members_[below].parent != 0; below = members_[below].parent) {
    const uint32_t above = members_[below].parent;
    if (members_[above].children[side] == below)
      continue;
    if (members_[above].value != &value && sideOf(value, above) != side)
      break;
    finger = above;
  }
  return finger;
}

/// Returns its member, which it may have had already.
uint32_t ValueGroups::join(uint32_t tree, Value& value) {
  Tree& group = trees_[tree];
  uint32_t parent = group.ends[Later];
  Side side = Later;
  // Values mostly come in order, and then take constant time.
  if (parent != 0 && !isEarlier(members_[parent].value, &value)) {
    for (uint32_t below = climb(group.finger, value); below != 0; below = members_[parent].children[side]) {
      parent = below;
      if (members_[parent].value == &value)
        return parent;
      side = sideOf(value, parent);
    }
  }

  uint32_t& first = firstMembers_[value];
  const auto priority = static_cast<uint32_t>(scrambled(++joined_) >> 32);
  const uint32_t member = first = members_.add({&value, tree, parent, {}, first, priority});
  group.finger = member;
  if (group.size++ == 0) {
    group.ends = {member, member};
    return group.root = member;
  }
  members_[parent].children[side] = member;
  if (group.ends[side] == parent)
    group.ends[side] = member;
  while (members_[member].parent != 0 && members_[members_[member].parent].priority < priority)
    rotateUp(member);
  return member;
}

void ValueGroups::leave(uint32_t member) {
  const uint32_t tree = members_[member].tree;
  Tree& group = trees_[tree];
  if (--group.size == 0)
    return removeTree(tree);
  if (group.ends[Earlier] == member)
    group.ends[Earlier] = neighbourOf(member, Later);
  else if (group.ends[Later] == member)
    group.ends[Later] = neighbourOf(member, Earlier);

  const auto child = [&](Side side) { return members_[member].children[side]; };
  while (child(Earlier) != 0 && child(Later) != 0)
    rotateUp(child(members_[child(Earlier)].priority > members_[child(Later)].priority ? Earlier : Later));
  const uint32_t heir = child(child(Earlier) != 0 ? Earlier : Later);
  linkTo(member) = heir;
  group.finger = heir != 0 ? heir : members_[member].parent;
  if (heir != 0)
    members_[heir].parent = members_[member].parent;
}

Value* ValueGroups::insert(Value& value, uint64_t key) {
  const Graph& graph = *value.producer()->graph();
  const uint64_t tag = tagOf(graph, key);
  const uint32_t tree = findTree(graph, tag);
  const uint32_t member = join(tree != 0 ? tree : addTree(tag), value);
  return members_[neighbourOf(member, Later)].value;
}

void ValueGroups::eraseMembers(const Value& value) {
  for (uint32_t member = firstMembers_.take(value); member != 0; member = members_.release(member))
    leave(member);
}

} // namespace rulec
