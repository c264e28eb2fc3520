#include "tests/language/property/text.h"

#include "compiler/graph_text/graph_format.h"
#include "runtime/dialects/onnx/onnx.h"
#include "runtime/io/printing/printer.h"

namespace rulec::property {

std::string textOf(const Diagnostics& diagnostics) {
  std::string text;
  llvm::raw_string_ostream out(text);
  diagnostics.print(out);
  return text;
}

std::string textOf(Model& model) {
  std::string text;
  llvm::raw_string_ostream out(text);
  graph_text::printModel(out, model);
  return text;
}

std::unique_ptr<Model> read(const std::string& text) {
  Sources sources;
  Diagnostics diagnostics(sources);
  const graph_text::GraphFormat format(&onnx_format::dialect());
  std::unique_ptr<Model> model =
      format.read(sources.add("random.graph", text), Limits::defaults(), diagnostics);
  if (!model)
    throw std::runtime_error(textOf(diagnostics) + text);
  return model;
}

} // namespace rulec::property
