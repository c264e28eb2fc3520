#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::onnx_format {

/// Whether `op` is among `patterns`: names that spaces separate, where a final `*`, after three letters or
/// more, stands for any ending.
inline bool isAmong(llvm::StringRef op, llvm::StringRef patterns) {
  // Each node is looked up in dozens of lists, and this rules out nearly all of them.
  if (std::string_view(patterns).find(op.take_front(3)) == std::string_view::npos)
    return false;
  return llvm::any_of(llvm::split(patterns, ' '), [&](llvm::StringRef pattern) {
    return pattern.consume_back("*") ? op.starts_with(pattern) : op == pattern;
  });
}

} // namespace rulec::onnx_format
