// Bytes under a key, in the user's cache folder.
//
// Nothing here reports a failure. What cannot be stored is not there later, and what cannot be trusted is not
// there now. Any number of processes may use the folder at once.
#pragma once

#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/MemoryBuffer.h>

namespace rulec::cache {

using Digest = llvm::BLAKE3Result<>;

/// Just what was stored under `key` by this user, or null.
std::unique_ptr<llvm::MemoryBuffer> fetch(const Digest& key);

/// Makes room by dropping the entries that have gone unused the longest.
void store(const Digest& key, llvm::StringRef content);

} // namespace rulec::cache
