#pragma once

#include <llvm/Support/Error.h>

#include <cstdio>

namespace rulec::lsp {

/// Speaks the Language Server Protocol until the client says `exit` or hangs up.
llvm::Error serve(std::FILE* in, llvm::raw_ostream& out);

} // namespace rulec::lsp
