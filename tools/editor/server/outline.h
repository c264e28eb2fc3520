#pragma once

#include "tools/editor/server/document.h"

#include <llvm/Support/LSP/Protocol.h>

namespace rulec::lsp {

/// The items of the document, in order. An `op` item has a symbol for each op that it names.
std::vector<llvm::lsp::DocumentSymbol> outlineOf(const Document& document);

} // namespace rulec::lsp
