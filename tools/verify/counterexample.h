#pragma once

#include "tools/verify/judge.h"
#include "tools/verify/search.h"

namespace rulec::verify {

struct Counterexample {
  Instance instance;
  Outcome outcome;
};

/// Makes it as small and plain as it can be while it still shows the same kind of fault.
llvm::Error shrink(Counterexample& counterexample, Search& search, const Subject& subject,
                   const execute::Executor& executor);

/// An error at the rule's line, with a test to paste, the inputs and both outputs.
void report(const Counterexample& counterexample, const Subject& subject, Diagnostics& diagnostics);

/// Where the rule's name is written.
Span nameOf(const Subject& subject);

} // namespace rulec::verify
