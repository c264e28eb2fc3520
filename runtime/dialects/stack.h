#pragma once

#include "runtime/engine/driver/rule_set.h"

#include <vector>

namespace rulec {

class Dialect;
class Format;

/// What one folder of runtime/dialects gives rulec. The registry calls `Stack rulec::stacks::FOLDER()` once.
struct Stack {
  std::vector<const Dialect*> dialects;
  std::vector<const Format*> formats = {};
};

/// Declares `rules::FOLDERBodies(dialect)`, which the build makes of the stack's folder `bodies`.
#define RULEC_DECLARE_BODIES(folder)                                                                         \
  namespace rulec::rules {                                                                                   \
  const RuleSet* folder##Bodies(llvm::StringRef dialect);                                                    \
  }

} // namespace rulec
