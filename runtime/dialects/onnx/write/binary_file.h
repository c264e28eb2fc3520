#pragma once

#include "runtime/dialects/onnx/records.h"
#include "runtime/io/files/transaction.h"

namespace rulec::onnx_format {

/// Protobuf cannot read a larger message.
inline constexpr uint64_t maxModelBytes = INT32_MAX;

/// Adds the model file, and a data file if the model had any or would exceed `maxBytes` without.
llvm::Error addBinaryFile(Model& model, Transaction& transaction, uint64_t maxBytes = maxModelBytes);

/// Whether the very file that was read would still be this model at `path`: nothing has changed, and with
/// external data `path` is that file.
bool canCopyOriginal(const Model& model, llvm::StringRef path);
/// If so, adds the `bytes` of that file.
llvm::Error addOriginal(const ModelRecord& record, llvm::StringRef bytes, Transaction& transaction);

} // namespace rulec::onnx_format
