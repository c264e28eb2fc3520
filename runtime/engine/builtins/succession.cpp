#include "runtime/engine/builtins/succession.h"

#include "runtime/engine/builtins/copier.h"
#include "runtime/ir/inference.h"
#include "runtime/ir/subgraph_records.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::builtins {
namespace {

/// Whether `op` feeds `inputs` as the source's owner feeds those of the source.
bool isFedAlike(const Inlining& inlining, const Node& op, llvm::ArrayRef<Value> inputs) {
  const Graph& source = *inlining.source;
  const auto standsFor = [&](const Value& input, const Value* old) {
    return inlining.copies.values.lookup(old) == &input;
  };
  if (!llvm::equal(inputs, source.inputs(), standsFor))
    return false;
  const auto readsTheSame = [](const Use& a, const Use& b) { return sameValue(a.value(), b.value()); };
  const Node* owner = source.owner();
  return inputs.empty() ||
         (owner && owner->op() == op.op() && llvm::equal(owner->operands(), op.operands(), readsTheSame));
}

} // namespace

std::optional<std::vector<size_t>> selectedOutputs(const Inlining& inlining, const Node& op,
                                                   llvm::ArrayRef<Value> inputs,
                                                   llvm::ArrayRef<Value*> outputs) {
  if (!isFedAlike(inlining, op, inputs))
    return std::nullopt;
  std::vector<size_t> positions;
  for (const Use& old : inlining.source->outputs().operands())
    if (positions.size() < outputs.size() &&
        outputs[positions.size()] == inlining.copies.values.lookup_or(old.value(), old.value()))
      positions.push_back(old.position());
  return positions.size() == outputs.size() ? std::optional(std::move(positions)) : std::nullopt;
}

void succeed(Graph& successor, const Inlining& inlining, llvm::ArrayRef<size_t> positions,
             const Copies& moved) {
  const Graph& source = *inlining.source;
  DimTable& dims = successor.model().dims();
  SubgraphRecorder* recorder = subgraphRecorderOf(successor.model());
  successor.name = source.name;
  for (const auto [input, old] : llvm::zip_equal(successor.inputs(), source.inputs()))
    input->type = combine(input->type, withoutSymbols(old->type, dims), dims);

  for (const auto& [old, staged] : inlining.copies.values) {
    Value* heir = moved.values.lookup(staged);
    if (heir)
      heir->name = old->name;
    if (heir && recorder)
      shareRecords(*old, *heir);
  }
  if (!recorder)
    return;
  successor.record = recorder->recordForSelection(source, positions);
  for (const auto& [old, staged] : inlining.copies.subgraphs)
    if (Graph* heir = moved.subgraphs.lookup(staged))
      heir->record = old->record;
}

} // namespace rulec::builtins
