// Small questions about a node. There is no answer where it depends on what is not known, as it does on an
// attribute that the caller of a function supplies.
#pragma once

#include "runtime/ir/arguments.h"

namespace rulec::onnx_format {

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

/// `axis`, which may count from the end, as an index below `rank`.
inline std::optional<size_t> axisIndex(std::optional<int64_t> axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (!axis || *axis < -count || *axis >= count)
    return std::nullopt;
  return *axis < 0 ? *axis + count : *axis;
}

/// A list of sizes or axes that is said to be longer is taken for one of unknown length, so that a claim in a
/// file cannot cost memory.
inline constexpr int64_t longestShapeList = 1024;

} // namespace rulec::onnx_format
