#include "runtime/ir/element_count.h"

namespace rulec {
namespace {

std::optional<uint64_t> elementCountOf(const Value* value) {
  if (!value || !value->type.hasRank || !llvm::all_of(value->type.shape, std::mem_fn(&Dim::isNumber)))
    return std::nullopt;
  uint64_t count = 1;
  for (const Dim dim : value->type.shape)
    count *= dim.value();
  return count;
}

} // namespace

bool changesElementCount(const Node& node) {
  const std::optional<uint64_t> given = elementCountOf(node.operand(0));
  const std::optional<uint64_t> made = elementCountOf(node.result());
  return given && made && *given != *made;
}

} // namespace rulec
