#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace rulec::tflite_format {

/// The bytes that followed a model at position `from`, made fit to stand at `to`. They are mostly a zip
/// archive of label files, whose directory counts from the start of the file.
llvm::Expected<std::string> moveAppendedBytes(llvm::StringRef bytes, size_t from, size_t to);

} // namespace rulec::tflite_format
