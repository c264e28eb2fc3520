#include "compiler/graph_text/graph_format.h"

#include "compiler/graph_text/reader.h"
#include "compiler/syntax/parse.h"
#include "runtime/io/files/transaction.h"
#include "runtime/io/printing/printer.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::graph_text {

char SourceError::ID = 0;

std::unique_ptr<Model> GraphFormat::read(const SourceFile& source, const Limits& limits,
                                         Diagnostics& diagnostics) const {
  const size_t errorsBefore = diagnostics.errorCount();
  const ast::File file = parseGraph(source, limits, diagnostics);
  if (diagnostics.errorCount() != errorsBefore)
    return nullptr;
  if (file.dialects.size() != 1) {
    const Span start{source.text.begin(), source.text.begin()};
    diagnostics.error(file.dialects.empty() ? start : file.dialects[1].span,
                      "a graph names one dialect on its first line, such as 'dialect {}'",
                      dialects_.front()->name());
    return nullptr;
  }

  const ast::Identifier& named = file.dialects.front();
  std::vector<llvm::StringRef> names;
  for (const Dialect* dialect : dialects_) {
    if (dialect->name() == named.text) {
      ReadOptions options;
      options.isFile = true;
      std::unique_ptr<Model> model = readModel(*dialect, file.statements, limits, diagnostics, options);
      if (model)
        dialect->weighStatedSizes(*model);
      return model;
    }
    names.push_back(dialect->name());
  }
  diagnostics.error(named.span, "unknown dialect '{}'{}", named.text, didYouMean(named.text, names));
  return nullptr;
}

llvm::Expected<std::unique_ptr<Model>> GraphFormat::read(llvm::StringRef path, const Limits& limits) const {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> bytes = mapFile(path);
  if (!bytes)
    return bytes.takeError();
  auto mistakes = std::make_unique<SourceError>();
  if (auto model = read(mistakes->sources.add(path, (*bytes)->getBuffer()), limits, mistakes->diagnostics))
    return model;
  return llvm::Error(std::move(mistakes));
}

llvm::Error GraphFormat::addFiles(Model& model, Transaction& transaction) const {
  // How a function is called, and the defaults of its attributes, are in the record of the model's format.
  if (model.record && model.graphs().size() > 1)
    return failure("a .graph file cannot hold how the local function '{}' is called; --print shows its body",
                   model.graphs()[1]->name);
  for (const Value* input : model.mainGraph().inputs())
    if (!model.dialect().isFedByCaller(*input))
      return failure("a .graph file cannot hold the stored tensor '{}'; --print shows it as an input",
                     input->name);

  std::string text;
  llvm::raw_string_ostream out(text);
  printModel(out, model);

  // A file that would not read back must not replace one that does, and only the reader can tell.
  Sources sources;
  Diagnostics diagnostics(sources);
  if (read(sources.add(transaction.path(), text), model.limits, diagnostics))
    return transaction.addModel(OutputFile::of(transaction.path(), text));
  const Diagnostic first = diagnostics.sorted().front();
  return failure("a .graph file cannot hold this model, since line {} of its --print would not read back: {}",
                 sources.locate(first.span).line, first.message);
}

} // namespace rulec::graph_text
