#include "tests/language/property/naive_matcher.h"

#include "runtime/engine/builtins/optionals.h"
#include "tests/language/property/tree_walk.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::property {
namespace {

using check::OpPattern;
using check::Slot;
using Values = llvm::ArrayRef<Value*>;
/// Called once for each way to match a part of the pattern.
using Then = llvm::function_ref<void()>;

bool hasStar(llvm::ArrayRef<Slot> slots) {
  return llvm::any_of(slots, [](const Slot& slot) { return slot.kind == Slot::Star; });
}

/// All assignments of nodes to the ops of one variant, in which the op `anchor` gets `root`.
class Search {
public:
  Search(MatchContext& context, const check::Rule& rule, const check::Variant& variant, unsigned anchor,
         Node& root)
      : context_(context), rule_(rule), variant_(variant), anchor_(anchor), root_(root) {}

  void assignNextOp() {
    if (nodes_.size() == variant_.ops.size())
      return runSteps();
    if (nodes_.size() == anchor_)
      return tryNode(root_);
    for (Node& node : root_.graph()->nodes())
      tryNode(node);
  }

private:
  struct Filled {
    const Slot* slot;
    Values values;
  };

  void tryNode(Node& node) {
    const OpPattern& op = variant_.ops[nodes_.size()];
    if (op.ops.empty() ? !node.isOp() : !llvm::is_contained(op.ops, node.op()))
      return;
    llvm::SmallVector<Value*> results(llvm::make_pointer_range(node.results()));
    llvm::SmallVector<Value*> operands(llvm::map_range(node.operands(), std::mem_fn(&Use::value)));
    // A step of the pattern sees to the operands that it does not list.
    if (!hasStar(op.operands) && operands.size() > op.operands.size())
      operands.resize(op.operands.size());

    nodes_.push_back(&node);
    fill(op.results, results, [&] {
      fill(op.operands, operands, [&] { assignNextOp(); });
      if (node.schema && node.schema->isCommutative && operands.size() == 2)
        fill(op.operands, {operands[1], operands[0]}, [&] { assignNextOp(); });
    });
    nodes_.pop_back();
  }

  /// Each way to deal out all of `values` to `slots`.
  void fill(llvm::ArrayRef<Slot> slots, Values values, Then then) {
    if (slots.empty()) {
      if (values.empty())
        then();
      return;
    }
    const Slot& slot = slots.front();
    const auto take = [&](Values taken, size_t count) {
      hold(slot, taken, [&] { fill(slots.drop_front(), values.drop_front(count), then); });
    };
    if (slot.kind == Slot::Star) {
      for (size_t count = 0; count <= values.size(); ++count)
        take(values.take_front(count), count);
    } else if (!values.empty() && values.front()) {
      take(values.take_front(), 1);
    } else if (slot.kind == Slot::Optional) {
      take({}, values.empty() ? 0 : 1);
    }
  }

  void hold(const Slot& slot, Values values, Then then) {
    for (const Filled& earlier : filled_)
      if (earlier.slot->local == slot.local && !std::ranges::equal(earlier.values, values, sameValue))
        return;
    filled_.push_back({&slot, values});
    then();
    filled_.pop_back();
  }

  Word wordOf(const Filled& filled) {
    if (filled.slot->kind == Slot::One)
      return toWord(filled.values.front());
    if (filled.slot->kind == Slot::Optional)
      return toWord(filled.values.empty() ? builtins::Opt<Value*>()
                                          : builtins::some(context_, filled.values[0]));
    return toWord(List<Value*>::generate(context_.scratch(), filled.values.size(), [&](size_t i) {
      return filled.values[i] ? filled.values[i] : context_.gap();
    }));
  }

  void runSteps() {
    for (const unsigned a : variant_.roots)
      for (const unsigned b : variant_.roots)
        if (a != b && nodes_[a] == nodes_[b])
          return;

    TreeWalk walk(context_, variant_);
    for (const Filled& filled : filled_)
      walk.bind(filled.slot->local, wordOf(filled));
    for (const auto& [op, node] : llvm::zip_equal(variant_.ops, nodes_))
      walk.bind(op.node, toWord(node));
    llvm::SmallVector<Node*> rootFirst = nodes_;
    std::swap(rootFirst.front(), rootFirst[anchor_]);
    walk.bind(rule_.matched, toWord(List<Node*>::copy(context_.scratch(), rootFirst)));
    if (walk.run(variant_.steps))
      walk.run(rule_.body);
  }

  MatchContext& context_;
  const check::Rule& rule_;
  const check::Variant& variant_;
  unsigned anchor_;
  Node& root_;
  /// For the first so many ops.
  llvm::SmallVector<Node*> nodes_;
  llvm::SmallVector<Filled, 8> filled_;
};

} // namespace

void proposeEveryRewrite(MatchContext& context, const check::Rule& rule, Node& root) {
  for (const check::Variant& variant : rule.variants)
    for (const unsigned anchor : variant.roots)
      Search(context, rule, variant, anchor, root).assignNextOp();
}

} // namespace rulec::property
