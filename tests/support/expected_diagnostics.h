// Compares diagnostics with those that a test file expects of itself.
//
// An expectation is a comment on a line of its own. It refers to the nearest line above that is neither blank
// nor a comment:
//
//     let n = 1 +
//     // error@12: expected an expression after '+'
//
// `warning@` and `note@` work the same way. The column and the message must match exactly.
#pragma once

#include "compiler/source/diagnostics.h"

namespace rulec::test {

/// A line for each expectation in `file` that was not met, and for each diagnostic or note that it does not
/// expect. Notes that point outside `file` cannot be expected, and are left out.
std::vector<std::string> findMismatches(const SourceFile& file, const Diagnostics& diagnostics);

} // namespace rulec::test
