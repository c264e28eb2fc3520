#include "runtime/engine/builtins/optionals.h"
#include "runtime/io/printing/excerpt.h"
#include "runtime/io/printing/printer.h"
#include "tools/inspect/find/query.h"
#include "tools/inspect/probe/spell_word.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>

#include <cmath>

namespace rulec::find {
namespace {

namespace json = llvm::json;
using StaticType = check::Type;

/// JSON lets control codes beyond ASCII stand, but a terminal would obey them.
void writeInAscii(llvm::raw_ostream& out, llvm::StringRef serialized) {
  llvm::SmallVector<llvm::UTF16> units;
  llvm::convertUTF8ToUTF16String(serialized, units);
  for (const llvm::UTF16 unit : units)
    out << (unit < 0x7F ? std::string(1, static_cast<char>(unit)) : fmt::format("\\u{:04x}", unit));
}

json::Value nameOf(const Value* value) {
  return value && !value->isOmitted ? json::Value(validText(value->name)) : nullptr;
}

json::Value toJson(const StaticType& type, Word word, const Model& model) {
  switch (type.kind()) {
  case StaticType::Bool:
    return fromWord<bool>(word);
  case StaticType::Int:
    return fromWord<int64_t>(word);
  case StaticType::Float:
    if (std::isfinite(fromWord<double>(word)))
      return fromWord<double>(word);
    break;
  case StaticType::Dim:
    if (fromWord<Dim>(word).isNumber())
      return fromWord<Dim>(word).value();
    break;
  case StaticType::Str:
  case StaticType::Enum:
    return validText(fromWord<Text>(word).str());
  case StaticType::Value:
    return nameOf(fromWord<Value*>(word) == model.gap() ? nullptr : fromWord<Value*>(word));
  case StaticType::Optional: {
    const std::optional<Word> present = builtins::unwrap(fromWord<builtins::Opt<Word>>(word));
    return present ? toJson(type.element(), *present, model) : nullptr;
  }
  case StaticType::List: {
    json::Array elements;
    for (const Word element : fromWord<List<Word>>(word))
      elements.push_back(toJson(type.element(), element, model));
    return elements;
  }
  default:
    break;
  }
  return validText(probe::spellWord(type, word, model));
}

} // namespace

void printMatch(llvm::raw_ostream& out, const Match& match) {
  const Model& model = match.nodes.front()->graph()->model();
  out << "at " << printable(graph_text::describeNode(*match.nodes.back())) << '\n';
  for (const Node* node : match.nodes)
    out << "  " << graph_text::spellNode(*node) << (node->name.empty() ? "" : " // " + printable(node->name))
        << '\n';
  for (const Binding& binding : match.bindings)
    out << "  "
        << printable(
               fmt::format("{} is {}", binding.name, probe::spellWord(binding.type, binding.word, model)))
        << '\n';
}

void printMatchAsJson(llvm::raw_ostream& out, const Match& match) {
  const Model& model = match.nodes.front()->graph()->model();
  std::string serialized;
  llvm::raw_string_ostream buffer(serialized);
  json::OStream stream(buffer);
  const auto addNode = [&](const Node& node) {
    stream.attribute("name", validText(node.name));
    stream.attribute("op", node.isOp() ? json::Value(validText(node.op().str())) : nullptr);
    stream.attributeArray("operands", [&] {
      for (const Use& operand : node.operands())
        stream.value(nameOf(operand.value()));
    });
    stream.attributeArray("results", [&] {
      for (const Value& result : node.results())
        stream.value(nameOf(&result));
    });
  };
  stream.object([&] {
    stream.attributeArray("nodes", [&] {
      for (const Node* node : match.nodes)
        stream.object([&] { addNode(*node); });
    });
    stream.attributeObject("bindings", [&] {
      for (const Binding& binding : match.bindings)
        stream.attribute(printable(binding.name), toJson(binding.type, binding.word, model));
    });
  });
  writeInAscii(out, serialized);
}

} // namespace rulec::find
