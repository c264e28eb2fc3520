#include "runtime/engine/rewrite/type_function.h"

#include "runtime/engine/rewrite/match_context.h"
#include "runtime/engine/rewrite/rewrite_listener.h"

namespace rulec {

ResultSchema::TypeFunction asTypeFunction(TypeCode code) {
  return [code = std::move(code)](const Node& node, size_t count) -> std::optional<std::vector<Type>> {
    NoRewrites listener;
    MatchContext context(listener);
    context.host = node.graph()->model().host;
    context.beginAttempt(*node.graph());
    const std::optional<List<const Type*>> computed =
        code(context, const_cast<Node*>(&node), static_cast<int64_t>(count));
    if (!computed || context.exceeded)
      return std::nullopt;
    std::vector<Type> types;
    for (const Type* type : *computed)
      types.push_back(*type);
    return types;
  };
}

} // namespace rulec
