#include "tools/editor/server/outline.h"

#include "runtime/support/text.h"
#include "tools/editor/server/positions.h"

namespace rulec::lsp {

std::vector<llvm::lsp::DocumentSymbol> outlineOf(const Document& document) {
  using llvm::lsp::SymbolKind;
  const ast::File& file = document.file();
  std::map<const char*, std::tuple<const ast::Item*, ast::Identifier, SymbolKind>> byPlace;
  const auto add = [&](const ast::Item& item, const ast::Identifier& name, SymbolKind kind) {
    if (!name.text.empty())
      byPlace.try_emplace(name.span.begin, &item, name, kind);
  };
  const auto addAll = [&](const auto& items, SymbolKind kind) {
    for (const ast::Item& item : items)
      add(item, item.name, kind);
  };
  addAll(file.passes, SymbolKind::Namespace);
  addAll(file.rules, SymbolKind::Method);
  addAll(file.functions, SymbolKind::Function);
  addAll(file.patterns, SymbolKind::Struct);
  addAll(file.opSets, SymbolKind::Array);
  addAll(file.enumerations, SymbolKind::Enum);
  addAll(file.options, SymbolKind::Variable);
  addAll(file.properties, SymbolKind::Property);
  for (const ast::OpDeclaration& item : file.opDeclarations)
    for (const ast::Identifier& name : item.names())
      add(item, name, SymbolKind::Class);

  const llvm::StringRef text = document.source().text;
  std::vector<llvm::lsp::DocumentSymbol> symbols;
  for (const auto& [item, name, kind] : llvm::make_second_range(byPlace))
    symbols.emplace_back(validText(name.text), kind, toRange(text, item->span), toRange(text, name.span));
  return symbols;
}

} // namespace rulec::lsp
