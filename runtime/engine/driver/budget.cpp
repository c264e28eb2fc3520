#include "runtime/engine/driver/budget.h"

#include "runtime/support/error.h"
#include "runtime/support/limits.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec {
namespace {

constexpr size_t builtSizePerRewrite = 200;
/// How many times over a pass may rebuild the whole model, on top of `Limits::rewrites`.
constexpr size_t rebuilds = 32;

} // namespace

Budget::Budget(const Model& model, const ActivePass& pass)
    : pass_(pass), maxRewrites_(model.limits.rewrites + rebuilds * model.size().nodes),
      maxBuiltSize_(builtSizePerRewrite * model.limits.rewrites + rebuilds * model.size().slots),
      tallies_(pass.rules.size()) {}

void Budget::reportTo(Observer& observer) const {
  for (const unsigned rank : firedRanks_)
    observer.fired(*pass_.rules[rank].info, tallies_[rank].count);
}

llvm::Error Budget::explain() const {
  // On a large graph each rule of a cycle fires many times in a row, so the last few rewrites are not enough.
  std::vector<std::string> suspects;
  for (const unsigned rank : firedRanks_)
    if (const RuleInfo& rule = *pass_.rules[rank].info; tallies_[rank].latest >= rewrites_ - rewrites_ / 4)
      suspects.push_back(fmt::format("'{}' ({}:{})", rule.name, rule.file, rule.line));
  return failure("pass '{}' does not settle: after {} rewrites, {} still {}; if that is meant, {}",
                 pass_.name, rewrites_, llvm::join(suspects, ", "), suspects.size() == 1 ? "fires" : "fire",
                 howToRaise(&Limits::rewrites));
}

} // namespace rulec
