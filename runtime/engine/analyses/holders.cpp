#include "runtime/engine/analyses/holders.h"

#include "runtime/ir/model.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec {
namespace {

bool hasSymbolicSize(llvm::ArrayRef<Dim> sizes) {
  return llvm::any_of(sizes, [](Dim size) { return size.isExpression(); });
}

bool hasAll(List<Dim> shape, llvm::ArrayRef<Dim> sizes) {
  return llvm::all_of(sizes, [&](Dim size) { return llvm::is_contained(shape.array(), size); });
}

/// Shapes are interned.
uint64_t keyOf(List<Dim> shape) { return reinterpret_cast<uintptr_t>(shape.array().data()); }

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
  if (counts_[*use.value()]++ == 0)
    touched_.push_back(use.value());
}

bool Holders::Index::uncount(const Use& use) {
  Value* value = slots_.lookup(&use);
  if (!value)
    return false;
  slots_.erase(&use);
  if (--counts_[*value] == 0)
    touched_.push_back(value);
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
  for (const Value* value : touched_) {
    bySize_.erase(*value);
    byShape_.erase(*value);
  }
  for (Value* value : touched_) {
    const Node& producer = *value->producer();
    const bool isAmong = among.side == Among::Side::Results ? covers(producer) : counts_.lookup(*value) > 0;
    if (isAmong && producer.isLive() && !value->isOmitted && hasSymbolicSize(value->type.shape.array()))
      file(*value);
  }
  touched_.clear();
}

void Holders::Index::file(Value& value) {
  const List<Dim> shape = value.type.shape;
  byShape_.insert(value, keyOf(shape));
  const bool isNew = knownShapes_.insert(keyOf(shape)).second;
  for (const Dim size : shape) {
    bySize_.insert(value, size.value());
    if (isNew)
      shapes_[size.value()].push_back(shape);
  }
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

  std::optional<ValueGroups::Group> rarest;
  llvm::ArrayRef<List<Dim>> shapes;
  for (const Dim size : sizes) {
    const ValueGroups::Group group = bySize_.find(graph, size.value());
    if (group.empty())
      return nullptr;
    if (!rarest || group.size < rarest->size) {
      rarest = group;
      shapes = shapes_.at(size.value());
    }
  }
  // The answer is mostly among the first values. If it is not, many of them share a shape that lacks a size.
  size_t patience = shapes.size();
  for (Value* value : *rarest) {
    if (!value->producer()->isBefore(at))
      break;
    if (hasAll(value->type.shape, sizes))
      return value;
    if (--patience == 0)
      return searchByShape(sizes, at, shapes);
  }
  return nullptr;
}

Value* Holders::Index::searchByShape(llvm::ArrayRef<Dim> sizes, const Node& at,
                                     llvm::ArrayRef<List<Dim>> shapes) const {
  Value* earliest = nullptr;
  for (const List<Dim> shape : shapes)
    if (const ValueGroups::Group group = byShape_.find(*at.graph(), keyOf(shape));
        !group.empty() && hasAll(shape, sizes))
      earliest = earliest ? std::min(earliest, *group.first, ValueGroups::isEarlier) : *group.first;
  return earliest && earliest->producer()->isBefore(at) ? earliest : nullptr;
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
