#pragma once

#include "compiler/check/program.h"
#include "compiler/syntax/ast.h"

#include <map>

namespace rulec {
class Dialect;
} // namespace rulec

namespace rulec::check {

/// The files that each file imports directly.
using Imports = std::map<const ast::File*, std::vector<const ast::File*>>;

/// Checks `files`, which are in order of path, against a dialect. The program is of use only if no error
/// has been reported.
Program checkProgram(llvm::ArrayRef<const ast::File*> files, const Imports& imports, const Dialect& dialect,
                     Diagnostics& diagnostics);

} // namespace rulec::check
