#include "runtime/engine/rewrite/local_rewrite.h"

#include "runtime/engine/rewrite/commit_steps.h"
#include "runtime/ir/effects.h"
#include "runtime/ir/inference.h"

namespace rulec {
namespace {

/// A quick look, for a staged value that takes the place of a live one.
bool surelyDiffers(const Value& old, const Value& staged) {
  const Node& before = *old.producer();
  const Node& after = *staged.producer();
  if (old.constant && staged.constant)
    return false;
  if (before.op() != after.op())
    return true;
  for (const Use& use : after.operands()) {
    const Value* was = before.operand(use.position());
    const Value* is = use.value();
    if (was && is && was != is && !(was->constant && is->constant) &&
        (is->producer()->isLive() || was->producer()->op() != is->producer()->op()))
      return true;
  }
  return false;
}

bool mayErase(const Value& unread) {
  const Node& node = *unread.producer();
  return node.isLive() && node.kind() != NodeKind::Input &&
         areAllResultsUnread(unread, [](const Value& result) { return result.useCount() == 0; }) &&
         !mayHaveEffects(node);
}

bool isBare(const Value& value) { return !value.record && value.properties.empty(); }

} // namespace

bool LocalRewrite::isAvailable(const Value& live) const {
  const Node& producer = *live.producer();
  return !live.isOmitted && (producer.isBefore(*root_) || producer.graph() != root_->graph());
}

bool LocalRewrite::planBuilt(Value& staged, size_t depth) {
  Node* node = staged.producer();
  if (staged.isOmitted || node->hasSubgraphs() || node->kind() == NodeKind::Input || depth > mostBuilt)
    return false;
  for (const Node* listed : built_)
    if (listed == node)
      return true;
  for (const Use& use : node->operands())
    if (Value* operand = use.value();
        operand && !(operand->producer()->isLive() ? isAvailable(*operand) : planBuilt(*operand, depth + 1)))
      return false;
  built_.push_back(node);
  return built_.size() <= mostBuilt;
}

bool LocalRewrite::suitsDialect() const {
  const Model& model = context_.model();
  const auto [old, substitute] = replacement_;
  // Built values would need their properties settled.
  const bool propertiesFit = built_.empty()
                                 ? (isBare(*old) && isBare(*substitute)) || mayStandFor(*substitute, *old)
                                 : !model.hasProperties();
  return propertiesFit && !model.dialect().mayForbid(model, built_, *old, *substitute);
}

bool LocalRewrite::plan(llvm::ArrayRef<Node*> matched, Value& old, Value& substitute) {
  matched_ = matched;
  replacement_ = {&old, &substitute};
  root_ = old.producer();
  built_.clear();
  if (!root_->isLive() || root_->graph() != &context_.graph() || matched.front()->isBefore(*root_) ||
      root_->kind() == NodeKind::Input || root_->results().size() != 1)
    return false;
  if (old.useCount() == 0 || old.isOutput() || old.isOmitted)
    return false;
  if (substitute.producer()->isLive() ? !isAvailable(substitute)
                                      : !planBuilt(substitute, 0) || !surelyDiffers(old, substitute))
    return false;
  return (old.type == substitute.type || !provablyDiffer(old.type, substitute.type, context_.dims())) &&
         suitsDialect();
}

bool LocalRewrite::placeBuilt() {
  const auto [old, heir] = replacement_;
  if (Node& successor = *heir->producer(); !successor.origin)
    successor.name = root_->name;
  for (Node* node : built_) {
    if (!node->origin)
      node->origin = originOf(*root_);
    root_->graph()->insertBefore(*root_, *node);
    importDomainOf(*node);
    for (const Use& use : node->operands())
      if (Value* operand = use.value())
        recounted_.push_back(operand);
  }
  heir->name = old->name;
  heir->record = old->record;
  if (heir->type == old->type)
    return false;
  const Type type = supersede(heir->type, old->type, context_.dims());
  return std::exchange(heir->type, type) != type;
}

void LocalRewrite::erase(Node& node) {
  if (listener_.followsEachRewrite)
    listener_.erasing(node);
  removed_.push_back(&node);
  for (const Use& use : node.operands())
    if (Value* operand = use.value())
      recounted_.push_back(operand);
  if (node.hasSubgraphs())
    noteNested(node);
  node.graph()->erase(node);
}

[[gnu::noinline]] void LocalRewrite::noteNested(const Node& erased) {
  erased.forEachSubgraph([&](const Graph& subgraph) {
    forEachCapture(subgraph, [&](const Use& use) { recounted_.push_back(use.value()); });
    walk(subgraph, [&](Node& inner) { removed_.push_back(&inner); });
  });
}

void LocalRewrite::apply() {
  const auto [old, substitute] = replacement_;
  rewired_.clear();
  removed_.clear();
  recounted_.clear();
  recounted_.push_back(substitute);
  const bool isRefined = !built_.empty() && placeBuilt();

  for (Use& use : old->uses())
    rewired_.push_back({&use, old});
  old->moveUsesTo(*substitute);

  // The root goes, side effects and all, and then each node whose last reader has gone.
  size_t suspect = recounted_.size();
  for (Node* unread = root_; unread;) {
    erase(*unread);
    for (unread = nullptr; !unread && suspect < recounted_.size(); ++suspect)
      if (const Value& value = *recounted_[suspect]; value.useCount() == 0 && mayErase(value))
        unread = value.producer();
  }

  Model& model = context_.model();
  model.isModified = true;
  const GraphChange change{removed_,   built_,
                           {},         replacement_,
                           rewired_,   canInferenceTellApart(*old, *substitute),
                           recounted_, {&replacement_.substitute, isRefined ? 1U : 0U}};
  context_.noteChange(change);
  listener_.applied(summary(), change);
  releaseConstants(model, removed_);
}

} // namespace rulec
