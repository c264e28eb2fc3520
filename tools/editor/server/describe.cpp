#include "tools/editor/server/describe.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::lsp {
namespace {

std::string defaultOf(const Parameter& parameter) {
  if (!parameter.fixedDefault)
    return "";
  switch (parameter.kind) {
  case ArgumentKind::Bool:
    return fmt::format(" = {}", fromWord<bool>(*parameter.fixedDefault));
  case ArgumentKind::Int:
    return fmt::format(" = {}", fromWord<int64_t>(*parameter.fixedDefault));
  case ArgumentKind::Float:
    return fmt::format(" = {:g}", fromWord<double>(*parameter.fixedDefault));
  default:
    return "";
  }
}

} // namespace

std::string codeBlock(llvm::StringRef code) { return fmt::format("```rules\n{}\n```\n", code); }

std::string signatureOf(const Parameter& parameter) {
  const bool isPlainOperand = parameter.storage == Storage::Operand && parameter.kind == ArgumentKind::Tensor;
  const std::string fallback = defaultOf(parameter);
  return fmt::format("{}{}{}{}{}", parameter.presence == Presence::Variadic ? "*" : "", parameter.name,
                     parameter.presence == Presence::Optional && fallback.empty() ? "?" : "",
                     isPlainOperand ? "" : ": " + check::Type::of(parameter).str(), fallback);
}

std::string describeOp(llvm::ArrayRef<const OpSchema*> versions) {
  const OpSchema& newest = *versions.back();
  std::vector<std::string> parameters;
  for (const Parameter& parameter : newest.parameters)
    if (parameter.storage != Storage::Missing)
      parameters.push_back(signatureOf(parameter));
  std::string text = codeBlock(fmt::format("{}({})", newest.name, fmt::join(parameters, ", ")));
  if (versions.size() > 1 || newest.sinceOpset > 1)
    text += fmt::format("\nVersions at opsets {}.\n",
                        fmt::join(llvm::map_range(versions, std::mem_fn(&OpSchema::sinceOpset)), ", "));
  return newest.documentation.empty() ? text : fmt::format("{}\n{}\n", text, newest.documentation);
}

std::string signaturesOfBuiltin(check::Notation notation, llvm::StringRef name) {
  const std::optional<check::Instruction> instruction = check::findInstruction(notation, name);
  if (!instruction)
    return "";
  std::vector<std::string> lines;
  for (const check::Primitive& overload : check::overloadsOf(*instruction)) {
    std::vector<std::string> parameters;
    llvm::StringRef names = overload.parameterNames;
    for (const check::Type& type : overload.parameters) {
      const llvm::StringRef label = names.split(' ').first;
      names = names.split(' ').second;
      parameters.push_back(fmt::format("{}{}{}", label, label.empty() ? "" : ": ", type));
    }
    lines.push_back(notation == check::Notation::Property
                        ? fmt::format("{}.{}: {}", parameters.front(), name, overload.result)
                        : fmt::format("{}({}) -> {}", name, fmt::join(parameters, ", "), overload.result));
  }
  return llvm::join(lines, "\n");
}

std::string describeItem(const ast::Item& item) {
  const llvm::StringRef head =
      item.span.text().take_until([](char byte) { return byte == '\n' || byte == '{'; });
  return codeBlock(head.rtrim("= \t\r")) + (item.documentation.empty() ? "" : "\n" + item.documentation);
}

} // namespace rulec::lsp
