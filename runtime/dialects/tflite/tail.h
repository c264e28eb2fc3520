// The bytes after the FlatBuffer that none of its fields refers to.
#pragma once

#include "runtime/dialects/tflite/records.h"

namespace rulec::tflite_format {

struct Tail {
  /// From the first such byte to the end of the file. Empty if there is only padding.
  llvm::StringRef bytes;
  size_t start = 0;
  /// It is not just a zip archive, so something may know it by its offset, as ops do an accelerator's code.
  bool isPinned = false;
};

Tail tailOf(const FileRecord& file);

} // namespace rulec::tflite_format
