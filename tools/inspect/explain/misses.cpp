#include "tools/inspect/explain/misses.h"

#include "runtime/io/printing/excerpt.h"

#include <llvm/ADT/MapVector.h>

#include <map>

namespace rulec::explain {
namespace {

constexpr size_t maxExamples = 3;

class MissFinder final : public probe::Stepper {
public:
  using Stepper::Stepper;

  std::optional<Try> tryAt(const plan::Function& match, Node& root) {
    best_ = {&root, {}, {}, {}};
    if (run(match, toWord(&root), *root.graph()))
      best_.cause.reset();
    else if (!best_.cause)
      return std::nullopt;
    best_.place = graph_text::describeNode(root);
    return std::move(best_);
  }

private:
  void declined(const Setback& setback) override {
    // That no alternative fits an element of a star adds nothing to why the last one did not.
    if (setback.frames.back()->current->purpose == plan::Purpose::Unmatched)
      return;
    // Of equals, the order as written counts; but in a loop, an earlier element must have found another way.
    const bool isNearer =
        setback.progress > best_.progress || (setback.isInLoop && setback.progress == best_.progress);
    if (!isNearer || (!setback.progress.hasMatchedPattern && setback.progress.ops == 0))
      return;
    best_.progress = setback.progress;
    best_.cause = causeOf(setback, *this);
  }

  Try best_;
};

struct Group {
  probe::Stepper::Progress progress;
  std::vector<const Try*> members;
};

std::vector<Group> groupByCause(llvm::ArrayRef<Try> tries) {
  std::map<std::tuple<const char*, const char*, llvm::StringRef>, size_t> indices;
  std::vector<Group> groups;
  for (const Try& each : tries) {
    if (!each.cause)
      continue;
    const auto [entry, isNew] = indices.try_emplace(
        {each.cause->span.begin, each.cause->insideHelper.begin, each.cause->summary}, groups.size());
    Group& group = isNew ? groups.emplace_back() : groups[entry->second];
    group.progress = std::max(group.progress, each.progress);
    group.members.push_back(&each);
  }
  llvm::stable_sort(groups, [](const Group& a, const Group& b) { return a.progress > b.progress; });
  return groups;
}

std::string nodes(size_t count) { return counted(count, "node"); }

Diagnostic describe(const Group& group) {
  llvm::MapVector<llvm::StringRef, std::vector<const Try*>> byFacts;
  for (const Try* member : group.members)
    byFacts[member->cause->facts].push_back(member);
  auto examples = byFacts.takeVector();
  llvm::stable_sort(examples, [](const auto& a, const auto& b) { return a.second.size() > b.second.size(); });

  const Cause& cause = *group.members.front()->cause;
  std::string text = fmt::format("{}: {}", nodes(group.members.size()), cause.summary);
  size_t left = group.members.size();
  for (const auto& [facts, alike] : llvm::ArrayRef(examples).take_front(maxExamples)) {
    text += "\nat " + printable(alike.front()->place);
    if (alike.size() > 1)
      text += fmt::format(" and {} more", alike.size() - 1);
    if (!facts.empty())
      text += ": " + printable(facts);
    left -= alike.size();
  }
  if (left > 0)
    text += fmt::format("\nand at {} more", left);

  Diagnostic note{Severity::Note, cause.span, std::move(text), {}};
  if (cause.insideHelper.begin)
    note.note(cause.insideHelper, "it happens here, inside the call");
  return note;
}

} // namespace

std::vector<Try> tryEverywhere(const plan::Plan& plan, unsigned rule, Model& model,
                               const OptionSettings& settings) {
  // A try may stage a subgraph, which a walk must not meet.
  std::vector<Node*> roots;
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](Node& node) { roots.push_back(&node); });
  MissFinder finder(plan, settings);
  std::vector<Try> tries;
  for (Node* root : roots)
    if (std::optional<Try> found = finder.tryAt(plan.functions[plan.matches[rule]], *root))
      tries.push_back(std::move(*found));
  return tries;
}

std::vector<Diagnostic> describeMisses(llvm::ArrayRef<Try> tries, size_t maxCauses) {
  std::vector<Diagnostic> notes;
  size_t left = 0;
  for (const Group& group : groupByCause(tries)) {
    if (notes.size() < maxCauses)
      notes.push_back(describe(group));
    else
      left += group.members.size();
  }
  if (left > 0)
    notes.push_back({Severity::Note, {}, fmt::format("{} more: the rule stops even earlier", left), {}});
  return notes;
}

} // namespace rulec::explain
