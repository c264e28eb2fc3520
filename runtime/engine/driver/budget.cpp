#include "runtime/engine/driver/budget.h"

#include "runtime/support/error.h"
#include "runtime/support/limits.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec {
namespace {

constexpr size_t builtSizePerRewrite = 200;
/// How many times over a pass may rebuild the whole model, on top of `Limits::rewrites`.
constexpr size_t rebuilds = 32;

size_t sizeOf(const Node& node) { return node.operands().size() + node.results().size(); }

} // namespace

Budget::Budget(const Model& model)
    : maxRewrites_(model.limits.rewrites), maxBuiltSize_(builtSizePerRewrite * model.limits.rewrites) {
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](const Node& node) {
      maxRewrites_ += rebuilds;
      maxBuiltSize_ += rebuilds * sizeOf(node);
    });
}

void Budget::charge(const RuleInfo& rule, llvm::ArrayRef<Node*> built) {
  lastRewrites_[&rule] = ++rewrites_;
  for (const Node* node : built) {
    builtSize_ += sizeOf(*node);
    node->forEachSubgraph([&](const Graph& subgraph) {
      walk(subgraph, [&](const Node& inner) { builtSize_ += sizeOf(inner); });
    });
  }
}

llvm::Error Budget::explain(llvm::StringRef pass) const {
  // On a large graph each rule of a cycle fires many times in a row, so the last few rewrites are not enough.
  std::vector<std::string> suspects;
  for (const auto& [rule, last] : lastRewrites_)
    if (last >= rewrites_ - rewrites_ / 4)
      suspects.push_back(fmt::format("'{}' ({}:{})", rule->name, rule->file, rule->line));
  return failure("pass '{}' does not settle: after {} rewrites, {} still {}; if that is meant, {}", pass,
                 rewrites_, llvm::join(suspects, ", "), suspects.size() == 1 ? "fires" : "fire",
                 howToRaise(&Limits::rewrites));
}

} // namespace rulec
