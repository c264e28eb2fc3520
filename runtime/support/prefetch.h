#pragma once

#include <cstddef>
#include <cstdint>

namespace rulec {

/// Starts to load `Size` bytes that lie `offset` from `base`, which need not be mapped.
///
/// GCC takes a function that does nothing else for one without effect, and drops its calls unless it has
/// inlined them early. So a caller has to do other work too.
template <size_t Size> [[gnu::always_inline]] inline void prefetch(const void* base, ptrdiff_t offset = 0) {
  constexpr size_t cacheLine = 64;
  const uintptr_t start = reinterpret_cast<uintptr_t>(base) + offset;
#pragma GCC unroll 16
  for (size_t line = 0; line < Size; line += cacheLine)
    __builtin_prefetch(reinterpret_cast<void*>(start + line)); // NOLINT(performance-no-int-to-ptr)
}

} // namespace rulec
