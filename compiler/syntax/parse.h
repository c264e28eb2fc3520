#pragma once

#include "compiler/syntax/ast.h"
#include "runtime/support/limits.h"

namespace rulec {

struct ParseOptions {
  /// If false, `test` items are passed over without being parsed.
  bool parseTests = true;
};

/// Both report every syntax error, and return what could be understood.
ast::File parseRules(const SourceFile& source, const Limits& limits, Diagnostics& diagnostics,
                     ParseOptions options = {});
ast::File parseGraph(const SourceFile& source, const Limits& limits, Diagnostics& diagnostics);

/// The names on a file's `dialect` line, found without parsing the rest. Empty if there is no such line.
std::vector<std::string> peekDialects(const SourceFile& source);

} // namespace rulec
