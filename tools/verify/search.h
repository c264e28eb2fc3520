// Finds instances on which a rule fires.
#pragma once

#include "tools/verify/hints.h"

#include <llvm/ADT/MapVector.h>

namespace rulec::verify {

/// An instance on which the rule fires.
struct Find {
  Instance instance;
  Probe probe;
  uint64_t fingerprint = 0;
  /// A variant of another is run, but neither counted nor kept: what is odd in it would hide other mistakes.
  bool isVariant = false;
};

/// Starts from the pattern, from an example or from an earlier find, and climbs through the rule's tests.
class Search {
public:
  Search(const Subject& subject, uint64_t seed) : subject_(subject), random_(seed) {}

  std::optional<Find> climb();
  /// Edits an instance until the rule fires, or `patience` edits in a row have brought no progress.
  std::optional<Find> climbFrom(Instance instance, unsigned patience);
  /// Makes a find one to start from.
  void keep(Find find);
  /// One attempt at a simpler instance that fires too.
  std::optional<Find> simplify(const Instance& instance);
  /// Those that fire too, of a few with numbers at the limits of floats, or with resized inputs.
  std::vector<Find> variantsOf(const Instance& instance);

  /// How many instances have been tried, which is the measure of effort.
  size_t attempts() const { return attempts_; }
  /// How many of the plan's statements those have run.
  size_t statements() const { return statements_; }

private:
  std::optional<Find> evaluate(Instance instance);
  Instance start();
  void follow(Instance& instance, const Probe& probe);

  const Subject& subject_;
  Random random_;
  size_t attempts_ = 0;
  size_t statements_ = 0;
  size_t examplesUsed_ = 0;
  /// By the way through the rule, so that a rare way gets as much attention as a common one.
  llvm::MapVector<uint64_t, std::vector<Find>> kept_;
};

} // namespace rulec::verify
