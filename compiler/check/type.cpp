#include "compiler/check/type.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Twine.h>

#include <mutex>
#include <set>

namespace rulec::check {
namespace {

struct NamedType {
  llvm::StringRef name;
  Type::Kind kind;
};

constexpr NamedType namedTypes[] = {
    {"bool", Type::Bool},      {"int", Type::Int}, {"float", Type::Float},   {"str", Type::Str},
    {"dtype", Type::DType},    {"dim", Type::Dim}, {"tensor", Type::Tensor}, {"value", Type::Value},
    {"type", Type::ValueType}, {"op", Type::Op},   {"graph", Type::Graph},   {"attribute", Type::Attribute},
};

constexpr std::pair<ArgumentKind, Type::Kind> scalarArguments[] = {
    {ArgumentKind::Bool, Type::Bool},   {ArgumentKind::Int, Type::Int},
    {ArgumentKind::Float, Type::Float}, {ArgumentKind::Str, Type::Str},
    {ArgumentKind::DType, Type::DType}, {ArgumentKind::Tensor, Type::Tensor},
    {ArgumentKind::Graph, Type::Graph},
};

struct ScalarConversion {
  Type::Kind from;
  Type::Kind to;
  unsigned cost;
};

// The costs make `size - 1` a dim, `item(t) * 2` a float, and `item(t) == size` a comparison of dims.
constexpr ScalarConversion scalarConversions[] = {
    {Type::Int, Type::Dim, 2},   {Type::Int, Type::Float, 3},  {Type::Dim, Type::Int, 5},
    {Type::Dim, Type::Float, 7}, {Type::Item, Type::Float, 1}, {Type::Item, Type::Dim, 4},
    {Type::Item, Type::Int, 6},  {Type::Item, Type::Bool, 9},  {Type::Value, Type::Tensor, 2},
    {Type::Enum, Type::Str, 1},  {Type::Str, Type::Enum, 1},
};
constexpr unsigned toTensorCost = 12;
constexpr unsigned toValueCost = 30;

bool isNumber(const Type& type) {
  return llvm::is_contained({Type::Bool, Type::Int, Type::Float, Type::Dim, Type::Item}, type.kind());
}

bool makesTensor(const Type& type) {
  return isNumber(type) ||
         (type.is(Type::List) && (isNumber(type.element()) || type.element().is(Type::Never)));
}

} // namespace

Type Type::variable(unsigned index) {
  Type type(Variable);
  type.variableIndex_ = index;
  return type;
}

Type Type::of(rulec::ArgumentKind kind) {
  if (isList(kind))
    return list(of(elementKind(kind)));
  for (const auto& [argument, type] : scalarArguments)
    if (argument == kind)
      return type;
  return Str;
}

Type Type::of(const Enumeration& enumeration) {
  Type type(Enum);
  type.enumeration_ = &enumeration;
  return type;
}

Type Type::of(const Parameter& parameter) {
  if (!parameter.enumeration)
    return of(parameter.kind);
  return isList(parameter.kind) ? list(of(*parameter.enumeration)) : of(*parameter.enumeration);
}

std::optional<ArgumentKind> Type::argumentKind() const {
  const Type& held = is(List) ? element() : *this;
  const Kind scalar = held.isText() ? Str : held.kind();
  for (const auto& [argument, type] : scalarArguments)
    if (type == scalar)
      return is(List) ? listKind(argument) : argument;
  return std::nullopt;
}

std::optional<Type> Type::named(llvm::StringRef name) {
  for (const NamedType& type : namedTypes)
    if (type.name == name)
      return type.kind;
  return std::nullopt;
}

std::vector<llvm::StringRef> Type::names() {
  std::vector<llvm::StringRef> names;
  for (const NamedType& type : namedTypes)
    names.push_back(type.name);
  return names;
}

bool Type::mentions(Kind kind) const {
  return is(kind) || llvm::any_of(parts(), [&](const Type& part) { return part.mentions(kind); });
}

Type::Type(Kind kind, llvm::ArrayRef<Type> parts) : kind_(kind) {
  if (parts.empty())
    return;
  for (const Type& part : parts)
    size_ = llvm::SaturatingAdd(size_, part.size_);
  const auto isBefore = [](llvm::ArrayRef<Type> a, llvm::ArrayRef<Type> b) {
    return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end(),
                                        [](const Type& x, const Type& y) { return x < y; });
  };
  static std::mutex mutex;
  static auto& interned = *new std::set<std::vector<Type>, decltype(isBefore)>;
  const std::scoped_lock lock(mutex);
  parts_ = &*interned.insert(parts.vec()).first;
}

