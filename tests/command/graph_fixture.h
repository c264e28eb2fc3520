#pragma once

#include "compiler/graph_text/reader.h"
#include "compiler/syntax/parse.h"
#include "runtime/dialects/registry/registry.h"
#include "runtime/io/printing/printer.h"

namespace rulec {

/// The statements of an ONNX graph, read.
struct TextGraph {
  explicit TextGraph(llvm::StringRef text) {
    const ast::File file = parseGraph(sources.add("g", text), Limits::defaults(), diagnostics);
    graph_text::ReadOptions options;
    options.statedTypes = &statedTypes;
    if (diagnostics.errorCount() == 0)
      model = graph_text::readModel(*findDialect("onnx"), file.statements, Limits::defaults(), diagnostics,
                                    options);
  }

  /// `line:column: message` for each error.
  std::string errors() const {
    std::string text;
    for (const Diagnostic& diagnostic : diagnostics.sorted()) {
      const Location place = sources.locate(diagnostic.span);
      text +=
          fmt::format("{}{}:{}: {}", text.empty() ? "" : "\n", place.line, place.column, diagnostic.message);
    }
    return text;
  }

  std::string printed() const {
    if (!model)
      return errors();
    std::string text;
    llvm::raw_string_ostream out(text);
    graph_text::printStatements(out, *model);
    return text;
  }

  Sources sources;
  Diagnostics diagnostics{sources};
  std::vector<graph_text::StatedType> statedTypes;
  std::unique_ptr<Model> model;
};

} // namespace rulec
