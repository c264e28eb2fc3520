// The metadata entries that refer to tensors or ops by number, and so do not outlast a rewrite as they are.
#pragma once

#include "runtime/dialects/tflite/records.h"

namespace rulec::tflite_format {

/// The buffers that either list of metadata names.
llvm::SmallVector<int64_t> metadataBuffers(const Table& root);

/// What an entry holds once the model has become `subgraphs`. Fails if it cannot be brought up to date.
llvm::Expected<std::string> updateMetadata(llvm::StringRef name, llvm::StringRef bytes,
                                           llvm::ArrayRef<WrittenSubgraph> subgraphs);

} // namespace rulec::tflite_format
