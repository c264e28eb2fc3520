#include "runtime/engine/analyses/value_groups.h"

namespace rulec {

Value* ValueGroups::insert(Value& value, uint64_t key) {
  Group& group = groups_[{value.producer()->graph(), key}];
  const size_t size = group.size();
  // Values mostly come in order, and then take constant time.
  const auto position = group.insert(group.end(), &value);
  if (group.size() > size)
    places_[&value].push_back({key, position});
  return *group.rbegin() == &value ? nullptr : *std::next(position);
}

void ValueGroups::erase(const Value& value) {
  const auto places = places_.find(&value);
  if (places == places_.end())
    return;
  for (const auto& [key, position] : places->second) {
    const auto group = groups_.find({value.producer()->graph(), key});
    group->second.erase(position);
    if (group->second.empty())
      groups_.erase(group);
  }
  places_.erase(places);
}

const ValueGroups::Group* ValueGroups::find(const Graph& graph, uint64_t key) const {
  const auto group = groups_.find({&graph, key});
  return group == groups_.end() ? nullptr : &group->second;
}

const ValueGroups::Group* ValueGroups::groupOf(const Value& value) const {
  const auto places = places_.find(&value);
  return places == places_.end() ? nullptr : find(*value.producer()->graph(), places->second.front().key);
}

} // namespace rulec
