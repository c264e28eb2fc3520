#pragma once

#include "runtime/support/list.h"
#include "runtime/support/name.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec {

/// What each `option` is in one run, as rules read it.
struct OptionValues {
  /// By the id of the name.
  llvm::DenseMap<uint32_t, Word> words;
  /// Holds the strings and lists among them.
  Arena arena;
};

} // namespace rulec
