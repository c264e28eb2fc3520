#include "runtime/support/misspelling.h"

#include "runtime/support/error.h"

#include <algorithm>
#include <tuple>

namespace rulec {

std::optional<llvm::StringRef> nearestSpelling(llvm::StringRef typed,
                                               llvm::ArrayRef<llvm::StringRef> candidates) {
  // A third of the letters may be wrong, but never all of them.
  const unsigned limit = typed.size() < 2 ? 0 : (typed.size() + 2) / 3;
  std::optional<std::tuple<unsigned, unsigned, llvm::StringRef>> best;
  for (const llvm::StringRef candidate : candidates) {
    if (candidate == typed)
      continue;
    unsigned distance = typed.edit_distance_insensitive(candidate, true, limit + 1);
    // Two letters that changed places are one slip.
    if (distance == 2 && std::ranges::is_permutation(typed, candidate))
      distance = 1;
    if (distance > limit)
      continue;
    const std::tuple rank(distance, typed.edit_distance(candidate), candidate);
    if (!best || rank < *best)
      best = rank;
  }
  if (!best)
    return std::nullopt;
  return std::get<llvm::StringRef>(*best);
}

std::string didYouMean(llvm::StringRef typed, llvm::ArrayRef<llvm::StringRef> candidates) {
  const std::optional<llvm::StringRef> nearest = nearestSpelling(typed, candidates);
  return nearest ? fmt::format("; did you mean '{}'?", *nearest) : "";
}

} // namespace rulec
