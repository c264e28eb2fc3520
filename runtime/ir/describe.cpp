#include "runtime/ir/describe.h"

#include "runtime/support/error.h"

namespace rulec {

std::string describe(const Node& node) {
  if (!node.name.empty())
    return fmt::format("the {} '{}'", node.op(), node.name);
  for (const Value& result : node.results())
    if (!result.name.empty())
      return fmt::format("the {} that computes '{}'", node.op(), result.name);
  return fmt::format("an unnamed {}", node.op());
}

} // namespace rulec
