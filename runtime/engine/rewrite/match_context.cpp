#include "runtime/engine/rewrite/match_context.h"

#include "runtime/engine/analyses/duplicates.h"
#include "runtime/engine/analyses/inlining_growth.h"
#include "runtime/engine/analyses/jumps.h"
#include "runtime/engine/analyses/offsets.h"
#include "runtime/engine/analyses/sizes.h"
#include "runtime/engine/rewrite/match_memo.h"
#include "runtime/engine/rewrite/rewrite.h"
#include "runtime/ir/functions.h"

namespace rulec {
namespace {

/// About a millisecond of work.
constexpr size_t stepsPerAllowance = size_t{1} << 16;

/// Of the constant that the node holds, or of those in its subgraphs.
int64_t storedBytes(const Node& node) {
  const Tensor* tensor = node.results().size() == 1 ? node.result()->constant : nullptr;
  auto bytes = static_cast<int64_t>(tensor ? tensor->bytes().size() : 0);
  node.forEachSubgraph([&](const Graph& subgraph) {
    for (const Node& inner : subgraph.nodes())
      bytes += storedBytes(inner);
  });
  return bytes;
}

} // namespace

MatchContext::MatchContext(RewriteListener& listener)
    : listener_(listener), duplicates_(std::make_unique<DuplicateTable>()),
      memo_(std::make_unique<MatchMemo>()), sizes_(std::make_unique<SizeTable>()),
      jumps_(std::make_unique<JumpTable>()), offsets_(std::make_unique<OffsetTable>()) {}

MatchContext::~MatchContext() { endAttempt(); }

void MatchContext::beginAttempt(Graph& graph) {
  endAttempt();
  graph_ = &graph;
  steps_ = keptBytes_ = 0;
  allowance_ = std::min(model().limits.choices, stepsPerAllowance);
  exceeded = nullptr;
}

bool MatchContext::extendAllowance() {
  if (isCancelled && isCancelled()) {
    exceeded = &Limits::choices;
    return false;
  }
  allowance_ = std::min(model().limits.choices, spent() + stepsPerAllowance);
  return admits(&Limits::choices, spent());
}

void MatchContext::endAttempt() {
  for (Graph* subgraph : llvm::reverse(stagedSubgraphs_))
    if (!subgraph->owner() && subgraph->outputs().isLive())
      clearGraph(*subgraph);
  stagedSubgraphs_.clear();
  for (Node* constant : stagedConstants_) {
    if (constant->isLive())
      continue;
    model().releaseConstant(*constant);
    spareConstants_.push_back(constant);
  }
  stagedConstants_.clear();

  for (Tensor* tensor : keptTensors_)
    std::destroy_at(tensor);
  keptTensors_.clear();
  for (NodeBuilder* builder : builders_)
    std::destroy_at(builder);
  builders_.clear();
  scratch_.Reset();
}

size_t MatchContext::roomForTensor() const {
  const size_t total = 4 * model().limits.tensor;
  return std::min(model().limits.tensor, total - std::min(total, keptBytes_));
}

const Tensor* MatchContext::keep(Tensor tensor) {
  keptBytes_ += tensor.bytes().size();
  return keptTensors_.emplace_back(new (scratch_.Allocate<Tensor>()) Tensor(std::move(tensor)));
}

Value* MatchContext::stageConstant(Tensor tensor) {
  if (spareConstants_.empty())
    return stagedConstants_.emplace_back(&model().createConstant(*graph_, std::move(tensor)))->result();
  Node* spare = stagedConstants_.emplace_back(spareConstants_.back());
  spareConstants_.pop_back();
  model().reuseConstant(*spare, *graph_, std::move(tensor));
  return spare->result();
}

Graph& MatchContext::stageSubgraph() {
  return *stagedSubgraphs_.emplace_back(&model().createSubgraph(*graph_));
}

void MatchContext::countBytes(const Node& node, int sign) { addedBytes_ += sign * storedBytes(node); }

std::optional<int64_t> MatchContext::inliningGrowth(const Graph& function) {
  if (!inliningGrowth_)
    inliningGrowth_ = estimateInliningGrowth(model());
  const auto found = inliningGrowth_->find(&function);
  return found == inliningGrowth_->end() ? std::nullopt : std::optional(found->second);
}

int64_t MatchContext::originalBytes() {
  if (!originalBytes_) {
    originalBytes_ = -addedBytes_;
    for (const Graph* graph : model().graphs())
      for (const Node& node : graph->nodes())
        *originalBytes_ += storedBytes(node);
  }
  return *originalBytes_;
}

NodeBuilder* MatchContext::startNode(Name op) {
  return builders_.emplace_back(new (scratch_.Allocate<NodeBuilder>()) NodeBuilder(*graph_, op));
}

Node* MatchContext::stageNode(NodeBuilder& builder, size_t resultCount) {
  NodeBuilder::Failure failure;
  Node* node = builder.build(resultCount, failure);
  if (node)
    stagedConstants_.insert(stagedConstants_.end(), builder.constants().begin(), builder.constants().end());
  else if (failure.kind == NodeBuilder::Failure::Kind::Invalid)
    listener_.rejected(RewriteListener::Fault::InvalidNode, failure.message);
  return node;
}

bool MatchContext::commit(llvm::ArrayRef<Node*> matched, llvm::ArrayRef<Value*> olds,
                          llvm::ArrayRef<Value*> substitutes) {
  Rewrite rewrite(*this, listener_, matched);
  return rewrite.plan(olds, substitutes) && applyIfAllowed(rewrite);
}

bool MatchContext::commitInput(llvm::ArrayRef<Node*> matched, Value& input, Value& result) {
  Rewrite rewrite(*this, listener_, matched);
  return rewrite.planInput(input, result) && applyIfAllowed(rewrite);
}

bool MatchContext::commitOutput(llvm::ArrayRef<Node*> matched, Value& old, Value& substitute) {
  Rewrite rewrite(*this, listener_, matched);
  return rewrite.planOutput(old, substitute) && applyIfAllowed(rewrite);
}

bool MatchContext::applyIfAllowed(Rewrite& rewrite) {
  if (exceeded || !listener_.allow(rewrite.summary()))
    return false;
  rewrite.apply();
  jumps_->noteRewrite(rewrite.summary());
  return true;
}

Node* MatchContext::duplicateOf(Node& node) { return duplicates_->find(node, scratch_); }

} // namespace rulec
