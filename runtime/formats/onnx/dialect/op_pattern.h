#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::onnx_format {

/// Whether `op` is among `patterns`: names that spaces separate, where a final `*` stands for any ending.
inline bool isAmong(llvm::StringRef op, llvm::StringRef patterns) {
  return llvm::any_of(llvm::split(patterns, ' '), [&](llvm::StringRef pattern) {
    return pattern.consume_back("*") ? op.starts_with(pattern) : op == pattern;
  });
}

} // namespace rulec::onnx_format
