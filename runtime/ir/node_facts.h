// Small questions about a node. There is no answer where it depends on what is not known, as it does on an
// attribute that the caller of a function supplies.
#pragma once

#include "runtime/ir/arguments.h"
#include "runtime/ir/shapes.h"

namespace rulec {

inline bool gives(const Node& node, llvm::StringRef name) { return hasArgument(node, Name(name)); }

inline std::optional<int64_t> intOf(const Node& node, llvm::StringRef name, Arena& arena) {
  return readArgumentAs<int64_t>(node, Name(name), ArgumentKind::Int, arena);
}

inline std::optional<List<int64_t>> intsOf(const Node& node, llvm::StringRef name, Arena& arena) {
  return readArgumentAs<List<int64_t>>(node, Name(name), ArgumentKind::Ints, arena);
}

/// Empty if there is no answer.
inline llvm::StringRef stringOf(const Node& node, llvm::StringRef name, Arena& arena) {
  return readArgumentAs<Text>(node, Name(name), ArgumentKind::Str, arena).value_or(Text()).str();
}

inline std::optional<List<Dim>> shapeOf(const Node& node, size_t operand) {
  const Value* value = node.operand(operand);
  return value && value->type.hasRank ? std::optional(value->type.shape) : std::nullopt;
}

/// A list of sizes or axes that is said to be longer is taken for one of unknown length, so that a claim in a
/// file cannot cost memory.
inline constexpr int64_t longestShapeList = 1024;

} // namespace rulec
