#include "runtime/engine/analyses/inlining_growth.h"

#include "runtime/ir/functions.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace rulec {
namespace {

using llvm::SaturatingAdd;
using llvm::SaturatingMultiply;

// A file spends about this much on the names, tags and type that go with each.
constexpr uint64_t bytesPerNode = 32;
constexpr uint64_t bytesPerSlot = 16;
/// A copy of a call takes no room in the end, but it takes a rewrite. This keeps their number in bounds.
constexpr uint64_t bytesPerNestedCall = 256;

uint64_t argumentBytes(ArgumentKind kind, Word word) {
  if (isList(kind)) {
    uint64_t bytes = 0;
    for (const Word element : fromWord<List<Word>>(word))
      bytes += argumentBytes(elementKind(kind), element);
    return bytes;
  }
  if (kind == ArgumentKind::Tensor)
    return fromWord<const Tensor*>(word)->bytes().size();
  const bool isText = kind == ArgumentKind::Str || kind == ArgumentKind::Opaque;
  return sizeof(Word) + (isText ? fromWord<Text>(word).str().size() : 0);
}

/// Without the nodes of its subgraphs.
uint64_t bytesInFile(const Node& node) {
  if (node.kind() == NodeKind::Input)
    return 0;
  uint64_t bytes =
      bytesPerNode + node.name.size() + bytesPerSlot * (node.operands().size() + node.results().size());
  if (node.literal())
    return bytes + node.result()->constant->bytes().size();
  for (const Attribute& attribute : node.attributes())
    bytes += bytesPerSlot + argumentBytes(attribute.kind, attribute.value);
  return bytes;
}

struct Tally {
  /// Of one copy of the body.
  uint64_t bytes = 0;
  /// Of the calls of it that the file has.
  uint64_t callBytes = 0;
  /// How often the body occurs once all calls are inlined.
  uint64_t copies = 0;
  size_t uncountedCalls = 0;
  std::vector<const Graph*> callees;

  uint64_t growth() const { return std::max(SaturatingMultiply(copies - 1, bytes), callBytes) - callBytes; }
};

using Tallies = llvm::MapVector<const Graph*, Tally>;

Tallies measureBodies(const Model& model, const llvm::DenseSet<const Graph*>& inlinable) {
  Tallies tallies;
  for (const Graph* graph : model.graphs())
    tallies.try_emplace(graph);
  for (auto& entry : tallies) {
    Tally& tally = entry.second;
    walk(*entry.first, [&](const Node& node) {
      const uint64_t bytes = bytesInFile(node);
      tally.bytes += bytes;
      if (const Graph* callee = calleeOf(node); inlinable.contains(callee)) {
        tally.bytes += bytesPerNestedCall;
        tally.callees.push_back(callee);
        tallies[callee].callBytes += bytes;
        ++tallies[callee].uncountedCalls;
      }
    });
  }
  return tallies;
}

/// Callers come before their callees. What no inlinable call leads to stays in the file, once.
void countCopies(Tallies& tallies) {
  std::vector<const Tally*> counted;
  for (Tally& tally : llvm::make_second_range(tallies)) {
    if (tally.uncountedCalls == 0) {
      tally.copies = 1;
      counted.push_back(&tally);
    }
  }
  while (!counted.empty()) {
    const Tally& caller = *counted.back();
    counted.pop_back();
    for (const Graph* function : caller.callees) {
      Tally& callee = tallies[function];
      callee.copies = SaturatingAdd(callee.copies, caller.copies);
      if (--callee.uncountedCalls == 0)
        counted.push_back(&callee);
    }
  }
}

} // namespace

void InliningGrowth::prepare(const Model& model) {
  if (std::exchange(isMeasured_, true) || !model.hasFunctions())
    return;
  const llvm::DenseSet<const Graph*> inlinable = functionsWithoutRecursion(model);
  Tallies tallies = measureBodies(model, inlinable);
  countCopies(tallies);

  std::vector<std::pair<const Graph*, uint64_t>> ranking;
  for (const auto& [graph, tally] : tallies)
    if (inlinable.contains(graph))
      ranking.emplace_back(graph, tally.growth());
  llvm::stable_sort(ranking, llvm::less_second());

  uint64_t total = 0;
  for (const auto& [function, growth] : ranking) {
    total = std::min<uint64_t>(SaturatingAdd(total, growth), INT64_MAX);
    totals_[function] = static_cast<int64_t>(total);
  }
}

std::optional<int64_t> InliningGrowth::of(const Graph& function) {
  prepare(function.model());
  const auto found = totals_.find(&function);
  return found == totals_.end() ? std::nullopt : std::optional(found->second);
}

} // namespace rulec
