#include "compiler/emit/cpp_text.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace rulec::emit {

using check::Type;

void CodeWriter::block(llvm::StringRef head, llvm::function_ref<void()> body, llvm::StringRef tail) {
  line("{}{}{{", head, head.empty() ? "" : " ");
  ++depth_;
  body();
  --depth_;
  if (!tail.empty())
    line("{}", tail);
}

void CodeWriter::comment(llvm::StringRef text) {
  for (const llvm::StringRef sourceLine : llvm::split(text, '\n')) {
    std::string safe;
    for (const char c : sourceLine.rtrim())
      safe += llvm::isPrint(c) ? std::string(1, c)
              : c == '\t'      ? "  "
                               : fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
    // A backslash at the end, also as a trigraph, would pull the next line into the comment.
    if (safe.ends_with('\\') || safe.ends_with("?\?/"))
      safe += " //";
    line("//{}{}", safe.empty() ? "" : " ", safe);
  }
}

std::string stringLiteral(llvm::StringRef bytes) {
  std::string literal = "\"";
  for (const char c : bytes) {
    if (c == '"' || c == '\\' || c == '?')
      literal += '\\';
    literal += llvm::isPrint(c) ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<uint8_t>(c));
  }
  return literal + "\"sv";
}

std::string intLiteral(int64_t value) { return value == INT64_MIN ? "INT64_MIN" : std::to_string(value); }

std::string floatLiteral(double value) {
  if (std::isfinite(value))
    return fmt::format("{:#}", value);
  return fmt::format("{}std::numeric_limits<double>::{}()", std::signbit(value) ? "-" : "",
                     std::isnan(value) ? "quiet_NaN" : "infinity");
}

std::string dtypeLiteral(DType dtype) {
  switch (dtype) {
  case DType::Unknown:
    return "DType::Unknown";
  case DType::Bool:
    return "DType::Bool";
  case DType::String:
    return "DType::String";
  default:
    return "DType::" + spelling(dtype).upper();
  }
}

std::string argumentKindLiteral(ArgumentKind kind) {
  if (kind == ArgumentKind::Opaque)
    return "ArgumentKind::Opaque";
  constexpr llvm::StringRef scalars[] = {"Bool", "Int", "Float", "Str", "DType", "Tensor", "Graph"};
  return fmt::format("ArgumentKind::{}{}",
                     scalars[static_cast<size_t>(isList(kind) ? elementKind(kind) : kind)],
                     isList(kind) ? "s" : "");
}

std::string enumerationLiteral(const Enumeration* declared) {
  if (!declared)
    return "nullptr";
  return fmt::format("&declareEnumeration({}, {{{}}})", stringLiteral(declared->name),
                     llvm::join(llvm::map_range(declared->members, stringLiteral), ", "));
}

std::string cppType(const Type& type) {
  std::vector<std::string> parts;
  for (const Type& part : type.parts())
    parts.push_back(cppType(part));
  switch (type.kind()) {
  case Type::List:
    return fmt::format("List<{}>", parts[0]);
  case Type::Optional:
    return fmt::format("Opt<{}>", parts[0]);
  case Type::Tuple:
    return fmt::format("Tuple<{}>", fmt::join(parts, ", "));
  case Type::Bool:
    return "bool";
  case Type::Int:
    return "int64_t";
  case Type::Float:
    return "double";
  case Type::Str:
  case Type::Enum:
    return "Text";
  case Type::DType:
    return "DType";
  case Type::Dim:
    return "Dim";
  case Type::Tensor:
    return "const Tensor*";
  case Type::Value:
    return "Value*";
  case Type::ValueType:
    return "const Type*";
  case Type::Item:
    return "Item";
  case Type::Op:
    return "Name";
  case Type::Attribute:
    return "const Attribute*";
  case Type::Graph:
    return "Graph*";
  case Type::Node:
    return "Node*";
  case Type::NodeBuilder:
    return "NodeBuilder*";
  case Type::ListBuffer:
    return "ListBuffer*";
  case Type::ArgumentKind:
    return "ArgumentKind";
  case Type::Never:
  case Type::Unit:
  case Type::Variable:
  case Type::Error:
    return "Word";
  }
  llvm_unreachable("every kind returns");
}

std::string identifierStem(llvm::StringRef name) {
  std::string stem;
  for (const char c : name)
    if (llvm::isAlnum(c) || (!stem.empty() && stem.back() != '_'))
      stem += llvm::isAlnum(c) ? c : '_';
  return llvm::StringRef(stem).rtrim('_').str();
}

const std::string& NameEnumerators::of(Name name) {
  const auto [entry, isNew] = indices_.try_emplace(name.id(), names_.size());
  if (isNew) {
    std::string enumerator = "k_" + identifierStem(name.str());
    if (llvm::is_contained(llvm::make_second_range(names_), enumerator))
      enumerator.insert(1, std::to_string(names_.size()));
    names_.emplace_back(name, std::move(enumerator));
  }
  return names_[entry->second].second;
}

const std::string& ConstantMembers::of(llvm::StringRef type, const std::string& initializer,
                                       llvm::StringRef hint) {
  constexpr size_t longestStem = 32;
  std::string& member = members_[initializer];
  if (member.empty()) {
    member = identifierStem(fmt::format("c{}_{}", declarations_.size(), hint.take_front(longestStem))) + "_";
    declarations_.push_back(fmt::format("const {} {} = {};", type, member, initializer));
  }
  return member;
}

} // namespace rulec::emit
