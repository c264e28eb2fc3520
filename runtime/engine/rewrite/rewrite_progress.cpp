// Tells the rewrites that change a graph from those that would fire forever without doing so.
#include "runtime/engine/rewrite/rewrite.h"

#include "runtime/ir/arguments.h"

#include <llvm/ADT/DenseSet.h>

namespace rulec {
namespace {

/// Compares staged nodes with live ones. A pair of nodes is visited once, however many results link them.
class RebuildTest {
public:
  explicit RebuildTest(Arena& scratch) : scratch_(scratch) {}

  /// Whether the two may be the same, which `holds` then settles.
  bool assume(const Value& live, const Value& staged) {
    if (staged.producer()->isLive() || live.position() != staged.position() ||
        !setsOnlyWhatItInherits(staged, live))
      return false;
    if (const NodePair pair(live.producer(), staged.producer()); seen_.insert(pair).second)
      pending_.push_back(pair);
    return true;
  }

  bool holds() {
    const auto sameOperand = [&](const Value* live, const Value* staged) {
      return sameValue(live, staged) || assume(*live, *staged);
    };
    while (!pending_.empty()) {
      const auto [live, staged] = pending_.pop_back_val();
      if (!sameOperation(*live, *staged, scratch_, sameOperand))
        return false;
    }
    return true;
  }

private:
  using NodePair = std::pair<const Node*, const Node*>;

  Arena& scratch_;
  llvm::SmallVector<NodePair, 8> pending_;
  llvm::SmallDenseSet<NodePair, 8> seen_;
};

/// Only what fills a gap counts. An heir keeps all that was known, so that cannot go on forever.
bool fillsGap(const Type& type, const Type& known) {
  if ((known.dtype == DType::Unknown && type.dtype != DType::Unknown) || (!known.hasRank && type.hasRank))
    return true;
  return llvm::any_of(llvm::zip(type.shape.array(), known.shape.array()), [](const auto& sizes) {
    const auto [size, knownSize] = sizes;
    return knownSize == Dim() && size != Dim();
  });
}

} // namespace

/// There is none if no property changes for good, and each replacement that has any effect puts a staged copy
/// in the place of the original, and tells nothing new of its type.
bool Rewrite::makesProgress() const {
  for (Value* value : context_.edits().values()) {
    const Value* heir = fates_.lookup(value).heir;
    if (!dead_.contains(value->producer()) || (heir && !dead_.contains(heir->producer())))
      return true;
  }
  RebuildTest rebuild(context_.scratch());
  for (const auto& [old, substitute] : replacements_) {
    if (!movesReaders(*old) && !dead_.contains(old->producer()))
      continue;
    // Where constants are written as ops, the writer would put back the very op that was replaced.
    if (!graph_.storesConstants && isStaged(*substitute) && sameValue(old, substitute))
      continue;
    if (!rebuild.assume(*old, *substitute))
      return true;
    const bool isLastingHeir =
        fates_.at(old).heir == substitute && !old->isOmitted && !dead_.contains(substitute->producer());
    if (isLastingHeir && fillsGap(substitute->type, old->type))
      return true;
  }
  return !rebuild.holds();
}

} // namespace rulec
