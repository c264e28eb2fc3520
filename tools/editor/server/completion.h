#pragma once

#include "tools/editor/server/document.h"

#include <llvm/Support/LSP/Protocol.h>

namespace rulec::lsp {

/// All that could stand where the word at `position` is being typed. The editor filters it.
std::vector<llvm::lsp::CompletionItem> complete(const Document& document, const char* position);

} // namespace rulec::lsp
