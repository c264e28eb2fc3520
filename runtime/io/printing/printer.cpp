#include "runtime/io/printing/printer.h"

#include "runtime/io/printing/regular.h"
#include "runtime/io/printing/spelling.h"
#include "runtime/ir/functions.h"
#include "runtime/ir/naming.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>

namespace rulec::graph_text {
namespace {

/// That is the order in which they read back.
llvm::SmallVector<Attribute, 8> attributesInSchemaOrder(const Node& node) {
  llvm::SmallVector<Attribute, 8> attributes(node.attributes());
  if (const OpSchema* schema = node.schema)
    llvm::stable_sort(attributes, [&](const Attribute& a, const Attribute& b) {
      return std::less<>()(schema->find(a.name), schema->find(b.name));
    });
  return attributes;
}

class Printer {
public:
  Printer(llvm::raw_ostream& out, const Model& model, PrintOptions options)
      : out_(out), model_(model), options_(options) {}

  void printGraph(const Graph& graph) {
    if (!graph.parent())
      printOpsets(graph.opsets());
    for (const Value* input : graph.inputs())
      printLine(*input->producer());
    for (const Node& node : graph.nodes())
      if (node.kind() != NodeKind::Input)
        printLine(node);
    printLine(graph.outputs());
  }

  void printFunction(const Graph& graph) {
    out_ << "\nfunction(" << quoted(graph.name, '"') << ", body = ";
    printBlock(graph);
    out_ << ")\n";
  }

  void printNode(const Node& node) {
    switch (node.kind()) {
    case NodeKind::Op:
      return printOp(node);
    case NodeKind::Input:
      return printInput(node);
    case NodeKind::Constant:
      out_ << "const " << spellValue(*node.result()) << ": " << spellTensorType(*node.result()->constant)
           << " = ";
      return printConstant(*node.result()->constant);
    case NodeKind::Outputs:
      out_ << (node.operands().empty() ? "output" : "output ");
      llvm::ListSeparator comma;
      return printOperands(node, comma);
    }
  }

  void printArgument(ArgumentKind kind, Word word) {
    switch (kind) {
    case ArgumentKind::Bool:
      out_ << (fromWord<bool>(word) ? "true" : "false");
      return;
    case ArgumentKind::Int:
      out_ << fromWord<int64_t>(word);
      return;
    case ArgumentKind::Float:
      out_ << spellFloat(fromWord<double>(word),
                         [&](double value) { return model_.dialect().roundAttribute(value); });
      return;
    case ArgumentKind::Str:
      out_ << quoted(fromWord<Text>(word).str(), '"');
      return;
    case ArgumentKind::DType:
      out_ << spelling(fromWord<DType>(word));
      return;
    case ArgumentKind::Opaque:
      out_ << "opaque(\"" << llvm::encodeBase64(fromWord<Text>(word).str()) << "\")";
      return;
    case ArgumentKind::Tensor:
      return printTypedElements(out_, *fromWord<const Tensor*>(word), options_.abbreviate);
    case ArgumentKind::Graph:
      return printBlock(*fromWord<Graph*>(word));
    default:
      return printList(kind, fromWord<List<Word>>(word));
    }
  }

  /// Members of an enumeration need no quotes.
  void printParameter(const Parameter* parameter, ArgumentKind kind, Word word) {
    const Enumeration* enumeration = parameter ? parameter->enumeration : nullptr;
    if (enumeration && kind == ArgumentKind::Str &&
        llvm::is_contained(enumeration->members, fromWord<Text>(word).str()))
      out_ << spellName(fromWord<Text>(word).str());
    else
      printArgument(kind, word);
  }

private:
  llvm::raw_ostream& startLine() { return out_.indent(2 * depth_); }

  void printLine(const Node& node) {
    startLine();
    printNode(node);
    out_ << '\n';
    for (const Value& result : node.results()) {
      for (const Parameter& property : model_.dialect().valueProperties())
        printProperty(result, property);
      if (options_.showDeclaredProperties)
        for (const Parameter& property : model_.declaredProperties())
          printProperty(result, property);
    }
  }

  void printProperty(const Value& value, const Parameter& property) {
    const std::optional<Word> word = readUnlessDefault(value, property);
    if (!word || value.isOmitted)
      return;
    startLine() << spellValue(value) << '.' << spellName(property.name.str()) << " = ";
    printParameter(&property, property.kind, *word);
    out_ << '\n';
  }

  void printOpsets(const Opsets& opsets) {
    for (const Opsets::Import& import : opsets.imports) {
      startLine() << "opset ";
      if (import.domain)
        out_ << spellDottedName(import.domain.str()) << ' ';
      out_ << import.version << '\n';
    }
  }

