#pragma once

#include "runtime/support/limits.h"

#include <llvm/Support/Error.h>

#include <cstdio>

namespace rulec::lsp {

/// Speaks the Language Server Protocol until the client says `exit` or hangs up.
llvm::Error serve(std::FILE* in, llvm::raw_ostream& out, const Limits& limits);

} // namespace rulec::lsp
