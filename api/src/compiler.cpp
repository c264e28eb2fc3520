#include "rulec/compiler.h"

#include "api/src/state.h"
#include "compiler/compile.h"
#include "compiler/graph_text/formats.h"
#include "runtime/dialects/registry/registry.h"
#include "runtime/io/printing/printer.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::api {
namespace {

Result<Rules> finish(Compilation& compilation, std::string name) {
  const bool isSound = compilation.run();
  std::string printed;
  llvm::raw_string_ostream out(printed);
  compilation.diagnostics().print(out);
  std::string diagnostics = llvm::StringRef(printed).rtrim().str();
  if (!isSound)
    return Error{std::move(diagnostics)};
  detail::LoadedRules loaded{{}, std::move(diagnostics)};
  for (CompiledRules& compiled : compilation.results())
    loaded.sets.push_back(std::move(compiled.ruleSet));
  return detail::Access::named(detail::Access::wrap(std::move(loaded)), std::move(name));
}

} // namespace

Result<Rules> loadRules(const std::vector<std::filesystem::path>& paths, std::string_view dialect,
                        const Limits& limits) {
  llvm::Expected<rulec::Limits> ofCall = detail::limitsOfCall({limits});
  if (!ofCall)
    return detail::toError(ofCall.takeError());
  if (!dialect.empty() && !findDialect(dialect))
    return Error{fmt::format("unknown dialect '{}'{}", dialect, didYouMean(dialect, dialectNames()))};
  Compilation compilation(*ofCall, {.dialect = findDialect(dialect), .parseTests = false});
  for (const std::filesystem::path& path : paths)
    if (llvm::Error error = compilation.addPath(path.native()))
      return detail::toError(std::move(error));
  const auto names = llvm::map_range(paths, [](const std::filesystem::path& path) { return path.string(); });
  return finish(compilation, llvm::join(names, ", "));
}

Result<Rules> parseRules(std::string_view text, std::string_view name, const Limits& limits) {
  llvm::Expected<rulec::Limits> ofCall = detail::limitsOfCall({limits});
  if (!ofCall)
    return detail::toError(ofCall.takeError());
  Compilation compilation(*ofCall, {.parseTests = false});
  compilation.addText(name, text);
  return finish(compilation, std::string(name));
}

const Format& anyFormat() {
  static const Format format{nullptr, modelFormats().vec(), onnx().readBytes, onnx().writeBytes};
  return format;
}

std::string toText(Model& model) {
  const detail::ModelState& state = detail::Access::stateOf(model);
  llvm::cantFail(state.beginCall({}));
  std::string text;
  llvm::raw_string_ostream out(text);
  graph_text::printModel(out, *state.model);
  return text;
}

} // namespace rulec::api
