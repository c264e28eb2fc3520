#include "runtime/ir/arguments.h"

#include "runtime/ir/model.h"
#include "runtime/kernels/elements.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec {
namespace {

using Kind = ArgumentKind;

bool isNumber(Kind kind) { return kind == Kind::Bool || kind == Kind::Int || kind == Kind::Float; }

std::optional<int64_t> exactInt(double number) {
  if (!(number >= -0x1p63 && number < 0x1p63))
    return std::nullopt;
  const auto integer = static_cast<int64_t>(number);
  return static_cast<double>(integer) == number ? std::optional(integer) : std::nullopt;
}

std::optional<Word> convertInt(int64_t number, Kind to) {
  if (to == Kind::Int)
    return toWord(number);
  if (to == Kind::Bool && (number == 0 || number == 1))
    return toWord(number == 1);
  if (to == Kind::Float && exactInt(static_cast<double>(number)) == number)
    return toWord(static_cast<double>(number));
  return std::nullopt;
}

std::optional<Word> convertNumber(Kind from, Word word, Kind to) {
  if (from == Kind::Bool)
    return convertInt(fromWord<bool>(word), to);
  if (from == Kind::Int)
    return convertInt(fromWord<int64_t>(word), to);
  const std::optional<int64_t> integer =
      from == Kind::Float ? exactInt(fromWord<double>(word)) : std::nullopt;
  return integer ? convertInt(*integer, to) : std::nullopt;
}

std::optional<Word> elementAs(const Tensor& tensor, size_t index, Kind to) {
  if (to == Kind::Float) {
    const std::optional<double> number = kernels::floatAt(tensor, index);
    return number ? std::optional(toWord(*number)) : std::nullopt;
  }
  const std::optional<int64_t> number = kernels::intAt(tensor, index);
  return number ? convertInt(*number, to) : std::nullopt;
}

/// Nothing if any element is nothing.
std::optional<Word> makeList(size_t size, Arena& arena,
                             llvm::function_ref<std::optional<Word>(size_t)> element) {
  bool isComplete = true;
  const auto list = List<Word>::generate(arena, size, [&](size_t i) {
    const std::optional<Word> word = isComplete ? element(i) : std::nullopt;
    isComplete = word.has_value();
    return word.value_or(Word{});
  });
  return isComplete ? std::optional(toWord(list)) : std::nullopt;
}

std::optional<Word> fromTensor(const Tensor& tensor, Kind to, Arena& arena) {
  if (isNumber(to))
    return tensor.elementCount() == 1 ? elementAs(tensor, 0, to) : std::nullopt;
  if (!isList(to) || !isNumber(elementKind(to)) || tensor.rank() != 1)
    return std::nullopt;
  return makeList(tensor.elementCount(), arena,
                  [&](size_t i) { return elementAs(tensor, i, elementKind(to)); });
}

std::optional<Word> toTensor(Kind from, Word word, Model& model, Arena& arena) {
  const Kind element = isList(from) ? elementKind(from) : from;
  if (!isNumber(element))
    return std::nullopt;
  const llvm::ArrayRef<Word> words = isList(from) ? fromWord<List<Word>>(word).array() : llvm::ArrayRef(word);
  const Tensor::Shape shape(isList(from) ? 1 : 0, static_cast<int64_t>(words.size()));

  if (element == Kind::Bool) {
    char* bytes = arena.Allocate<char>(words.size());
    llvm::transform(words, bytes, fromWord<bool>);
    return toWord(model.intern(Tensor::view(DType::Bool, shape, {bytes, words.size()})));
  }
  const llvm::StringRef bytes(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Word));
  Tensor tensor = Tensor::view(element == Kind::Int ? DType::I64 : DType::F64, shape, bytes);
  tensor.setLoose(true);
  return toWord(model.intern(tensor));
}

/// A loose tensor has no dtype to disagree about, and a single number no rank.
bool sameNumbers(const Tensor& a, const Tensor& b) {
  if (!a.isLoose() && !b.isLoose())
    return a == b;
  if (a.shape() != b.shape() && (a.elementCount() != 1 || b.elementCount() != 1))
    return false;
  const Kind kind = isFloat(a.dtype()) || isFloat(b.dtype()) ? Kind::Float : Kind::Int;
  for (size_t i = 0, count = a.elementCount(); i < count; ++i) {
    const std::optional<Word> element = elementAs(a, i, kind);
    if (!element || element != elementAs(b, i, kind))
      return false;
  }
  return true;
}

Model& modelOf(const Node& node) { return node.graph()->model(); }

/// Whether each attribute of `a` is one of `b`'s too, or at its default where `b` lacks it.
bool attributesCarryOver(const Node& a, const Node& b, Arena& arena) {
  return llvm::all_of(a.attributes(), [&](const Attribute& attribute) {
    if (const Attribute* other = b.attribute(attribute.name)) {
      const auto word = convertArgument(other->kind, other->value, attribute.kind, modelOf(b), arena);
      return word && sameArgument(attribute.kind, attribute.value, *word);
    }
    const Parameter* parameter = b.schema ? b.schema->find(attribute.name) : nullptr;
    return parameter && equalsDefault(b, *parameter, attribute.kind, attribute.value, arena);
  });
}

} // namespace

