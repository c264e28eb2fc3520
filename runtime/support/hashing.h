// Hashing of single words, for which `llvm::hash_combine` takes ten times as long.
#pragma once

#include <cstdint>

namespace rulec {

/// Different numbers stay different, and each bit bears on the upper half.
inline uint64_t scrambled(uint64_t number) {
  constexpr uint64_t odd = 0x9e37'79b9'7f4a'7c15;
  number *= odd;
  return (number ^ number >> 32) * odd;
}

/// With one argument fixed, different values of the other give different hashes.
inline uint64_t hashWith(uint64_t hash, uint64_t word) { return scrambled(scrambled(hash) ^ word); }
inline uint64_t hashWith(uint64_t hash, const void* address) {
  return hashWith(hash, reinterpret_cast<uintptr_t>(address));
}

} // namespace rulec
