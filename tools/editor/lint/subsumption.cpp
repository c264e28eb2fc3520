#include "tools/editor/lint/subsumption.h"

#include "runtime/ir/graph.h"
#include "tools/editor/lint/meaning.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::lint {
namespace {

using check::Expr;
using check::LocalId;
using check::OpPattern;
using check::Slot;
using check::Step;
using check::Variant;

/// Commutative ops, roots and alternatives multiply the ways to lay one pattern over another.
constexpr size_t maxPlacements = 4096;

bool mayDecline(const Expr& expr) {
  bool found = false;
  expr.walk([&](const Expr& part) {
    found |= part.kind == Expr::Invoke || part.kind == Expr::Require ||
             (part.kind == Expr::Call && part.primitive->canDecline);
  });
  return found;
}

bool coversOps(const OpPattern& general, const OpPattern& special) {
  if (general.ops.empty())
    return !llvm::is_contained(special.ops, pseudoOp(NodeKind::Constant));
  return !special.ops.empty() &&
         llvm::all_of(special.ops, [&](Name op) { return llvm::is_contained(general.ops, op); });
}

/// Lays one variant of the general rule over one of the special rule.
class Overlay {
public:
  Overlay(const GuardedRule& general, const Variant& upper, const GuardedRule& special, const Variant& lower,
          size_t& placements)
      : general_(general), special_(special), upper_(upper), lower_(lower), placements_(placements) {}

  bool exists() {
    return upper_.eachPatterns.empty() && upper_.roots.size() == lower_.roots.size() && place(0, Images());
  }

private:
  /// From the locals of the upper pattern to those of the lower.
  using Images = llvm::DenseMap<LocalId, LocalId>;

  static bool identify(llvm::ArrayRef<Slot> upper, llvm::ArrayRef<Slot> lower, Images& images) {
    return std::ranges::equal(upper, lower, [&](const Slot& a, const Slot& b) {
      return a.kind == b.kind && images.try_emplace(a.local, b.local).first->second == b.local;
    });
  }

  /// Readers come first, so an op that is no root has a result that is placed already.
  bool place(unsigned index, const Images& images) {
    if (index == upper_.ops.size())
      return asksNoMore(images);
    const OpPattern& op = upper_.ops[index];
    for (const auto& [position, target] : llvm::enumerate(lower_.ops)) {
      if (!coversOps(op, target) || llvm::is_contained(llvm::make_second_range(images), target.node) ||
          llvm::is_contained(upper_.roots, index) != llvm::is_contained(lower_.roots, position))
        continue;
      const bool maySwap =
          op.mayCommute && target.ops.size() == 1 && target.mayCommute && op.operands.size() == 2;
      for (int order = 0; order < (maySwap ? 2 : 1) && ++placements_ < maxPlacements; ++order) {
        std::vector<Slot> operands = op.operands;
        if (order == 1)
          std::ranges::reverse(operands);
        Images extended = images;
        extended[op.node] = target.node;
        if (identify(op.results, target.results, extended) && identify(operands, target.operands, extended) &&
            place(index + 1, extended))
          return true;
      }
    }
    return false;
  }

  bool asksNoMore(const Images& images) const {
    Meanings meanings;
    Meanings::Scope lower(&lower_);
    const llvm::DenseSet<Meaning> holding = meanings.ofConditions(lower_.steps, special_.guards, lower);

    Meanings::Scope upper(&upper_);
    for (const auto& [local, image] : images)
      upper.locals[local] = meanings.ofLocal(image, lower);
    if (upper_.ops.size() == lower_.ops.size() && lower_.eachPatterns.empty())
      upper.locals[general_.rule->matched] = meanings.ofLocal(special_.rule->matched, lower);
    bool follows = true;
    for (const Step& step : llvm::concat<const Step>(upper_.steps, general_.guards)) {
      if (step.local) {
        const Meaning value = meanings.of(step.value, upper);
        follows &= upper.locals.try_emplace(upper.resolve(*step.local), value).second &&
                   (lower.evaluated.contains(value) || !mayDecline(step.value));
      } else {
        forEachConjunct(step.value,
                        [&](const Expr& part) { follows &= holding.contains(meanings.of(part, upper)); });
      }
    }
    return follows;
  }

  const GuardedRule& general_;
  const GuardedRule& special_;
  const Variant& upper_;
  const Variant& lower_;
  size_t& placements_;
};

} // namespace

bool subsumes(const GuardedRule& general, const GuardedRule& special) {
  size_t placements = 0;
  return llvm::all_of(special.rule->variants, [&](const Variant& lower) {
    return llvm::any_of(general.rule->variants, [&](const Variant& upper) {
      return placements < maxPlacements && Overlay(general, upper, special, lower, placements).exists();
    });
  });
}

} // namespace rulec::lint
