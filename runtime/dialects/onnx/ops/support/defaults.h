// The parts of defaults that depend on the node.
#pragma once

#include "runtime/ir/node_facts.h"

namespace rulec::onnx_format {

/// Each is nothing where it is not known.
using Default = std::optional<Word>;
using Count = std::optional<size_t>;

Count rankOf(const Node& node, size_t operand = 0);
/// The length of a list that the node gives, which may be known even if its elements are not.
Count lengthOf(const Node& node, llvm::StringRef name, Arena& arena);

Default intList(Count count, Arena& arena, llvm::function_ref<int64_t(size_t)> element);
Default repeated(int64_t value, Count count, Arena& arena);
Default firstAxes(Count count, Arena& arena);
/// Of the first operand.
Default everyAxis(const Node& node, Arena& arena);

} // namespace rulec::onnx_format
