// The elements of a tensor of strings, in the layout that `Tensor` gives them.
#pragma once

#include "runtime/tensor/tensor.h"

#include <llvm/Support/Endian.h>

#include <string>

namespace rulec {

inline void appendStringElement(std::string& bytes, llvm::StringRef element) {
  char length[sizeof(uint64_t)];
  llvm::support::endian::write64le(length, element.size());
  bytes.append(length, sizeof(length)).append(element);
}

template <typename Fn> void forEachStringElement(const Tensor& tensor, Fn visit) {
  for (llvm::StringRef rest = tensor.bytes(); !rest.empty();) {
    const uint64_t length = llvm::support::endian::read64le(rest.data());
    visit(rest.substr(sizeof(length), length));
    rest = rest.substr(sizeof(length) + length);
  }
}

} // namespace rulec
