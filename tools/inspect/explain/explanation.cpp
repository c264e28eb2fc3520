#include "tools/inspect/explain/explanation.h"

#include "compiler/source/print.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::explain {
namespace {

std::string andOthers(llvm::ArrayRef<const Try*> tries) {
  return tries.size() == 1 ? tries.front()->place
                           : fmt::format("{} and {} more", tries.front()->place, tries.size() - 1);
}

} // namespace

Explanation::Explanation(const RuleInfo& rule, const plan::Plan& plan, unsigned index, Model& model,
                         OptionSettings settings)
    : rule_(rule), plan_(plan), index_(index), model_(model), settings_(std::move(settings)),
      firstTries_(tryEverywhere(plan, index, model, settings_)) {
  for (const Try& each : firstTries_)
    erasers_[each.root] = nullptr;
}

bool Explanation::allow(const RewriteEvent& event) {
  firing_ = &event.rule;
  return true;
}

void Explanation::applied(const RewriteEvent& event) { rewrites_ += &event.rule == &rule_ ? 1 : 0; }

void Explanation::erasing(const Node& node) {
  if (const auto entry = erasers_.find(&node); entry != erasers_.end())
    entry->second = firing_;
}

std::string Explanation::describeRoots() const {
  std::vector<llvm::StringRef> ops;
  for (const Trigger& trigger : rule_.triggers)
    if (trigger.depths & 1)
      ops.push_back(!trigger.op                                  ? "op"
                    : trigger.op == pseudoOp(NodeKind::Constant) ? "constant"
                                                                 : trigger.op.str());
  return llvm::join(ops, " or ");
}

void Explanation::print(llvm::raw_ostream& out, const Sources& sources, bool isEnabled) {
  const auto line = [&](const std::string& text) { out << printable(text) << '\n'; };
  line(fmt::format("rule '{}' {}", rule_.name,
                   rewrites_ == 0   ? "did not fire"
                   : rewrites_ == 1 ? "fired once"
                                    : fmt::format("fired {} times", rewrites_)));
  if (!isEnabled)
    line(fmt::format("it is disabled, or its pass is optional; '--enable {}' turns it on", rule_.name));

  std::vector<Try> tries = tryEverywhere(plan_, index_, model_, settings_);
  llvm::MapVector<const RuleInfo*, std::vector<const Try*>> taken;
  for (const Try& first : firstTries_) {
    const RuleInfo* eraser = erasers_.lookup(first.root);
    if (eraser && eraser != &rule_ && first.cause)
      tries.emplace_back(first).place += fmt::format(" (until '{}' rewrote it)", eraser->name);
    else if (eraser && eraser != &rule_)
      taken[eraser].push_back(&first);
  }
  for (const auto& [eraser, matches] : taken)
    line(fmt::format("it matched at {}, but '{}' came first", andOthers(matches), eraser->name));

  std::vector<const Try*> late;
  for (const Try& each : tries)
    if (!each.cause)
      late.push_back(&each);
  if (!late.empty())
    line(fmt::format("it would fire at {}{}", andOthers(late),
                     isEnabled ? ", but only since its pass has ended" : ""));
  if (tries.empty() && taken.empty())
    line(fmt::format("the model has no {}{}", describeRoots(), firstTries_.empty() ? "" : " left"));
  for (const Diagnostic& note : describeMisses(tries))
    printDiagnostic(out << '\n', sources, note);
}

} // namespace rulec::explain