std::optional<Word> convertArgument(Kind from, Word word, Kind to, Model& model, Arena& arena) {
  if (from == to)
    return word;
  if (from == Kind::Tensor)
    return fromTensor(*fromWord<const Tensor*>(word), to, arena);
  if (to == Kind::Tensor)
    return toTensor(from, word, model, arena);
  if (isList(from) != isList(to))
    return std::nullopt;
  if (!isList(from))
    return convertNumber(from, word, to);
  const auto list = fromWord<List<Word>>(word);
  return makeList(list.size(), arena,
                  [&](size_t i) { return convertNumber(elementKind(from), list[i], elementKind(to)); });
}

bool hasArgument(const Node& node, Name name) {
  const Parameter* parameter = node.schema ? node.schema->find(name) : nullptr;
  if (parameter && parameter->storage == Storage::Operand)
    return node.operand(parameter->position) != nullptr;
  return node.attribute(parameter ? parameter->name : name) || (parameter && isComputed(node, *parameter));
}

bool isComputed(const Node& node, const Parameter& attribute) {
  if (!attribute.standIn)
    return false;
  const Parameter& standIn = *node.schema->find(attribute.standIn);
  if (standIn.storage == Storage::Operand)
    return node.operand(standIn.position) != nullptr;
  const Attribute* flag = node.attribute(standIn.name);
  return flag && flag->kind == Kind::Bool && flag->as<bool>();
}

std::optional<Word> readArgument(const Node& node, Name name, Kind kind, Arena& arena) {
  Model& model = modelOf(node);
  const Parameter* parameter = node.schema ? node.schema->find(name) : nullptr;
  if (parameter && parameter->storage == Storage::Operand) {
    if (const Value* operand = node.operand(parameter->position)) {
      const bool hasMoved =
          parameter->presence == Presence::Variadic && node.operands().size() > parameter->position + 1;
      if (!operand->constant || hasMoved)
        return std::nullopt;
      return convertArgument(Kind::Tensor, toWord(operand->constant), kind, model, arena);
    }
  } else if (const Attribute* attribute = node.attribute(parameter ? parameter->name : name)) {
    return convertArgument(attribute->kind, attribute->value, kind, model, arena);
  } else if (parameter && isComputed(node, *parameter)) {
    return std::nullopt;
  }
  const std::optional<Word> fallback = parameter ? defaultOf(node, *parameter, arena) : std::nullopt;
  return fallback ? convertArgument(parameter->kind, *fallback, kind, model, arena) : std::nullopt;
}

std::optional<Word> defaultOf(const Node& node, const Parameter& parameter, Arena& arena) {
  const std::optional<Word> word =
      parameter.computedDefault ? parameter.computedDefault(node, arena) : parameter.fixedDefault;
  if (!word || parameter.storage != Storage::Attribute)
    return word;
  // Writing a default out must not change it.
  return roundAttribute(parameter.kind, *word, modelOf(node), arena);
}

Word roundAttribute(Kind kind, Word word, const Model& model, Arena& arena) {
  const Dialect& dialect = model.dialect();
  if (kind == Kind::Float)
    return toWord(dialect.roundAttribute(fromWord<double>(word)));
  if (kind != Kind::Floats)
    return word;
  const auto list = fromWord<List<double>>(word);
  return toWord(
      List<double>::generate(arena, list.size(), [&](size_t i) { return dialect.roundAttribute(list[i]); }));
}

bool equalsDefault(const Node& node, const Parameter& parameter, Kind kind, Word word, Arena& arena) {
  const std::optional<Word> fallback = defaultOf(node, parameter, arena);
  if (!fallback)
    return false;
  const std::optional<Word> given = convertArgument(kind, word, parameter.kind, modelOf(node), arena);
  if (!given)
    return false;
  if (parameter.kind == Kind::Tensor)
    return sameNumbers(*fromWord<const Tensor*>(*given), *fromWord<const Tensor*>(*fallback));
  return sameArgument(parameter.kind, *given, *fallback);
}

bool isAtDefault(const Node& node, const Parameter& parameter, Arena& arena) {
  if (parameter.storage != Storage::Operand) {
    const Attribute* attribute = node.attribute(parameter.name);
    return !attribute || equalsDefault(node, parameter, attribute->kind, attribute->value, arena);
  }
  const Value* operand = node.operand(parameter.position);
  return !operand || (operand->constant &&
                      equalsDefault(node, parameter, Kind::Tensor, toWord(operand->constant), arena));
}

bool sameOperation(const Node& a, const Node& b, Arena& arena,
                   llvm::function_ref<bool(const Value*, const Value*)> sameOperand) {
  if (a.op() != b.op() || a.results().size() != b.results().size())
    return false;
  if (a.kind() == NodeKind::Constant || a.kind() == NodeKind::Input)
    return sameValue(a.result(), b.result());
  if (!attributesCarryOver(a, b, arena) || !attributesCarryOver(b, a, arena))
    return false;

  for (size_t i = 0, count = std::max(a.operands().size(), b.operands().size()); i < count; ++i) {
    const Value* left = a.operand(i);
    const Value* right = b.operand(i);
    if (left && right) {
      if (!sameOperand(left, right))
        return false;
    } else if (left || right) {
      const Node& giver = left ? a : b;
      const Parameter* parameter = giver.schema ? giver.schema->operandAt(i) : nullptr;
      if (!parameter || parameter->presence == Presence::Variadic || !isAtDefault(giver, *parameter, arena))
        return false;
    }
  }
  return true;
}

} // namespace rulec
