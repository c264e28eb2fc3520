#include "runtime/io/printing/excerpt.h"

#include "runtime/io/printing/printer.h"
#include "runtime/io/printing/spelling.h"
#include "runtime/ir/describe.h"
#include "runtime/support/error.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::graph_text {
namespace {

constexpr size_t maxElements = 12;

std::string spellElements(const Tensor& tensor) {
  std::string text;
  llvm::raw_string_ostream out(text);
  printElements(out, tensor, /*abbreviate=*/true);
  return text;
}

} // namespace

std::string describeNode(const Node& node) {
  if (node.kind() == NodeKind::Outputs)
    return "the graph's outputs";
  if (!node.isOp()) {
    const llvm::StringRef kind = node.kind() == NodeKind::Input ? "input" : "constant";
    const llvm::StringRef name = node.result()->name;
    return name.empty() ? fmt::format("an unnamed {}", kind) : fmt::format("the {} '{}'", kind, name);
  }
  return describe(node);
}

std::optional<std::string> spellLiteral(const Tensor& tensor) {
  if (tensor.rank() > 1 || tensor.elementCount() > maxElements)
    return std::nullopt;
  const std::string list = spellElements(tensor);
  if (list.find_first_not_of("[]0123456789.e+-, ") != std::string::npos)
    return std::nullopt;
  return tensor.rank() == 0 ? list.substr(1, list.size() - 2) : list;
}

std::string spellContents(const Value& value) {
  if (!value.constant)
    return toString(value.type, value.producer()->graph()->model().dims());
  const Tensor& tensor = *value.constant;
  const std::string type = "const " + spellTensorType(tensor);
  return tensor.elementCount() <= maxElements ? type + " = " + spellElements(tensor) : type;
}

std::vector<std::string> spellAttributes(const Node& node) {
  std::vector<std::string> parts;
  for (const Attribute& attribute : node.attributes())
    parts.push_back(spellDottedName(attribute.name.str()) + " = " +
                    spellAttribute(attribute, node.graph()->model()));
  return parts;
}

std::string joinSome(llvm::ArrayRef<std::string> parts, size_t limit) {
  const std::string shown = llvm::join(parts.take_front(limit), ", ");
  return parts.size() <= limit ? shown : fmt::format("{}, and {} more", shown, parts.size() - limit);
}

} // namespace rulec::graph_text
