#include "runtime/engine/rewrite/match_context.h"

#include "runtime/engine/analyses/analyses.h"
#include "runtime/engine/rewrite/local_rewrite.h"
#include "runtime/engine/rewrite/match_memo.h"
#include "runtime/engine/rewrite/rewrite.h"

namespace rulec {

MatchContext::MatchContext(RewriteListener& listener)
    : listener_(listener), analyses_(std::make_unique<Analyses>()), memo_(std::make_unique<MatchMemo>()),
      localRewrite_(std::make_unique<LocalRewrite>(*this, listener)) {}

MatchContext::~MatchContext() { endAttempt(); }

bool MatchContext::extendAllowance() {
  if (isCancelled && isCancelled()) {
    exceeded = &Limits::choices;
    return false;
  }
  allowance_ = std::min(model().limits.choices, spent() + stepsPerAllowance);
  return admits(&Limits::choices, spent());
}

void MatchContext::dropScratch() { scratch_.Reset(); }

void MatchContext::dropStaged() {
  hasStaged_ = false;
  edits_.reset();
  stagedSubgraphs_.clear();
  for (Node* constant : stagedConstants_) {
    if (constant->isLive())
      continue;
    model().releaseConstant(*constant);
    spareConstants_.push_back(constant);
  }
  stagedConstants_.clear();
  stagedCopies_.clear();

  for (Tensor* tensor : keptTensors_)
    std::destroy_at(tensor);
  keptTensors_.clear();
  keptBytes_ = 0;
}

size_t MatchContext::roomForTensor() const {
  const size_t total = 4 * model().limits.tensor;
  return std::min(model().limits.tensor, total - std::min(total, keptBytes_));
}

const Tensor* MatchContext::keep(Tensor tensor) {
  hasStaged_ = true;
  keptBytes_ += tensor.bytes().size();
  return keptTensors_.emplace_back(new (scratch_.Allocate<Tensor>()) Tensor(std::move(tensor)));
}

Value* MatchContext::stageConstant(Tensor tensor) {
  hasStaged_ = true;
  if (spareConstants_.empty())
    return stagedConstants_.emplace_back(&model().createConstant(*graph_, std::move(tensor)))->result();
  Node* spare = stagedConstants_.emplace_back(spareConstants_.back());
  spareConstants_.pop_back();
  model().reuseConstant(*spare, *graph_, std::move(tensor));
  return spare->result();
}

Value* MatchContext::stageCopyOf(const Value& constant) {
  Value*& copy = stagedCopies_[&constant];
  if (!copy)
    copy = stageConstant(*constant.constant);
  return copy;
}

NodeBuilder* MatchContext::startNode(Name op) {
  steps_ += sizeof(NodeBuilder) / sizeof(Word);
  if (buildersInUse_ == builders_.size())
    addBuilder();
  NodeBuilder& builder = *builders_[buildersInUse_++];
  builder.startOver(*graph_, op);
  return &builder;
}

[[gnu::noinline]] void MatchContext::addBuilder() {
  builders_.push_back(std::make_unique<NodeBuilder>(*graph_, Name()));
}

[[gnu::flatten]] Node* MatchContext::stageNode(NodeBuilder& builder, size_t resultCount) {
  NodeBuilder::Failure failure;
  return noteStaged(builder.build(resultCount, failure), builder, failure);
}

const Node* MatchContext::sketchNode(NodeBuilder& builder) {
  NodeBuilder::Failure failure;
  return noteStaged(builder.sketch(failure), builder, failure);
}

inline Node* MatchContext::noteStaged(Node* node, const NodeBuilder& builder,
                                      const NodeBuilder::Failure& failure) {
  for (Node* constant : builder.constants()) {
    hasStaged_ = true;
    stagedConstants_.push_back(constant);
  }
  if (!node && failure.kind == NodeBuilder::Failure::Kind::Invalid)
    listener_.rejected(RewriteListener::Fault::InvalidNode, failure.message);
  return node;
}

[[gnu::noinline]] bool MatchContext::commit(llvm::ArrayRef<Node*> matched, llvm::ArrayRef<Value*> olds,
                                            llvm::ArrayRef<Value*> substitutes) {
  const auto cleanup = stagedSubgraphs_.disconnectAtExit();
  if (!stagedSubgraphs_.empty())
    stagedSubgraphs_.connect(substitutes);
  return commitIf(matched, [&](Rewrite& rewrite) { return rewrite.plan(olds, substitutes); });
}

[[gnu::flatten]] bool MatchContext::commit(llvm::ArrayRef<Node*> matched, Value& old, Value& substitute) {
  if (stagedSubgraphs_.empty() && edits_.empty() && localRewrite_->plan(matched, old, substitute))
    return applyIfAllowed(*localRewrite_);
  return commit(matched, &old, &substitute);
}

bool MatchContext::commitInput(llvm::ArrayRef<Node*> matched, Value& input, Value& result) {
  return commitIf(matched, [&](Rewrite& rewrite) { return rewrite.planInput(input, result); });
}

bool MatchContext::commitOutput(llvm::ArrayRef<Node*> matched, Value& old, Value& substitute) {
  const auto cleanup = stagedSubgraphs_.disconnectAtExit();
  stagedSubgraphs_.connect(&substitute);
  return commitIf(matched, [&](Rewrite& rewrite) { return rewrite.planOutput(old, substitute); });
}

bool MatchContext::commitIf(llvm::ArrayRef<Node*> matched, llvm::function_ref<bool(Rewrite&)> plan) {
  if (llvm::Error error = edits_.resolve()) {
    listener_.rejected(RewriteListener::Fault::InvalidNode, llvm::toString(std::move(error)));
    return false;
  }
  // The plan goes by the properties that values will have.
  Rewrite rewrite(*this, listener_, matched);
  edits_.toggle();
  const bool isSound = plan(rewrite);
  edits_.toggle();
  return isSound && applyIfAllowed(rewrite);
}

template <typename AnyRewrite> bool MatchContext::applyIfAllowed(AnyRewrite& rewrite) {
  if (exceeded)
    return false;
  if (isRehearsal)
    return true;
  analyses_->prepare(model());
  if constexpr (std::is_same_v<AnyRewrite, LocalRewrite>)
    if (!analyses_->needsNews() && !memo_->needsNews() && listener_.applyQuietly(rewrite))
      return true;
  if (!listener_.allow(rewrite.summary()))
    return false;
  rewrite.apply();
  return true;
}

void MatchContext::noteChange(const GraphChange& change) {
  analyses_->update(change);
  memo_->update(change);
}

} // namespace rulec
