#pragma once

#include "runtime/formats/onnx/records.h"

namespace rulec::onnx_format {

/// Protobuf cannot read a larger message.
inline constexpr uint64_t maxModelBytes = INT32_MAX;

/// Writes the model file, and a data file if the model had any or would exceed `maxBytes` without.
llvm::Error writeBinaryFile(Model& model, llvm::StringRef path, uint64_t maxBytes = maxModelBytes);

bool isInputDataFile(const ModelRecord& record, llvm::StringRef path);

/// Whether the very file that was read would still be this model at `path`: nothing has changed, and with
/// external data `path` is that file.
bool canCopyOriginal(const Model& model, llvm::StringRef path);

} // namespace rulec::onnx_format
