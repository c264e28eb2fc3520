#include "runtime/dialects/pnnx/convention.h"

#include "runtime/dialects/pnnx/last_operand.h"
#include "runtime/dialects/pnnx/op_table.h"
#include "runtime/dialects/pnnx/reader.h"
#include "runtime/dialects/pnnx/spelling.h"
#include "runtime/ir/symbolic_elements.h"
#include "runtime/support/error.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::pnnx {
namespace {

using Kind = ArgumentKind;

/// Empty unless an expression gives the value.
llvm::StringRef textOf(const Value& value) {
  static const Name expression("pnnx.Expression");
  static const Name key("expr");
  const Attribute* text = value.producer()->op() == expression ? value.producer()->attribute(key) : nullptr;
  return text && text->kind == Kind::Str ? text->as<Text>().str() : "";
}

llvm::SmallVector<Value*> operandsOf(const Node& node) {
  return llvm::map_to_vector(node.operands(), std::mem_fn(&Use::value));
}

/// As a file would spell it in a parameter. Empty if it is not known.
std::string spellKnownValue(const Value& value) {
  const bool isNumberOrList = isSigned(value.type.dtype) && value.type.shape.size() <= 1;
  if (const auto elements = isNumberOrList ? elementsOf(value) : std::nullopt;
      elements && llvm::all_of(*elements, std::mem_fn(&Dim::isNumber))) {
    const auto numbers = llvm::map_to_vector(*elements, std::mem_fn(&Dim::value));
    return value.type.shape.empty() ? std::to_string(numbers.front())
                                    : fmt::format("({})", fmt::join(numbers, ","));
  }
  llvm::StringRef text = textOf(value);
  if (text.find_first_of("@(") != llvm::StringRef::npos)
    return "";
  return text.consume_front("[") && text.consume_back("]") ? fmt::format("({})", text) : text.str();
}

/// Reads a text that is not of the parameter's kind.
Attribute reread(const Attribute& opaque, const Parameter& parameter, Arena& arena) {
  const llvm::StringRef text = opaque.as<Text>().str();
  // There a number is the size of every part, and a list has the size of each.
  if (isList(parameter.kind) && parameter.name.str() != "split_size_or_sections")
    if (const std::optional<Word> list = parseValue(fmt::format("({})", text), parameter.kind, arena))
      return {opaque.name, parameter.kind, *list};
  return readParameter({opaque.name.str(), text}, nullptr, arena);
}

/// Whether the operand has become the attribute `key`.
bool absorb(const Node& node, const Value& operand, llvm::StringRef key, BodyArguments& arguments,
            Arena& arena) {
  const Parameter* parameter = node.schema->find(Name(key));
  if (!parameter || parameter->storage != Storage::Attribute || node.attribute(parameter->name))
    return false;
  // Such a parameter takes a tensor too, and as a float it would no longer tell 2 from 2.0.
  const bool isData = parameter->kind == Kind::Float && !parameter->standIn;
  const std::string text = isData ? "" : spellKnownValue(operand);
  if (text.empty() || (parameter->kind == Kind::Int && text.starts_with('(')))
    return false;
  arguments.attributes.push_back(readParameter({key, text}, parameter, arena));
  return true;
}

void absorbLastOperand(const Node& node, BodyArguments& arguments, Arena& arena) {
  const llvm::StringRef key = keyOfLastOperand(node);
  if (key.empty() || arguments.operands.empty() || !arguments.operands.back() ||
      !absorb(node, *arguments.operands.back(), key, arguments, arena))
    return;
  arguments.operands.pop_back();
  llvm::erase_if(arguments.attributes,
                 [](const Attribute& each) { return each.name.str().starts_with(lastOperandFlag); });
}

void absorbListedOperands(const Node& node, BodyArguments& arguments, Arena& arena) {
  for (const auto [parameter, operand] : llvm::zip(node.schema->operands(), arguments.operands))
    if (operand && parameter.presence == Presence::Optional &&
        (textOf(*operand) == "None" ||
         absorb(node, *operand, spellingOf(*node.schema, parameter).key, arguments, arena)))
      operand = nullptr;
  while (!arguments.operands.empty() && !arguments.operands.back())
    arguments.operands.pop_back();
}

/// The expression that lists the indices of an op, whose tensors then follow the op's other operands.
void absorbIndexList(const Node& node, BodyArguments& arguments, Arena& arena) {
  const Value* list = node.operand(1);
  const Name key(spellingOf(*node.schema, *node.schema->operandAt(1)).key);
  if (!list || textOf(*list).empty() || node.attribute(key))
    return absorbListedOperands(node, arguments, arena);
  arguments.operands[1] = nullptr;
  absorbListedOperands(node, arguments, arena);
  arguments.operands.resize(std::max<size_t>(arguments.operands.size(), node.schema->operandCount - 1));
  llvm::append_range(arguments.operands, operandsOf(*list->producer()));
  arguments.attributes.push_back({key, Kind::Str, toWord(Text::copy(arena, textOf(*list)))});
}

} // namespace

void simplifyArguments(const Node& node, BodyArguments& arguments, Arena& arena) {
  if (node.op().str() == "Tensor.index" || node.op().str() == "Tensor.index_put")
    return absorbIndexList(node, arguments, arena);
  absorbLastOperand(node, arguments, arena);
  absorbListedOperands(node, arguments, arena);
  for (Attribute& attribute : arguments.attributes)
    if (const Parameter* parameter =
            attribute.kind == Kind::Opaque ? node.schema->find(attribute.name) : nullptr)
      attribute = reread(attribute, *parameter, arena);
}

bool mayGiveNoTensor(const Node& node) {
  const llvm::StringRef text = node.results().empty() ? "" : textOf(*node.result());
  return text.starts_with("[") || (!text.empty() && llvm::all_of(text, llvm::isAlpha));
}

std::optional<llvm::SmallVector<Value*>> elementsOfGroup(const Value& value) {
  const Node& node = *value.producer();
  if (node.op().str() == "prim::TupleConstruct" || node.op().str() == "prim::ListConstruct")
    return operandsOf(node);
  llvm::StringRef text = textOf(value);
  if (!text.consume_front("[") || !text.consume_back("]") || value.type.hasRank)
    return std::nullopt;
  llvm::SmallVector<Value*> elements;
  for (llvm::StringRef item : llvm::split(text, ',')) {
    size_t position = 0;
    if (!item.consume_front("@") || item.getAsInteger(10, position) || !node.operand(position))
      return std::nullopt;
    elements.push_back(node.operand(position));
  }
  return elements;
}

bool isPythonList(const Value& value) {
  const llvm::StringRef op = value.producer()->op().str();
  return textOf(value).starts_with("[") || op == "Tensor.size" || op == "pnnx.SliceIndexes";
}

} // namespace rulec::pnnx
