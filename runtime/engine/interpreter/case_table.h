#pragma once

#include "runtime/engine/interpreter/bytecode.h"

#include <bit>

namespace rulec::bytecode {

/// The cases of all the switches of a program, hashed, so that a switch takes the same time however wide it
/// is. Most look-ups miss, so the table is kept sparse.
class CaseTable {
public:
  explicit CaseTable(llvm::ArrayRef<Case> cases)
      : slots_(std::bit_ceil((3 * cases.size()) + 1)), mask_(slots_.size() - 1) {
    for (const Case& each : cases)
      slots_[slotOf(each.number, each.value.word)] = {each.value.word, each.number, each.target};
  }

  Address targetOf(Cell number, Word value, Address otherwise) const {
    const Slot& slot = slots_[slotOf(number, value)];
    return slot.number == 0 ? otherwise : slot.target;
  }

private:
  struct Slot {
    Word value{};
    /// 0 while it is free.
    Cell number = 0;
    Address target = 0;
  };

  /// The slot that has the case, or else the free one in which it belongs.
  size_t slotOf(Cell number, Word value) const {
    constexpr uint64_t goldenRatio = 0x9e37'79b9'7f4a'7c15;
    const uint64_t key = static_cast<uint64_t>(value) + (uint64_t{number} << 16);
    size_t index = (key * goldenRatio >> 40) & mask_;
    while (slots_[index].number != 0 && (slots_[index].number != number || slots_[index].value != value))
      index = (index + 1) & mask_;
    return index;
  }

  std::vector<Slot> slots_;
  size_t mask_;
};

} // namespace rulec::bytecode
