// Between ONNX's text syntax and an encoded `ModelProto`.
#pragma once

#include "runtime/support/limits.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace rulec::onnx_format {

/// Errors have a line and a column.
llvm::Expected<std::string> parseText(llvm::StringRef text, const Limits& limits);

/// The model must have no external data. Fails unless the text reads back as the same model.
llvm::Expected<std::string> printText(llvm::StringRef model, const Limits& limits);

} // namespace rulec::onnx_format
