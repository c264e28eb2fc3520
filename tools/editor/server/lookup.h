#pragma once

#include "tools/editor/server/document.h"

namespace rulec::lsp {

/// What a word in a document refers to.
struct Symbol {
  Span word;
  /// Markdown.
  std::string description;
  /// Nothing for what the language or the dialect defines.
  std::optional<Span> definition;
};

std::optional<Symbol> symbolAt(const Document& document, const char* position);

/// The parameter of any version of an op, or null.
const Parameter* findParameter(llvm::ArrayRef<const OpSchema*> versions, llvm::StringRef name);

} // namespace rulec::lsp
