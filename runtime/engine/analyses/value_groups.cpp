#include "runtime/engine/analyses/value_groups.h"

#include "runtime/ir/model.h"

namespace rulec {

uint32_t ValueGroups::slotOf(const Value& value) const {
  const uint32_t id = value.producer()->id();
  return id < firstSlots_.size() && firstSlots_[id] != 0 ? firstSlots_[id] + value.position() : 0;
}

Value* ValueGroups::insert(Value& value, uint64_t key) {
  const Node& node = *value.producer();
  if (node.id() >= firstSlots_.size())
    firstSlots_.resize(node.graph()->model().nodeIdLimit());
  if (uint32_t& firstSlot = firstSlots_[node.id()]; firstSlot == 0) {
    firstSlot = firstPlaces_.size();
    firstPlaces_.resize(firstSlot + node.results().size());
  }

  Group*& group = byKey_[{node.graph(), key}];
  if (!group)
    group = &groups_.emplace_back();
  const size_t size = group->size();
  // Values mostly come in order, and then take constant time.
  const auto position = group->insert(group->end(), &value);
  if (group->size() > size) {
    uint32_t& first = firstPlaces_[slotOf(value)];
    places_.push_back({group, position, first});
    first = places_.size() - 1;
  }
  return *group->rbegin() == &value ? nullptr : *std::next(position);
}

void ValueGroups::erase(const Value& value) {
  for (uint32_t place = std::exchange(firstPlaces_[slotOf(value)], 0); place != 0;
       place = places_[place].next)
    places_[place].group->erase(places_[place].position);
}

const ValueGroups::Group* ValueGroups::find(const Graph& graph, uint64_t key) const {
  return byKey_.lookup({&graph, key});
}

const ValueGroups::Group* ValueGroups::groupOf(const Value& value) const {
  return places_[firstPlaces_[slotOf(value)]].group;
}

} // namespace rulec
