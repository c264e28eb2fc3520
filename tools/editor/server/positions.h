// The protocol counts lines from 0, and columns in UTF-16 code units.
#pragma once

#include "compiler/source/diagnostics.h"

#include <llvm/Support/LSP/Protocol.h>

namespace rulec::lsp {

/// A position past the end of its line, or of the text, means that end.
const char* toPointer(llvm::StringRef text, llvm::lsp::Position position);

/// `span` must lie in `text`.
llvm::lsp::Range toRange(llvm::StringRef text, Span span);

} // namespace rulec::lsp
