// TFLite Micro's `OfflineMemoryAllocation`: three words, of which the last is a count, and then an offset
// into the arena for each tensor of each subgraph. For an offset of -1, the runtime finds a place itself.
#pragma once

#include "runtime/dialects/tflite/records.h"

namespace rulec::tflite_format {

/// A tensor keeps its offset if it is as large as before, lives no longer, and no new op touches it. The
/// others are left to the runtime. Fails if a custom op has one of those, since a command stream such as
/// Ethos-U's holds the offsets too.
llvm::Expected<llvm::SmallVector<int64_t>> updateMemoryPlan(llvm::ArrayRef<int64_t> plan,
                                                            llvm::ArrayRef<WrittenSubgraph> subgraphs);

} // namespace rulec::tflite_format
