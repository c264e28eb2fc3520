// Lays out a rule file in the project's style. It works on the parser's tokens, so all that it can change is
// the space between them.
#pragma once

#include "compiler/source/diagnostics.h"
#include "runtime/support/limits.h"

namespace rulec::formatter {

/// Nothing if the file has syntax errors, which are reported. Lines end as its first one does.
std::optional<std::string> formatRules(const SourceFile& source, const Limits& limits,
                                       Diagnostics& diagnostics);

} // namespace rulec::formatter
