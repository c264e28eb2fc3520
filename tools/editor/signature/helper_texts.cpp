#include "tools/editor/signature/helper_texts.h"

#include "compiler/syntax/lexer.h"
#include "compiler/syntax/parse.h"
#include "runtime/dialects/registry/registry.h"
#include "tools/editor/signature/body_files.h"

#include <llvm/ADT/SetVector.h>

namespace rulec {

std::vector<HelperText> helpersIn(const ast::File& file, const Sources& sources) {
  std::vector<HelperText> helpers;
  for (const ast::Function& item : file.functions)
    helpers.push_back({item.name.text, item.span.text().str(), item.documentation,
                       fmt::format("{}:{}", file.source->path, sources.locate(item.span).line)});
  return helpers;
}

std::vector<HelperText> shippedHelpersOf(const Dialect& dialect, const Limits& limits) {
  const std::string folder = fmt::format("/{}/bodies/", stackOf(dialect));
  Sources sources;
  Diagnostics diagnostics(sources);
  std::vector<HelperText> helpers;
  for (const auto& [path, text] : bodyFiles()) {
    const bool isForAllStacks = !path.contains("/bodies/");
    if (isForAllStacks || path.contains(folder))
      llvm::append_range(helpers,
                         helpersIn(parseRules(sources.add(path, text), limits, diagnostics), sources));
  }
  return helpers;
}

std::vector<llvm::StringRef> namesCalledIn(llvm::StringRef text) {
  std::vector<Span> comments;
  const std::vector<syntax::Token> tokens = syntax::tokenize(text, comments);
  llvm::SetVector<llvm::StringRef, std::vector<llvm::StringRef>> names;
  for (const auto [token, next] : llvm::zip(tokens, llvm::drop_begin(tokens)))
    if (token.is(syntax::TokenKind::Name) && next.is(syntax::TokenKind::LeftParen))
      names.insert(token.text());
  return names.takeVector();
}

} // namespace rulec
