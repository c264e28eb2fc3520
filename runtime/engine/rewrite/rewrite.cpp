#include "runtime/engine/rewrite/rewrite.h"

#include "runtime/engine/rewrite/commit_steps.h"
#include "runtime/ir/planned_change.h"
#include "runtime/support/error.h"

namespace rulec {
namespace {

bool readsOmittedResult(const Node* node) {
  return llvm::any_of(node->operands(), [](const Use& use) { return use.value() && use.value()->isOmitted; });
}

} // namespace

Value* Rewrite::valueAfter(const Use& use) const {
  const auto fate = fates_.find(use.value());
  if (fate == fates_.end() || !use.user()->isLive())
    return use.value();
  return use.user()->kind() == NodeKind::Outputs ? fate->second.returned : fate->second.substitute;
}

bool Rewrite::movesReaders(const Value& old) const {
  return old.useCount() > (fates_.at(&old).returned == &old ? old.outputCount() : 0);
}

bool Rewrite::addReplacement(Value& old, Value& substitute) {
  const Node& producer = *old.producer();
  if (&substitute == context_.gap() || !producer.isLive() || producer.graph() != &graph_ ||
      producer.kind() == NodeKind::Input)
    return false;
  // Two names of a pattern may be bound to one value, which can have only one fate.
  const auto [fate, isNew] = fates_.try_emplace(&old, Fate{&substitute, &substitute});
  if (!isNew)
    return fate->second.substitute == &substitute;
  replacements_.push_back({&old, &substitute});
  if (old.isOmitted)
    return true;

  DimTable& dims = context_.dims();
  if (provablyDiffer(old.type, substitute.type, dims)) {
    listener_.rejected(RewriteListener::Fault::TypeDiffers,
                       fmt::format("the replacement is {}, but the value it replaces is {}",
                                   toString(substitute.type, dims), toString(old.type, dims)));
    return false;
  }
  // A staged value takes over the properties of the old one. A live one has readers that rely on its own.
  return isStaged(substitute) || (!substitute.isOmitted && mayStandFor(substitute, old));
}

bool Rewrite::plan(llvm::ArrayRef<Value*> olds, llvm::ArrayRef<Value*> substitutes) {
  for (const auto& [old, substitute] : llvm::zip_equal(olds, substitutes))
    if (old != substitute && !addReplacement(*old, *substitute))
      return false;
  return replacements_.empty() ? makesProgress() : chooseHeirs() && finishPlan();
}

bool Rewrite::planInput(Value& input, Value& result) {
  const bool isOnlyReader = input.useCount() == 1 && input.uses().begin()->user() == result.producer();
  // A default would no longer fit the input.
  if (&graph_ != &context_.model().mainGraph() || input.producer()->kind() != NodeKind::Input ||
      input.producer()->inputDefault() || !isOnlyReader || result.producer()->results().size() != 1 ||
      result.isOutput())
    return false;
  fates_[&result] = {&input, &input};
  replacements_.push_back({&result, &input});
  retypesInput_ = true;
  return finishPlan();
}

bool Rewrite::planOutput(Value& old, Value& substitute) {
  if (&graph_ != &context_.model().mainGraph() || isStaged(old) || !old.isOutput() ||
      old.producer()->kind() == NodeKind::Input || &substitute == context_.gap() ||
      substitute.producer()->kind() == NodeKind::Input || substitute.isOutput())
    return false;
  // The old value is its own substitute, so only the outputs move.
  fates_[&old] = {&old, &substitute, &substitute};
  replacements_.push_back({&old, &old});
  return finishPlan();
}

bool Rewrite::finishPlan() {
  if (!schedule() || !adoptSubgraphs())
    return false;

  findDeadNodes();
  // A subgraph has one owner.
  for (const auto& [subgraph, _] : adopters_)
    if (subgraph->owner() && !dead_.contains(subgraph->owner()))
      return false;
  // A staged node is dead from the start if it replaces a value that nothing reads.
  for (Node* node : schedule_)
    if (!node->isLive() && !dead_.contains(node))
      built_.push_back(node);
  return llvm::none_of(built_, readsOmittedResult) && makesProgress() && suitsDialect() && planProperties();
}

bool Rewrite::suitsDialect() const {
  llvm::SmallVector<const Value*, 4> replaced;
  for (const auto& [old, _] : replacements_)
    replaced.push_back(old);
  llvm::SmallVector<const Value*, 8> gaining;
  for (const auto& [value, change] : useCountChanges_)
    if (change > 0)
      gaining.push_back(value);
  const auto useCountAfter = [&](const Value& value) {
    return static_cast<int64_t>(value.useCount()) + useCountChanges_.lookup(const_cast<Value*>(&value));
  };
  return context_.model().dialect().allows({built_, dead_.getArrayRef(), replaced, gaining,
                                            [&](const Use& use) { return valueAfter(use); }, useCountAfter});
}

void Rewrite::appendWithNested(llvm::SmallVectorImpl<Node*>& nodes, Node& node) {
  nodes.push_back(&node);
  node.forEachSubgraph(
      [&](const Graph& subgraph) { walk(subgraph, [&](Node& inner) { nodes.push_back(&inner); }); });
}

void Rewrite::apply() {
  // These go by what is live, so they come before the staged nodes are.
  PropertyEdits& edits = context_.edits();
  edits.toggle();
  llvm::SmallVector<Value*, 4> refined(edits.values());
  if (retypesInput_) {
    const auto [old, input] = replacements_.front();
    input->type = old->type;
    input->properties = old->properties;
    refined.push_back(input);
  }
  inheritValues(refined);
  inheritNodes();

  // All slots are listed before any moves, or a substitute that is an old value too would pass its new
  // readers on. Staged nodes are not among the readers yet, and dead ones need no other operands.
  llvm::SmallVector<Rewiring, 8> rewired;
  llvm::SmallVector<Value*, 8> targets;
  bool rewiresToOtherType = retypesInput_;
  for (const auto& [old, _] : replacements_)
    for (Use& use : old->uses())
      if (Value* target = valueAfter(use); target != old && !dead_.contains(use.user())) {
        rewired.push_back({&use, old});
        targets.push_back(target);
        rewiresToOtherType |= canInferenceTellApart(*old, *target);
      }

  // Erasing comes last: the anchor may be dead, and a subgraph must have its new owner before the old goes.
  llvm::SmallVector<Node*, 8> added, moved, removed;
  placeNodes(moved);
  for (const auto& [rewiring, target] : llvm::zip_equal(rewired, targets))
    rewiring.use->set(target);
  for (Node* node : built_)
    appendWithNested(added, *node);
  for (const Node* node : added)
    importDomainOf(*node);
  eraseDeadNodes(removed);

  Model& model = context_.model();
  // No file holds a declared property.
  model.isModified |=
      !replacements_.empty() || llvm::any_of(edits.changes(), [&](const PropertyChange& each) {
        return findProperty(model.dialect(), each.property->name) != nullptr;
      });
  const auto recounted = llvm::to_vector<16>(llvm::make_first_range(useCountChanges_));
  const GraphChange change{removed,   added,  moved, replacements_, rewired, rewiresToOtherType,
                           recounted, refined};
  context_.noteChange(change);
  listener_.applied(summary(), change);
  releaseConstants(model, removed);
}

} // namespace rulec
