#pragma once

#include "runtime/engine/driver/rule_set.h"

namespace rulec::property {

/// A rule that never fires. Wherever it is tried, it asks the run's analyses about every value, and compares
/// their answers with those of analyses that are built on the spot.
class Auditor final : public RuleSet {
public:
  /// It runs in the pass of that name, and adds each difference to `faults`.
  Auditor(std::string pass, std::vector<std::string>& faults);

  std::unique_ptr<Matcher> createMatcher() const override;

private:
  std::vector<std::string>& faults_;
};

} // namespace rulec::property
