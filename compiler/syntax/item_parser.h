// Runs the generated parser on one item at a time. Nothing of ANTLR shows here, as its headers are slow.
#pragma once

#include "compiler/syntax/ast.h"
#include "compiler/syntax/syntax_error.h"

namespace rulec::syntax {

class ItemParser {
public:
  ItemParser(ast::File& file, size_t maxNesting, Diagnostics& diagnostics);
  ~ItemParser();

  /// Each takes what `Layout::takeItem` gives and adds it to the file, unless the grammar refuses it.
  /// Mistakes that the grammar lets through are reported here.
  std::optional<SyntaxError> parseItem(llvm::ArrayRef<Token> tokens);
  std::optional<SyntaxError> parseGraphLine(llvm::ArrayRef<Token> tokens);

private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

} // namespace rulec::syntax
