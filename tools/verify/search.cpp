// Random graphs almost never satisfy a rule: its pattern fixes the structure, and its guards tie shapes and
// constants together. So the search climbs. A probe runs the rule's plan on an instance, and says how far it
// got and which tests failed on which values (hints.h). An edit aims at one of those tests, and is kept
// unless the probe then stops sooner. Edits that gain nothing are kept too, since many guards need two at
// once.
//
// Firing is not enough: a wrong rule is usually right on the instances that its author had in mind. So finds
// on which both sides agreed become starting points, filed by their path through the rule, and are mutated to
// move towards the edges of what the guards allow.
//
// The chances below are weights, not invariants; scripts/mutate_rules.py measures what a change to one is
// worth. All choices come from one seeded generator, so a seed gives the same instances on every run.
#include "tools/verify/search.h"

#include "tools/verify/editor.h"
#include "tools/verify/settle.h"
#include "tools/verify/skeleton.h"

namespace rulec::verify {
namespace {

constexpr size_t keptPerPath = 24;
constexpr size_t maxExtraSteps = 3;
/// A rule that is right declines on most of them.
constexpr size_t resizingsPerFind = 6;

bool isEmpty(const Instance& instance) {
  return llvm::any_of(instance.leaves(), [&](ValueId id) {
    return !instance.values[id].isArgument && llvm::is_contained(instance.values[id].shape, 0);
  });
}

} // namespace

std::optional<Find> Search::evaluate(Instance instance) {
  ++attempts_;
  if (!settle(instance, subject_, random_))
    return std::nullopt;
  const std::optional<Builder::Built> built = buildModel(instance, subject_);
  if (!built)
    return std::nullopt;
  Probe result = probe(*built, subject_);
  statements_ += result.statements;
  const uint64_t hash = result.fires ? fingerprint(*built->model, subject_) : 0;
  return Find{std::move(instance), std::move(result), hash};
}

/// First each of the rule's tests as it is, since those fire. After that mostly the bare pattern, which owes
/// nothing to the author's choice of shapes.
Instance Search::start() {
  const auto& examples = subject_.examples;
  if (examplesUsed_ < examples.size())
    return instanceOf(*examples[examplesUsed_++], subject_, random_);
  if (examples.empty() || random_.chance(75))
    return drawSkeleton(subject_, random_);
  Instance instance = instanceOf(*random_.pick(examples), subject_, random_);
  if (!instance.steps.empty())
    Editor(instance, subject_, random_).mutate();
  return instance;
}

/// The last tests are the ones that made an attempt fail, so hints get less likely from the end. A blind edit
/// now and then gets out of a corner that no hint leads out of.
void Search::follow(Instance& instance, const Probe& probe) {
  Editor editor(instance, subject_, random_);
  if (probe.hints.empty() || random_.chance(35))
    return editor.mutate();
  size_t index = probe.hints.size() - 1;
  while (index > 0 && random_.chance(40))
    --index;
  editor.follow(probe.hints[index]);
}

std::optional<Find> Search::climb() {
  // The first find is worth the most patience.
  if (kept_.empty() || examplesUsed_ < subject_.examples.size() || random_.chance(25))
    return climbFrom(start(), kept_.empty() ? 40 : 10);

  const Find& parent = random_.pick((kept_.begin() + random_.below(kept_.size()))->second);
  Instance instance = parent.instance;
  Editor editor(instance, subject_, random_);
  if (!parent.probe.hints.empty() && random_.chance(15))
    editor.follow(random_.pick(parent.probe.hints));
  do
    editor.mutate();
  while (random_.chance(45));
  // The parent fired, so if this is not mended at once, another mutation is cheaper.
  return climbFrom(std::move(instance), 2);
}

std::optional<Find> Search::climbFrom(Instance instance, unsigned patience) {
  std::optional<Find> best = evaluate(std::move(instance));
  for (unsigned idle = 0; best && !best->probe.fires && idle < patience; ++idle) {
    Instance edited = best->instance;
    follow(edited, best->probe);
    std::optional<Find> next = evaluate(std::move(edited));
    if (!next || next->probe.progress < best->probe.progress)
      continue;
    if (next->probe.progress > best->probe.progress)
      idle = 0;
    best = std::move(next);
  }
  return best && best->probe.fires ? best : std::nullopt;
}

void Search::keep(Find find) {
  // Left to drift, instances would grow, and end up without elements, where little can go wrong.
  size_t usualSteps = subject_.info().opCount;
  for (const std::unique_ptr<Model>& example : subject_.examples)
    usualSteps = std::max(usualSteps, example->opCount());
  const bool isOdd = find.instance.steps.size() > usualSteps + maxExtraSteps || isEmpty(find.instance);
  if (isOdd && !kept_.empty() && random_.chance(90))
    return;
  std::vector<Find>& finds = kept_[find.probe.path >> 2];
  // A full list forgets at random, so the starting points keep moving.
  if (finds.size() < keptPerPath)
    finds.push_back(std::move(find));
  else
    random_.pick(finds) = std::move(find);
}

std::optional<Find> Search::simplify(const Instance& instance) {
  Instance simpler = instance;
  do
    Editor(simpler, subject_, random_).simplify();
  while (random_.chance(30));
  std::optional<Find> find = evaluate(std::move(simpler));
  return find && find->probe.fires ? find : std::nullopt;
}

std::vector<Find> Search::variantsOf(const Instance& instance) {
  std::vector<Find> variants;
  const auto vary = [&](bool (Editor::*edit)()) {
    Instance variant = instance;
    Editor editor(variant, subject_, random_);
    std::optional<Find> find = (editor.*edit)() ? evaluate(std::move(variant)) : std::nullopt;
    if (find && find->probe.fires)
      variants.emplace_back(std::move(*find)).isVariant = true;
  };
  if (subject_.palette.isHarsh)
    vary(&Editor::harshen);
  for (size_t turn = 0; subject_.readsFixedShapes && turn < resizingsPerFind; ++turn)
    vary(&Editor::resizeInput);
  return variants;
}

} // namespace rulec::verify
