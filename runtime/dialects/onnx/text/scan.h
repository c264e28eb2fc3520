#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

namespace rulec::onnx_format {

/// The first offset from `start` on that `isWanted` accepts, outside of strings and comments; else `npos`.
/// The comments on the way go to `onComment`.
inline size_t findInCode(llvm::StringRef text, size_t start, llvm::function_ref<bool(size_t)> isWanted,
                         llvm::function_ref<void(llvm::StringRef)> onComment = nullptr) {
  for (size_t offset = start; offset < text.size(); ++offset) {
    if (text[offset] == '#') {
      const llvm::StringRef comment = text.substr(offset).split('\n').first;
      if (onComment)
        onComment(comment);
      offset += comment.size();
    } else if (text[offset] == '"') {
      for (++offset; offset < text.size() && text[offset] != '"'; ++offset)
        offset += text[offset] == '\\';
    } else if (isWanted(offset)) {
      return offset;
    }
  }
  return llvm::StringRef::npos;
}

} // namespace rulec::onnx_format