std::string Type::str() const {
  for (const NamedType& type : namedTypes)
    if (type.kind == kind_)
      return type.name.str();
  switch (kind_) {
  case List:
    return fmt::format("[{}]", element());
  case Optional:
    return element().is(Never) ? "none" : fmt::format("{}?", element());
  case Tuple:
    return fmt::format("({})", fmt::join(parts(), ", "));
  case Variable:
    return {static_cast<char>('T' + variableIndex_)};
  case Enum:
    return enumeration_->name.str();
  case Item:
    return "number";
  case Unit:
    return "unit";
  case Node:
    return "node";
  case NodeBuilder:
    return "builder";
  case ListBuffer:
    return "buffer";
  case ArgumentKind:
    return "kind";
  default:
    return "";
  }
}

std::optional<unsigned> conversionCost(const Type& from, const Type& to) {
  if (from == to || from.is(Type::Never) || from.is(Type::Error) || to.is(Type::Error))
    return 0;
  if (to.is(Type::Optional)) {
    const bool wraps = !from.is(Type::Optional);
    const std::optional<unsigned> cost = conversionCost(wraps ? from : from.element(), to.element());
    return cost ? std::optional(*cost + (wraps ? 1 : 0)) : std::nullopt;
  }
  if (from.is(Type::List) && to.is(Type::List))
    return conversionCost(from.element(), to.element());
  for (const ScalarConversion& conversion : scalarConversions)
    if (from.is(conversion.from) && to.is(conversion.to))
      return conversion.cost;
  if (to.is(Type::Tensor) && makesTensor(from))
    return toTensorCost;
  if (to.is(Type::Value) && (from.is(Type::Tensor) || makesTensor(from)))
    return toValueCost;
  return std::nullopt;
}

std::optional<Type> commonType(const Type& a, const Type& b) {
  if (a == b || b.is(Type::Never) || a.is(Type::Error))
    return a;
  if (a.is(Type::Never) || b.is(Type::Error))
    return b;
  if (a.is(Type::Optional) || b.is(Type::Optional)) {
    const std::optional<Type> element =
        commonType(a.is(Type::Optional) ? a.element() : a, b.is(Type::Optional) ? b.element() : b);
    return element ? std::optional(Type::optional(*element)) : std::nullopt;
  }
  if (a.is(Type::List) && b.is(Type::List)) {
    const std::optional<Type> element = commonType(a.element(), b.element());
    return element ? std::optional(Type::list(*element)) : std::nullopt;
  }
  // From the most general down, since a conversion to the more special one could decline.
  for (const Type::Kind kind : {Type::Value, Type::Tensor, Type::Float, Type::Dim, Type::Str})
    if (a.is(kind) || b.is(kind))
      return conversionCost(a, kind) && conversionCost(b, kind) ? std::optional<Type>(kind) : std::nullopt;
  if (a.is(Type::Item) || b.is(Type::Item))
    return commonType(a.is(Type::Item) ? b : a, Type::Float);
  return std::nullopt;
}

std::optional<DType> dtypeMeantBy(llvm::StringRef name) {
  constexpr std::pair<llvm::StringRef, llvm::StringRef> prefixes[] = {
      {"float", "f"}, {"fp", "f"}, {"bfloat", "bf"}, {"int", "i"}, {"uint", "u"}, {"complex", "c"}};
  constexpr std::pair<llvm::StringRef, DType> words[] = {{"half", DType::F16},
                                                         {"float", DType::F32},
                                                         {"double", DType::F64},
                                                         {"int", DType::I64},
                                                         {"long", DType::I64}};
  const std::string lower = name.lower();
  for (const auto& [word, dtype] : words)
    if (lower == word)
      return dtype;
  for (const auto& [theirs, ours] : prefixes)
    if (llvm::StringRef width = lower; width.consume_front(theirs))
      return parseDType((ours + width).str());
  return parseDType(lower);
}

} // namespace rulec::check
