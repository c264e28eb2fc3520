// In a run, the turns of a cycle at many places are interleaved. So the run is taken up again with an
// observer that vetoes every rewrite but those that carry on from the one before.
#include "runtime/job/trace/cycle.h"

#include "runtime/job/trace/change.h"

#include <llvm/ADT/DenseSet.h>

namespace rulec::trace {
namespace {

/// A chain this long counts as endless.
constexpr size_t maxSteps = 32;
/// Rules that had work left when the run stopped start chains that end.
constexpr size_t maxAttempts = 16;
constexpr size_t maxStepsWithoutPeriod = 8;
/// The budget starts afresh, so a rule that widens an op could otherwise go on until memory ends.
constexpr size_t maxOperands = 1024;

class Follower final : public Recorder {
public:
  explicit Follower(const llvm::DenseSet<const RuleInfo*>& deadEnds) : deadEnds_(deadEnds) {}

  bool allow(const RewriteEvent& event) override {
    const bool carriesOn =
        chain.empty()
            ? !deadEnds_.contains(&event.rule)
            : llvm::any_of(event.matched, [&](const Node* node) { return touched_.contains(node); });
    const auto isWide = [](const Node* node) { return node->operands().size() > maxOperands; };
    return carriesOn && llvm::none_of(event.built, isWide) && chain.size() < maxSteps &&
           Recorder::allow(event);
  }

  void applied(const RewriteEvent& event) override {
    touched_.insert_range(event.built);
    for (const auto& [old, substitute] : event.replacements) {
      if (llvm::is_contained(event.built, substitute->producer()) && substitute->producer()->isOp())
        continue;
      touchAround(*substitute);
    }
    for (const PropertyChange& change : event.propertyChanges)
      touchAround(*change.value);
    Recorder::applied(event);
  }

  std::vector<Change> chain;

private:
  void record(Change change) override { chain.push_back(std::move(change)); }

  void touchAround(const Value& value) {
    touched_.insert(value.producer());
    for (const Use& use : value.uses())
      touched_.insert(use.user());
  }

  const llvm::DenseSet<const RuleInfo*>& deadEnds_;
  llvm::DenseSet<const Node*> touched_;
};

/// The earliest of the shortest runs of rules that repeat to the end of the chain.
llvm::ArrayRef<Change> oneTurnOf(llvm::ArrayRef<Change> chain) {
  for (size_t period = 1; period <= chain.size() / 2; ++period) {
    size_t start = chain.size() - period;
    while (start > 0 && chain[start - 1].rule == chain[start - 1 + period].rule)
      --start;
    if (start + period <= chain.size() / 2)
      return chain.slice(start, period);
  }
  return chain.take_front(maxStepsWithoutPeriod);
}

} // namespace

std::optional<std::string> replayCycle(Model& model, llvm::ArrayRef<const RuleSet*> ruleSets,
                                       RunOptions options) {
  llvm::DenseSet<const RuleInfo*> deadEnds;
  for (size_t attempt = 0; attempt < maxAttempts; ++attempt) {
    Follower follower(deadEnds);
    options.observer = &follower;
    const bool exceedsBudget = llvm::errorToBool(applyRules(model, ruleSets, options));
    if (follower.chain.empty())
      break;
    if (!exceedsBudget && follower.chain.size() < maxSteps) {
      deadEnds.insert(follower.chain.front().rule);
      continue;
    }
    std::string text = "this repeats without end:";
    for (const Change& change : oneTurnOf(follower.chain))
      text += "\n" + spellChange(change);
    return text;
  }
  return std::nullopt;
}

} // namespace rulec::trace