  void printBlock(const Graph& graph) {
    if (options_.hideSubgraphs) {
      out_ << "{ ... }";
      return;
    }
    out_ << "{\n";
    ++depth_;
    printGraph(graph);
    --depth_;
    startLine() << '}';
  }

  void printTarget(const Value& value) {
    if (value.isOmitted) {
      out_ << '_';
      return;
    }
    out_ << spellValue(value);
    if (value.type.opaque)
      out_ << ": " << quoted(value.type.opaque.str(), '`');
    else if (value.type != Type())
      out_ << ": " << toString(value.type, model_.dims());
  }

  /// One element for all reads back only within the limit.
  void printConstant(const Tensor& tensor) {
    const bool canFill = tensor.bytes().size() <= model_.limits.tensor;
    (canFill ? printElements : printEveryElement)(out_, tensor, options_.abbreviate);
  }

  void printInput(const Node& node) {
    out_ << "input ";
    printTarget(*node.result());
    if (!node.inputDefault())
      return;
    out_ << " = ";
    const Tensor& fallback = *node.inputDefault();
    if (node.result()->type == Type::of(fallback, model_.dims()))
      printConstant(fallback);
    else
      printTypedElements(out_, fallback, options_.abbreviate);
  }

  void printOp(const Node& node) {
    llvm::interleaveComma(node.results(), out_, [&](const Value& result) { printTarget(result); });
    out_ << (node.results().empty() ? "" : " = ");
    const bool isVerbatim = !options_.abbreviate && !options_.hideSubgraphs && !isRegular(node);
    if (isVerbatim)
      out_ << verbatimWord << '(';
    out_ << spellDottedName(node.op().str()) << '(';
    llvm::ListSeparator comma;
    printOperands(node, comma);
    // Whoever reads the text may not have the declaration of the op, and so needs members in quotes.
    const bool isKnownToReader = node.schema && !node.schema->isDeclared && !isVerbatim;
    for (const Attribute& attribute : attributesInSchemaOrder(node)) {
      out_ << comma << spellDottedName(attribute.name.str()) << " = ";
      printParameter(isKnownToReader ? node.schema->find(attribute.name) : nullptr, attribute.kind,
                     attribute.value);
    }
    out_ << (isVerbatim ? "))" : ")");
  }

  void printOperands(const Node& node, llvm::ListSeparator& comma) {
    for (const Use& operand : node.operands())
      out_ << comma << (operand.value() ? spellValue(*operand.value()) : "none");
  }

  void printList(ArgumentKind kind, List<Word> elements) {
    if (elements.empty() && kind != ArgumentKind::Ints) {
      out_ << listFunction(kind) << "([])";
      return;
    }
    out_ << '[';
    llvm::interleaveComma(elements.array(), out_, [&](Word word) { printArgument(elementKind(kind), word); });
    out_ << ']';
  }

  llvm::raw_ostream& out_;
  const Model& model_;
  PrintOptions options_;
  unsigned depth_ = 0;
};

} // namespace

void printModel(llvm::raw_ostream& out, Model& model, PrintOptions options) {
  out << "dialect " << model.dialect().name() << '\n';
  printStatements(out, model, options);
}

void printStatements(llvm::raw_ostream& out, Model& model, PrintOptions options) {
  assignNames(model);
  Printer printer(out, model, options);
  printer.printGraph(model.mainGraph());
  for (const Graph* function : model.graphs().drop_front())
    if (!isDropped(*function))
      printer.printFunction(*function);
}

std::string spellNode(const Node& node, PrintOptions options) {
  std::string text;
  llvm::raw_string_ostream out(text);
  Printer(out, node.graph()->model(), options).printNode(node);
  return text;
}

std::string spellValue(const Value& value) {
  if (!value.name.empty())
    return spellName(value.name);
  const uint32_t id = value.producer()->id();
  return value.position() == 0 ? fmt::format("_{}", id) : fmt::format("_{}_{}", id, value.position());
}

std::string spellProperty(const Parameter& property, Word word, const Model& model) {
  std::string text;
  llvm::raw_string_ostream out(text);
  Printer(out, model, {.abbreviate = true}).printParameter(&property, property.kind, word);
  return text;
}

std::string spellAttribute(const Attribute& attribute, const Model& model, PrintOptions options) {
  std::string text;
  llvm::raw_string_ostream out(text);
  Printer(out, model, options).printArgument(attribute.kind, attribute.value);
  return text;
}

} // namespace rulec::graph_text
