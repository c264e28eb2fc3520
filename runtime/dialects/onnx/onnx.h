// ONNX: its ops, and its binary and text files. This header is public.
#pragma once

#include "runtime/io/files/format.h"

#include <llvm/Support/MemoryBuffer.h>

#include <string>

namespace rulec::onnx_format {

const Dialect& dialect();

/// `.onnx`
const Format& binaryFormat();
/// `.onnxtxt`
const Format& textFormat();

/// Reads a serialized model, and keeps `bytes`, of which the weights are views. The model may have external
/// data only if the `folder` that holds it is given.
llvm::Expected<std::unique_ptr<Model>> readBytes(std::unique_ptr<llvm::MemoryBuffer> bytes,
                                                 const Limits& limits,
                                                 std::optional<llvm::StringRef> folder = std::nullopt);
/// Reads a copy of `bytes`.
llvm::Expected<std::unique_ptr<Model>> readBytes(llvm::StringRef bytes, const Limits& limits);

/// Serializes `model` with all its tensors inside. Values that lack a name get one.
llvm::Expected<std::string> writeBytes(Model& model);

} // namespace rulec::onnx_format
