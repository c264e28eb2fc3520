#pragma once

#include <llvm/ADT/BitmaskEnum.h>

#include <cstdint>

namespace rulec {

/// What a rule may ask beyond its pattern, as far as the engine has to know that before it is asked.
enum class Questions : uint8_t {
  None = 0,
  /// Who reads a value, or what it evaluates to. So a change to the producer of any bound value matters.
  Producers = 1,
  /// Whether a value reaches a jump.
  Jumps = 2,
  LLVM_MARK_AS_BITMASK_ENUM(Jumps),
};
LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

inline bool includes(Questions all, Questions one) { return (all & one) == one; }

} // namespace rulec
