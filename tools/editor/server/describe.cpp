#include "tools/editor/server/describe.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::lsp {

std::string codeBlock(llvm::StringRef code) { return fmt::format("```rules\n{}\n```\n", code); }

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
