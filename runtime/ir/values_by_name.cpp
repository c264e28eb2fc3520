#include "runtime/ir/values_by_name.h"

#include <llvm/Support/xxhash.h>

#include <utility>

namespace rulec {
namespace {

constexpr size_t slotsPerValue = 2;

uint32_t hashOfName(llvm::StringRef name) { return llvm::xxh3_64bits(name); }

} // namespace

template <typename Predicate> size_t ValuesByName::probe(uint32_t hash, Predicate matches) const {
  size_t index = homeOf(hash);
  while (slots_[index].number != 0 && !matches(slots_[index]))
    index = index + 1 == slots_.size() ? 0 : index + 1;
  return index;
}

size_t ValuesByName::slotFor(llvm::StringRef name, uint32_t hash) const {
  return probe(hash, [&](Slot slot) { return slot.hash == hash && values_[slot.number - 1]->name == name; });
}

void ValuesByName::reserve(size_t count) {
  const size_t size = slotsPerValue * count;
  if (size <= slots_.size())
    return;
  values_.reserve(count);
  for (const Slot slot : std::exchange(slots_, HugePageVector<Slot>(size)))
    if (slot.number != 0)
      slots_[probe(slot.hash, [](Slot) { return false; })] = slot;
}

void ValuesByName::prefetch(llvm::StringRef name) const {
  __builtin_prefetch(slots_.data() + homeOf(hashOfName(name)));
}

Value* ValuesByName::find(llvm::StringRef name) const {
  if (values_.empty())
    return nullptr;
  if (values_.back()->name == name)
    return values_.back();
  const Slot slot = slots_[slotFor(name, hashOfName(name))];
  return slot.number == 0 ? nullptr : values_[slot.number - 1];
}

bool ValuesByName::insert(Value& value) {
  // A few more than were reserved for only make the table a little fuller. A search needs an empty slot to
  // end.
  if (4 * (values_.size() + 1) > 3 * slots_.size())
    reserve(values_.size() * 3 / 2 + 1);
  const uint32_t hash = hashOfName(value.name);
  Slot& slot = slots_[slotFor(value.name, hash)];
  if (slot.number != 0)
    return false;
  values_.push_back(&value);
  slot = {hash, static_cast<uint32_t>(values_.size())};
  return true;
}

} // namespace rulec
