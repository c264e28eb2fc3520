#include "tests/language/property/naive_matcher.h"

#include "runtime/engine/builtins/optionals.h"
#include "tests/language/property/tree_walk.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::property {
namespace {

using check::EachPattern;
using check::OpPattern;
using check::Slot;
using Values = llvm::ArrayRef<Value*>;
/// Called once for each way to match a part of the pattern.
using Then = llvm::function_ref<void()>;

bool hasStar(llvm::ArrayRef<Slot> slots) {
  return llvm::any_of(slots, [](const Slot& slot) { return slot.kind == Slot::Star; });
}

struct Match {
  TreeWalk walk;
  /// That of the anchor comes first.
  llvm::SmallVector<Node*> nodes;
  llvm::SmallVector<Value*> innerResults;
  bool hasLists = false;
};
using OnMatch = llvm::function_ref<void(Match&)>;

/// All assignments of nodes to the ops of one variant, in which the op `anchor` gets `root`.
class Search {
public:
  /// `start` has the locals that are given. `matched` is to be bound to the matched nodes.
  Search(MatchContext& context, const check::Variant& variant, unsigned anchor, Node& root,
         const TreeWalk& start, std::optional<check::LocalId> matched, OnMatch onMatch)
      : context_(context), variant_(variant), anchor_(anchor), root_(root), start_(start), matched_(matched),
        onMatch_(onMatch) {}

