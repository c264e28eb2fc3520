// Searches for a graph on which a rule is wrong.
#pragma once

#include "compiler/compile.h"

namespace rulec::verify {

enum class Verdict : uint8_t {
  /// It fired, and was right each time.
  Holds,
  Refuted,
  /// It fired on no graph that runs.
  Unexercised,
  /// It matches or builds an op that cannot run, for want of a body.
  Skipped,
};

llvm::StringRef spelling(Verdict verdict);

struct VerifyOptions {
  uint64_t seed = 0;
  /// How many distinct instances are enough for one rule.
  size_t effort = 500;
  /// Whether rules that change rounding get infinite, huge, tiny and cancelling constants, and the others a
  /// reader that shows the sign of zero.
  bool triesInfinities = false;
  /// Whether a rule that is skipped gets a warning, and not an error.
  bool allowsSkipped = false;
  /// If set, a folder that gets each pair of models, in a folder for the dialect and one for the rule.
  std::string folder;
  /// The values of the rules' own options. They must have passed `checkSettings`.
  OptionSettings ofRules;
};

struct RuleReport {
  Verdict verdict = Verdict::Skipped;
  /// Distinct instances on which the rule fired and both sides agreed or, without a body, were written.
  size_t instances = 0;
  /// Distinct instances on which it fired, but whose original does not run or has no defined result.
  size_t leftOut = 0;
};

/// Reports a rule that does not hold to `diagnostics`. The result depends only on the rule, its tests and the
/// options. Fails if the runtime cannot be loaded or a file cannot be written.
llvm::Expected<RuleReport> verifyRule(const CompiledRules& rules, size_t rule, const VerifyOptions& options,
                                      Diagnostics& diagnostics);

} // namespace rulec::verify
