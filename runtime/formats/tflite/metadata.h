// The metadata entries that refer to tensors or ops by number, and so do not outlast a rewrite as they are.
#pragma once

#include "runtime/formats/tflite/records.h"

namespace rulec::tflite_format {

/// The buffers that either list of metadata names.
llvm::SmallVector<int64_t> metadataBuffers(const Table& root);

/// What an entry holds once `model` has been rewritten; nothing if it is to be dropped. Fails if the model
/// depends on an entry that cannot be brought up to date.
llvm::Expected<std::optional<llvm::StringRef>> updateMetadata(llvm::StringRef name, llvm::StringRef bytes,
                                                              Model& model);

} // namespace rulec::tflite_format