  void assignNextOp() {
    if (nodes_.size() == variant_.ops.size())
      return finish();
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
    if (llvm::is_contained(variant_.given, slot.local) &&
        !sameValue(values.front(), fromWord<Value*>(start_.valueOf(slot.local))))
      return;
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

  void finish() {
    for (const unsigned a : variant_.roots)
      for (const unsigned b : variant_.roots)
        if (a != b && nodes_[a] == nodes_[b])
          return;

    Match match{start_, nodes_, {}};
    for (const Filled& filled : filled_)
      match.walk.bind(filled.slot->local, wordOf(filled));
    for (const auto& [op, node] : llvm::zip_equal(variant_.ops, nodes_))
      match.walk.bind(op.node, toWord(node));
    std::swap(match.nodes.front(), match.nodes[anchor_]);
    for (const Filled& filled : filled_)
      if (isPrivateResult(*filled.slot))
        llvm::append_range(match.innerResults, filled.values);
    runSteps(std::move(match), variant_.steps);
  }

  bool isPrivateResult(const Slot& slot) const {
    const std::optional<unsigned> producer = variant_.producerOf(slot.local);
    return producer && !variant_.ops[*producer].isShared && variant_.reads(slot.local);
  }

  /// The lists of elements are made when a step first reads what has no value yet.
  void runSteps(Match match, llvm::ArrayRef<check::Step> steps) {
    for (; !steps.empty(); steps.consume_front()) {
      const check::Step& step = steps.front();
      if (!match.walk.hasAllThatIsRead(step.value) && !listElements(match))
        return;
      if (!match.walk.run(step))
        return;
      if (!step.isChoice)
        continue;
      for (const Word choice : fromWord<List<Word>>(match.walk.valueOf(*step.local))) {
        match.walk.bind(*step.local, choice);
        runSteps(match, steps.drop_front());
      }
      return;
    }
    if (listElements(match))
      onMatch_(match);
  }

  bool listElements(Match& match) {
    if (std::exchange(match.hasLists, true))
      return true;
    for (const EachPattern& each : variant_.eachPatterns) {
      const std::optional<std::vector<Match>> elements =
          each.readers ? matchReaders(each, match) : matchStar(each, match);
      if (!elements)
        return false;
      llvm::SmallVector<Value*> innerResults;
      for (const Match& element : *elements) {
        llvm::append_range(match.nodes, element.nodes);
        llvm::append_range(innerResults, element.innerResults);
      }
      match.walk.bind(each.innerResults, toWord(List<Value*>::copy(context_.scratch(), innerResults)));
      for (const auto& gathered : each.gathered)
        match.walk.bind(gathered.second, listOf(*elements, [&](const Match& element) {
                          return element.walk.valueOf(gathered.first);
                        }));
    }
    if (matched_)
      match.walk.bind(*matched_, toWord(List<Node*>::copy(context_.scratch(), match.nodes)));
    return true;
  }

  Word listOf(llvm::ArrayRef<Match> elements, llvm::function_ref<Word(const Match&)> part) {
    return toWord(List<Word>::generate(context_.scratch(), elements.size(),
                                       [&](size_t i) { return part(elements[i]); }));
  }

  /// The first way in which `node` matches. A reader has to read `read`, and to have its inner results to
  /// itself.
  std::optional<Match> matchElement(const EachPattern& each, const Match& outer, Node& node, Value* read) {
    std::optional<Match> first;
    for (const check::Variant& variant : each.variants) {
      TreeWalk start(context_, variant);
      for (const check::LocalId local : variant.given)
        start.bind(local, local == each.readers->read ? toWord(read) : outer.walk.valueOf(local));
      const auto keep = [&](Match& match) {
        const auto isPrivate = [&](const Value* value) {
          return llvm::all_of(value->uses(),
                              [&](const Use& use) { return llvm::is_contained(match.nodes, use.user()); });
        };
        if (!first && (!read || llvm::all_of(match.innerResults, isPrivate)))
          first.emplace(match);
      };
      const unsigned top = *variant.producerOf(*variant.subject);
      Search(context_, variant, top, node, start, std::nullopt, keep).assignNextOp();
      if (first && !read && !variant.ops[top].isShared)
        first->innerResults.push_back(node.result());
      if (first)
        break;
    }
    return first;
  }

  std::optional<std::vector<Match>> matchStar(const EachPattern& each, const Match& outer) {
    std::vector<Match> elements;
    for (const Value* value : fromWord<List<Value*>>(outer.walk.valueOf(each.list))) {
      Node& producer = *value->producer();
      const std::optional<Match> element =
          producer.graph() == root_.graph() ? matchElement(each, outer, producer, nullptr) : std::nullopt;
      if (!element)
        return std::nullopt;
      elements.push_back(*element);
    }
    return elements;
  }

  std::optional<std::vector<Match>> matchReaders(const EachPattern& each, Match& outer) {
    const Word source = outer.walk.valueOf(each.readers->source);
    const bool readsList = each.readers->source != variant_.resolve(each.readers->read);
    const List<Value*> sources = readsList ? fromWord<List<Value*>>(source)
                                           : List<Value*>::copy(context_.scratch(), fromWord<Value*>(source));
    std::vector<Match> elements;
    for (Value* read : sources) {
      const size_t before = elements.size();
      for (Node& node : root_.graph()->nodes())
        if (!isOtherRoot(node) && (!readsList || elements.size() == before))
          if (const std::optional<Match> element = matchElement(each, outer, node, read))
            elements.push_back(*element);
      if (elements.size() == before)
        return std::nullopt;
    }
    const Word members =
        listOf(elements, [](const Match& element) { return toWord(element.nodes[0]->result()); });
    outer.walk.bind(each.list, members);
    if (!llvm::is_contained(fromWord<List<Word>>(members), outer.walk.valueOf(each.readers->lead)))
      return std::nullopt;
    return elements;
  }

  bool isOtherRoot(const Node& node) const {
    return llvm::any_of(variant_.roots, [&](unsigned root) {
      return nodes_[root] == &node && !variant_.isLead(variant_.ops[root]);
    });
  }

  MatchContext& context_;
  const check::Variant& variant_;
  unsigned anchor_;
  Node& root_;
  const TreeWalk& start_;
  std::optional<check::LocalId> matched_;
  OnMatch onMatch_;
  /// For the first so many ops.
  llvm::SmallVector<Node*> nodes_;
  llvm::SmallVector<Filled, 8> filled_;
};

} // namespace

void proposeEveryRewrite(MatchContext& context, const check::Rule& rule, Node& root) {
  const auto runBody = [&](Match& match) { match.walk.run(rule.body); };
  for (const check::Variant& variant : rule.variants)
    for (const unsigned anchor : variant.roots)
      Search(context, variant, anchor, root, {context, variant}, rule.matched, runBody).assignNextOp();
}

} // namespace rulec::property
