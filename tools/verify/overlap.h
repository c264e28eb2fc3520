// Searches for graphs on which two rules both fire.
#pragma once

#include "tools/verify/search.h"

namespace rulec::verify {

/// Starts from the two patterns laid over each other, or from a test of either rule, and climbs through the
/// guards of both.
class OverlapSearch {
public:
  /// Both patterns must take each of `rootOps` as a root. If there is none, they take any op.
  OverlapSearch(const Subject& first, const Subject& second, llvm::ArrayRef<Name> rootOps)
      : subjects_{&first, &second}, searches_{Search(first, 0), Search(second, 1)}, rootOps_(rootOps) {}

  /// One try. The caller has yet to see whether both rules fire, and at one node.
  std::optional<Instance> next();

  /// How many instances have been tried.
  size_t attempts() const { return tries_ + searches_[0].attempts() + searches_[1].attempts(); }

private:
  std::optional<Instance> drawBoth(const Subject& base, const Subject& other);

  std::array<const Subject*, 2> subjects_;
  std::array<Search, 2> searches_;
  llvm::ArrayRef<Name> rootOps_;
  Random random_{2};
  size_t tries_ = 0;
};

} // namespace rulec::verify
