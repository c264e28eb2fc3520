#include "runtime/engine/rewrite/rewrite.h"

#include "runtime/ir/planned_change.h"
#include "runtime/support/error.h"

namespace rulec {
namespace {

bool readsOmittedResult(const Node* node) {
  return llvm::any_of(node->operands(), [](const Use& use) { return use.value() && use.value()->isOmitted; });
}

/// A function's imports must be the model's too, at the same version.
void importDomain(Graph& graph, Name domain) {
  Opsets& modelOpsets = graph.model().mainGraph().opsets();
  const int64_t version = modelOpsets.versionOf(domain).value_or(1);
  for (Opsets* opsets : {&modelOpsets, &graph.opsets()})
    if (!opsets->versionOf(domain))
      opsets->imports.push_back({domain, version});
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
  return isStaged(substitute) ||
         (!substitute.isOmitted && context_.model().dialect().recordsAgree(old, substitute));
}

bool Rewrite::plan(llvm::ArrayRef<Value*> olds, llvm::ArrayRef<Value*> substitutes) {
  for (const auto& [old, substitute] : llvm::zip_equal(olds, substitutes))
    if (old != substitute && !addReplacement(*old, *substitute))
      return false;
  return !replacements_.empty() && chooseHeirs() && finishPlan();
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

void Rewrite::apply() {
  // These go by what is live, so they come before the staged nodes are.
  llvm::SmallVector<Value*, 4> refined;
  if (const auto [old, input] = replacements_.front(); retypesInput_) {
    input->type = old->type;
    input->properties = old->properties;
  }
  inheritValues(refined);
  inheritNodes();
  llvm::SmallVector<Use*, 8> movedUses;
  llvm::SmallVector<Value*, 8> targets;
  bool movesToOtherType = retypesInput_;
  for (const auto& [old, _] : replacements_)
    for (Use& use : old->uses())
      if (Value* target = valueAfter(use); target != old && !dead_.contains(use.user())) {
        movedUses.push_back(&use);
        targets.push_back(target);
        movesToOtherType |= target->type != old->type || target->constant || old->constant ||
                            !target->properties.isSameAs(old->properties);
      }

  placeNodes();
  for (const auto& [use, target] : llvm::zip_equal(movedUses, targets))
    use->set(target);
  for (const Node* node : built_) {
    context_.countBytes(*node, +1);
    if (node->schema && node->schema->isDeclared && node->schema->domain)
      importDomain(graph_, node->schema->domain);
  }
  llvm::SmallVector<Node*, 8> erasedConstants;
  eraseDeadNodes(erasedConstants);

  Model& model = context_.model();
  model.isModified = true;
  const auto recounted = llvm::to_vector<16>(llvm::make_first_range(useCountChanges_));
  listener_.applied(summary(), {movedUses, movesToOtherType, recounted, refined});
  for (Node* constant : erasedConstants)
    model.releaseConstant(*constant);
}

} // namespace rulec
