#include "tools/editor/signature/signature.h"

#include "compiler/check/primitive.h"
#include "runtime/ir/quoting.h"

#include <fmt/ranges.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec {
namespace {

constexpr size_t lineWidth = 100;

/// Empty for what has no short spelling.
std::string literalOf(ArgumentKind kind, Word word, const Enumeration* enumeration) {
  if (isList(kind)) {
    std::vector<std::string> elements;
    for (const Word element : fromWord<List<Word>>(word))
      elements.push_back(literalOf(elementKind(kind), element, enumeration));
    return llvm::is_contained(elements, "") ? "" : fmt::format("[{}]", fmt::join(elements, ", "));
  }
  switch (kind) {
  case ArgumentKind::Bool:
    return fmt::format("{}", fromWord<bool>(word));
  case ArgumentKind::Int:
    return fmt::format("{}", fromWord<int64_t>(word));
  case ArgumentKind::Float:
    return fmt::format("{:g}", fromWord<double>(word));
  case ArgumentKind::DType:
    return spelling(fromWord<DType>(word)).str();
  case ArgumentKind::Str: {
    const llvm::StringRef text = fromWord<Text>(word).str();
    return enumeration && llvm::is_contained(enumeration->members, text) ? text.str() : quoted(text, '"');
  }
  default:
    return "";
  }
}

std::string typeOf(const Parameter& parameter) {
  return parameter.kind == ArgumentKind::Opaque ? "opaque" : check::Type::of(parameter).str();
}

std::string marked(llvm::StringRef name, Presence presence) {
  return fmt::format("{}{}{}", presence == Presence::Variadic ? "*" : "", name,
                     presence == Presence::Optional ? "?" : "");
}

std::string resultsOf(const OpSchema& op) {
  std::vector<std::string> results;
  for (const ResultSchema& result : op.results)
    results.push_back(marked(result.name ? result.name.str() : "_", result.presence));
  return results.empty() ? "" : " -> " + llvm::join(results, ", ");
}

std::string declarationOf(const Enumeration& enumeration) {
  std::string text;
  std::string line = fmt::format("enum {}", enumeration.name);
  for (const auto& [index, member] : llvm::enumerate(enumeration.members)) {
    line += index == 0 ? " =" : " |";
    if (line.size() + member.size() + llvm::StringRef("  |").size() > lineWidth)
      text += std::exchange(line, " ") + '\n';
    line += fmt::format(" {}", member);
  }
  return text + line;
}

} // namespace

std::string signatureOf(const Parameter& parameter) {
  const bool isPlainOperand = parameter.storage == Storage::Operand && parameter.kind == ArgumentKind::Tensor;
  const std::string fallback =
      parameter.fixedDefault ? literalOf(parameter.kind, *parameter.fixedDefault, parameter.enumeration) : "";
  // A default says already that the argument may be left out.
  const bool hidesMark = parameter.presence == Presence::Optional && !fallback.empty();
  return marked(spellDottedName(parameter.name.str()), hidesMark ? Presence::Required : parameter.presence) +
         (isPlainOperand ? "" : ": " + typeOf(parameter)) + (fallback.empty() ? "" : " = " + fallback);
}

std::string signatureOf(const OpSchema& op) {
  std::vector<std::string> parameters;
  llvm::SetVector<const Enumeration*> enumerations;
  for (const Parameter& parameter : op.parameters) {
    if (parameter.storage == Storage::Missing)
      continue;
    parameters.push_back(signatureOf(parameter));
    if (parameter.enumeration)
      enumerations.insert(parameter.enumeration);
  }
  std::string text = fmt::format("{}({}){}", op.name, fmt::join(parameters, ", "), resultsOf(op));
  if (text.size() > lineWidth)
    text = fmt::format("{}(\n  {}\n){}", op.name, fmt::join(parameters, ",\n  "), resultsOf(op));
  for (const Enumeration* enumeration : enumerations)
    text += '\n' + declarationOf(*enumeration);
  return text;
}

std::string remarksOn(llvm::ArrayRef<const OpSchema*> versions) {
  const OpSchema& newest = *versions.back();
  std::string text;
  if (versions.size() > 1 || newest.sinceOpset > 1)
    text = fmt::format("\nVersions at opsets {}.\n",
                       fmt::join(llvm::map_range(versions, std::mem_fn(&OpSchema::sinceOpset)), ", "));
  const llvm::StringRef documentation = newest.documentation.trim();
  return documentation.empty() ? text : fmt::format("{}\n{}\n", text, documentation);
}

} // namespace rulec
