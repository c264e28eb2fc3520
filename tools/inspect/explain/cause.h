// From the statement at which a match was given up to words about the rule and the model.
#pragma once

#include "tools/inspect/probe/stepper.h"

namespace rulec::explain {

struct Cause {
  /// The part of the rule that failed.
  Span span;
  /// It names nothing of the model, so misses of one kind have the same.
  std::string summary;
  /// What the model has instead.
  std::string facts;
  /// If it was inside an `fn` that the rule calls at `span`: where.
  Span insideHelper;
};

/// Must be called during `Stepper::declined`.
Cause causeOf(const probe::Stepper::Setback& setback, probe::Stepper& stepper);

} // namespace rulec::explain
