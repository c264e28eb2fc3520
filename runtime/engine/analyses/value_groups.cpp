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

  Entry*& entry = byKey_[{node.graph(), key}];
  if (!entry)
    entry = &entries_.emplace_back(memory_.get());
  Group& group = entry->group;
  const size_t size = group.size();
  const auto position = group.insert(entry->hint, &value);
  if (group.size() > size) {
    uint32_t& first = firstPlaces_[slotOf(value)];
    places_.push_back({entry, position, first});
    first = places_.size() - 1;
  }
  entry->hint = *group.rbegin() == &value ? group.end() : std::next(position);
  return entry->hint == group.end() ? nullptr : *entry->hint;
}

void ValueGroups::erase(const Value& value) {
  for (uint32_t place = std::exchange(firstPlaces_[slotOf(value)], 0); place != 0;
       place = places_[place].next) {
    Entry& entry = *places_[place].entry;
    entry.hint = entry.group.erase(places_[place].position);
  }
}

const ValueGroups::Group* ValueGroups::find(const Graph& graph, uint64_t key) const {
  const Entry* entry = byKey_.lookup({&graph, key});
  return entry ? &entry->group : nullptr;
}

const ValueGroups::Group* ValueGroups::groupOf(const Value& value) const {
  const Entry* entry = places_[firstPlaces_[slotOf(value)]].entry;
  return entry ? &entry->group : nullptr;
}

} // namespace rulec
