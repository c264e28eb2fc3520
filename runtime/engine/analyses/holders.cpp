#include "runtime/engine/analyses/holders.h"

#include "runtime/ir/model.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec {
namespace {

bool hasSymbolicSize(llvm::ArrayRef<Dim> sizes) {
  return llvm::any_of(sizes, [](Dim size) { return size.isExpression(); });
}

} // namespace

Holders::Index::Index(const Model& model, Among values) : among(values) {
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](const Node& node) { note(node, /*hasJoined=*/true); });
  refile();
}

void Holders::Index::count(const Use& use) {
  if (!use.value())
    return;
  slots_[&use] = use.value();
  if (counts_[use.value()]++ == 0)
    touched_.push_back(use.value());
}

bool Holders::Index::uncount(const Use& use) {
  Value* value = slots_.lookup(&use);
  if (!value)
    return false;
  slots_.erase(&use);
  if (--counts_[value] == 0) {
    counts_.erase(value);
    touched_.push_back(value);
  }
  return true;
}

void Holders::Index::note(const Node& node, bool hasJoined) {
  if (!covers(node))
    return;
  if (among.side == Among::Side::Results) {
    llvm::append_range(touched_, llvm::make_pointer_range(node.results()));
    return;
  }
  for (const Use& use : node.operands()) {
    uncount(use);
    if (hasJoined)
      count(use);
  }
}

void Holders::Index::refile() {
  for (const Value* value : touched_)
    groups_.erase(*value);
  for (Value* value : touched_) {
    const Node& producer = *value->producer();
    const bool isAmong = among.side == Among::Side::Results ? covers(producer) : counts_.contains(value);
    if (isAmong && producer.isLive() && !value->isOmitted && hasSymbolicSize(value->type.shape.array()))
      for (const Dim size : value->type.shape)
        groups_.insert(*value, size.value());
  }
  touched_.clear();
}

void Holders::Index::update(const GraphChange& change) {
  for (const Node* node : change.removed)
    note(*node, /*hasJoined=*/false);
  for (const Rewiring& rewiring : change.rewired)
    if (covers(*rewiring.use->user()) && uncount(*rewiring.use))
      count(*rewiring.use);
  for (const Node* node : change.added)
    note(*node, /*hasJoined=*/true);
  for (const Node* node : change.moved)
    llvm::append_range(touched_, llvm::make_pointer_range(node->results()));
  llvm::append_range(touched_, change.refined);
  refile();
}

Value* Holders::Index::search(llvm::ArrayRef<Dim> sizes, const Node& at) const {
  const Graph& graph = *at.graph();
  if (Value* outer = graph.owner() ? search(sizes, *graph.owner()) : nullptr)
    return outer;

  const ValueGroups::Group* rarest = nullptr;
  for (const Dim size : sizes) {
    const ValueGroups::Group* group = groups_.find(graph, size.value());
    if (!group)
      return nullptr;
    if (!rarest || group->size() < rarest->size())
      rarest = group;
  }
  for (Value* value : *rarest) {
    if (!value->producer()->isBefore(at))
      break;
    if (llvm::all_of(sizes, [&](Dim size) { return llvm::is_contained(value->type.shape.array(), size); }))
      return value;
  }
  return nullptr;
}

Value* Holders::earliest(llvm::ArrayRef<Dim> sizes, const Node& at, Among among) {
  if (!hasSymbolicSize(sizes) || llvm::is_contained(sizes, Dim()))
    return nullptr;
  // A value anywhere before may become a holder. Few ask, so that is not worth following.
  retries().deferCurrent();
  const auto index = llvm::find_if(indices_, [&](const Index& each) { return each.among == among; });
  return (index == indices_.end() ? indices_.emplace_back(at.graph()->model(), among) : *index)
      .search(sizes, at);
}

void Holders::update(const GraphChange& change) {
  for (Index& index : indices_)
    index.update(change);
}

} // namespace rulec
