// What the fuzzer does with an input, and what replaying a finding does.
#pragma once

#include <llvm/Support/Error.h>

namespace rulec::fuzz {

/// Saves `bytes` in `folder` as a file with that extension, and takes it through the command: rules through
/// the compiler and its tools, a model through its reader, the shipped rules and its writer. Any refusal is
/// fine. Fails if rulec cannot read what it wrote.
///
/// For PNNX, the first zero byte parts the two files.
llvm::Error exercise(llvm::StringRef extension, llvm::StringRef bytes, llvm::StringRef folder);

} // namespace rulec::fuzz
