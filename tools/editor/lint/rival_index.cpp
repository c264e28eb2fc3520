#include "tools/editor/lint/rival_index.h"

#include "compiler/check/variant.h"
#include "runtime/engine/driver/rule_selection.h"
#include "tools/editor/lint/meaning.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::lint {
namespace {

/// Sorted, with the ops before the conditions.
std::vector<uint64_t> traitsOf(const GuardedRule& rule, const check::Variant& variant, Meanings& meanings) {
  constexpr int depthBits = 6;
  constexpr uint64_t conditionBit = uint64_t{1} << 62;
  std::vector<uint64_t> traits;
  // Which value of one pattern stands for which of another is not known yet, so all mean the same.
  Meanings::Scope scope(&variant);
  const Meaning anything = meanings.ofLocal(0, Meanings::Scope());
  scope.locals[rule.rule->matched] = anything;

  const std::vector<uint64_t> depths = check::depthsOf(variant);
  for (const auto& [op, opDepths] : llvm::zip_equal(variant.ops, depths)) {
    scope.locals[op.node] = anything;
    for (const check::Slot& slot : llvm::concat<const check::Slot>(op.operands, op.results))
      scope.locals[slot.local] = anything;
    if (op.ops.size() == 1)
      for (uint64_t left = opDepths; left != 0; left &= left - 1)
        traits.push_back(uint64_t{op.ops.front().id()} << depthBits | llvm::countr_zero(left));
  }
  for (const Meaning condition : meanings.ofConditions(variant.steps, rule.guards, scope))
    traits.push_back(conditionBit | condition);
  llvm::sort(traits);
  traits.erase(llvm::unique(traits), traits.end());
  return traits;
}

} // namespace

RivalIndex::RivalIndex(llvm::ArrayRef<GuardedRule> rules)
    : ranks_(rules.size()), traits_(rules.size()), nodes_(1) {
  std::vector<ActiveRule> order;
  order.reserve(rules.size());
  for (unsigned index = 0; index < rules.size(); ++index)
    order.push_back({&rules[index].rule->info, 0, index});
  llvm::sort(order, winsOver);

  Meanings meanings;
  for (const auto& [rank, rule] : llvm::enumerate(order)) {
    ranks_[rule.index] = rank;
    for (const check::Variant& variant : llvm::reverse(rules[rule.index].rule->variants)) {
      traits_[rule.index] = traitsOf(rules[rule.index], variant, meanings);
      insert(rule.index, traits_[rule.index]);
    }
  }
}

void RivalIndex::insert(unsigned rule, llvm::ArrayRef<Trait> traits) {
  size_t node = 0;
  for (const Trait trait : traits) {
    node = nodes_[node].children.try_emplace(trait, nodes_.size()).first->second;
    if (node == nodes_.size())
      nodes_.emplace_back();
  }
  std::vector<unsigned>& rules = nodes_[node].rules;
  if (rules.empty() || rules.back() != rule)
    rules.push_back(rule);
}

std::optional<unsigned> RivalIndex::findFirst(unsigned rule,
                                              llvm::function_ref<bool(unsigned)> accepts) const {
  const llvm::ArrayRef<Trait> traits = traits_[rule];
  unsigned best = rule;
  std::vector<size_t> pending{0};
  while (!pending.empty()) {
    const TrieNode& node = nodes_[pending.back()];
    pending.pop_back();
    for (const unsigned rival : node.rules) {
      if (ranks_[rival] >= ranks_[best])
        break;
      if (accepts(rival))
        best = rival;
    }
    // Many rules make a node wide, and many guards make the traits long, so the shorter list leads.
    if (node.children.size() < traits.size()) {
      for (const auto& [trait, child] : node.children)
        if (llvm::binary_search(traits, trait))
          pending.push_back(child);
    } else {
      for (const Trait trait : traits)
        if (const auto child = node.children.find(trait); child != node.children.end())
          pending.push_back(child->second);
    }
  }
  return best == rule ? std::nullopt : std::optional(best);
}

} // namespace rulec::lint
