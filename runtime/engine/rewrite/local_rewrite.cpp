#include "runtime/engine/rewrite/local_rewrite.h"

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
  return propertiesFit && !(model.hasGuardedOps() && model.dialect().mayForbid(built_, *old, *substitute));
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
  hasSameType_ = old.type == substitute.type;
  return (hasSameType_ || !provablyDiffer(old.type, substitute.type, context_.dims())) && suitsDialect();
}

const Node& LocalRewrite::originForRoot() const {
  Model& model = context_.model();
  // Inlining reads more of the origins in functions and subgraphs.
  const bool mayBeStub = model.recyclesNodes && root_->isOp() && root_->graph() == &model.mainGraph();
  return mayBeStub ? model.createStub(*root_) : *root_;
}

bool LocalRewrite::inheritType() const {
  const auto [old, heir] = replacement_;
  const Type type = supersede(heir->type, old->type, context_.dims());
  return std::exchange(heir->type, type) != type;
}

class LocalRewrite::Collector {
public:
  explicit Collector(const LocalRewrite& rewrite) : rewrite_(rewrite) {}

  /// `built_` lists those already.
  void added(Node& /*node*/) {}
  void recounted(Value& value) { recounted_.push_back(&value); }
  void refined(Value& value) { refined_.push_back(&value); }
  void rewired(Use& use, bool isOtherType) {
    rewired_.push_back({&use, use.value()});
    rewiresToOtherType_ = isOtherType;
  }
  void erasing(const Node& node) { rewrite_.listener_.erasing(node); }
  void removed(Node& node) { removed_.push_back(&node); }

  GraphChange change() const {
    return {removed_, rewrite_.built_,     {},         rewrite_.replacement_,
            rewired_, rewiresToOtherType_, recounted_, refined_};
  }

private:
  const LocalRewrite& rewrite_;
  llvm::SmallVector<Node*, 8> removed_;
  llvm::SmallVector<Rewiring, 8> rewired_;
  bool rewiresToOtherType_ = false;
  llvm::SmallVector<Value*, 16> recounted_;
  llvm::SmallVector<Value*, 1> refined_;
};

[[gnu::noinline, gnu::flatten]] void LocalRewrite::apply() {
  Collector collector(*this);
  apply(collector);
  const GraphChange change = collector.change();
  context_.noteChange(change);
  listener_.applied(summary(), change);
  releaseConstants(context_.model(), change.removed);
}

} // namespace rulec
