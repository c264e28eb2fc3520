// The decision tree of a pass.
//
// The tree does not rewrite: it narrows all the rules of a pass down to the few worth trying at a node, which
// the driver then tries in order of priority. So it is free to order tests as it likes, and to share even the
// loop over the two orders of a commutative op, which a tree that fired rules could not do without letting a
// weaker rule's first order beat a stronger rule's second.
//
// It is built from the entries of tree_entries.h. The builder takes the term that most entries test and
// switches on it. Those entries go down the branch for their values, without that test. The others stay
// behind for the next term, whose code follows in sequence. An entry that has no tests left proposes its
// rule. `rulec --dump RULES --stage tree` shows the result.
//
// For `Relu(Relu(x))`, `Relu(Abs(x))` and `Neg(Neg(x))` that gives, in short:
//
//     switch op(root)
//       case Relu: switch op(producer(root.operand(0)))
//                    case Relu: propose the first
//                    case Abs:  propose the second
//       case Neg:  expect op(producer(root.operand(0))) is Neg
//                  propose the third
//
// A classic tree would copy the entries that do not test a term into every branch. That tests nothing twice,
// but can grow exponentially. Here an entry goes down one branch only, so the tree is never larger than the
// rules together, and the price is that a node may pass through several switches. Those share what they can:
// an operand whose producer, dtype and rank are all tested is read once, and one filter stands before the
// switches on its sizes.
//
// The invariants:
// - A rule that matches at a node is proposed there. Proposing too much only costs time, since a rule repeats
//   all its tests. So any test may be dropped, and the limits below do just that.
// - A term may be computed before the tests that come before it in its rule. That is safe since cheap
//   primitives have no effect, and decline where their arguments do not fit.
// - Where a term declines, so would every entry that tests it. But it must not take other entries with it, so
//   each switch stands in a `Try` unless nothing follows it.
#include "compiler/plan/decision_tree.h"

#include "compiler/plan/function_builder.h"
#include "compiler/plan/tree_entries.h"
#include "runtime/engine/builtins/screening.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <functional>
#include <set>
#include <unordered_map>

namespace rulec::plan {
namespace {

/// A term, and all that are computed from it.
class Dependents {
public:
  Dependents(const TermTable& terms, TermId source) : terms_(terms), source_(source) {}

  bool contains(TermId id) {
    if (id <= source_)
      return id == source_;
    if (const auto known = answers_.find(id); known != answers_.end())
      return known->second;
    const bool answer = llvm::any_of(terms_[id].arguments, [&](const Operand& argument) {
      return argument.variable && contains(*argument.variable);
    });
    return answers_[id] = answer;
  }

private:
  const TermTable& terms_;
  TermId source_;
  /// Terms share their arguments, so without these the work would double at each level.
  llvm::SmallDenseMap<TermId, bool, 32> answers_;
};

class TreeBuilder {
public:
  TreeBuilder(const TermTable& terms, Function& tree) : terms_(terms), builder_(tree, Purpose::Dispatch) {
    computed_[rootTerm] = builder_.addParameter(Type::Node, "root");
  }

  /// Emits code that proposes the rule of each entry whose tests pass. It may decline once it has.
  void build(std::vector<Entry> entries) {
    if (llvm::all_of(entries, [&](const Entry& entry) { return entry.rule == entries.front().rule; }))
      trimLoneRule(entries);

    // A rule is proposed as a whole, so once one of its entries is through, the others have nothing to add.
    llvm::SmallDenseSet<unsigned> proposed;
    for (const Entry& entry : entries)
      if (entry.tests.empty() && proposed.insert(entry.rule).second)
        builder_.add(Statement::Propose, {}, entry.rule);
    llvm::erase_if(entries, [&](const Entry& entry) { return proposed.contains(entry.rule); });

    // Each round takes at least one entry: the first that tests a term always opens a branch. Of terms with
    // equal votes the first one seen wins, so the tree depends only on the order of the rules.
    while (!entries.empty()) {
      const Votes votes = countVotes(entries);
      const auto [term, count] = *llvm::max_element(votes, llvm::less_second());
      if (count * maxRounds >= entries.size()) {
        takeAndSwitch(entries, term, true);
        continue;
      }
      for (auto& [favourite, group] : takeGroups(entries, votes)) {
        takeAndSwitch(group, favourite, false);
        std::ranges::move(group, std::back_inserter(entries));
      }
    }
  }

private:
  /// By branch. No value is in two branches.
  struct Branches {
    std::vector<std::vector<Operand>> values;
    std::vector<std::vector<Entry>> entries;
  };

  using Votes = llvm::MapVector<TermId, size_t>;

  /// Counting the votes anew after each term takes quadratic time if few entries share one. Where that would
  /// take more rounds than this, one count has to do.
  static constexpr size_t maxRounds = 64;

  /// With nothing left to share, a test only saves starting an attempt, and the rule repeats it. That is
  /// worth the code for ops, and for a few quick tests unless the rule has many entries.
  void trimLoneRule(std::vector<Entry>& entries) const {
    const size_t quickTests = entries.size() <= 2 ? 3 : 0;
    for (Entry& entry : entries) {
      size_t quickSoFar = 0;
      for (Test& test : std::exchange(entry.tests, {}))
        if (testsOp(test) || (!terms_.readsArgument(test.term) && quickSoFar++ < quickTests))
          entry.tests.push_back(std::move(test));
    }
  }

  /// Takes the entries that test `term`. If others need the next step towards it too, it takes those along,
  /// and makes that step for all. `mayBeLast` says that no code follows but that for what is left.
  void takeAndSwitch(std::vector<Entry>& entries, TermId term, bool mayBeLast) {
    const auto emit = [&](FunctionBuilder::Emit code) {
      if (mayBeLast && entries.empty())
        code();
      else
        builder_.enclose(Statement::Try, [&] { inBlock(code); });
    };
    if (const std::optional<TermId> value = valueToFilter(entries, term)) {
      std::vector<Entry> sized = takeIf(entries, [&](const Entry& each) { return sizeTestOf(each, *value); });
      return emit([&] { filterBySize(*value, std::move(sized)); });
    }
    const TermId step = nextStepTowards(term);
    Dependents dependents(terms_, step);
    const auto needsStep = [&](const Entry& entry) {
      return llvm::any_of(entry.tests, [&](const Test& test) { return dependents.contains(test.term); });
    };
    const auto needsOnlyStep = [&](const Entry& entry) {
      return needsStep(entry) &&
             !llvm::is_contained(llvm::map_range(entry.tests, std::mem_fn(&Test::term)), term);
    };
    if (step == term || llvm::none_of(entries, needsOnlyStep)) {
      Branches branches = takeBranches(entries, term);
      return emit([&] { switchOn(term, std::move(branches)); });
    }
    std::vector<Entry> sharers = takeIf(entries, needsStep);
    emit([&] {
      compute(step);
      build(std::move(sharers));
    });
  }

  static std::vector<Entry> takeIf(std::vector<Entry>& entries, llvm::function_ref<bool(const Entry&)> fits) {
    std::vector<Entry> taken;
    for (Entry& entry : std::exchange(entries, {}))
      (fits(entry) ? taken : entries).push_back(std::move(entry));
    return taken;
  }

  /// Null if the entry asks for no size of the value.
  const Test* sizeTestOf(const Entry& entry, TermId value) const {
    const auto found = llvm::find_if(entry.tests, [&](const Test& test) {
      return terms_[test.term].calls(Overload::ProvenSize) &&
             terms_[test.term].arguments[0].variable == value;
    });
    return found == entry.tests.end() ? nullptr : &*found;
  }

  /// The value whose type `term` looks at, if the entries that ask for its sizes would take several switches.
  std::optional<TermId> valueToFilter(llvm::ArrayRef<Entry> entries, TermId term) const {
    const Term& next = terms_[term];
    if (!next.calls(Overload::RankOf) && !next.calls(Overload::DTypeOf) && !next.calls(Overload::ProvenSize))
      return std::nullopt;
    const std::optional<TermId> value = next.arguments[0].variable;
    if (!value || !computed_.contains(*value) || llvm::is_contained(filtered_, *value))
      return std::nullopt;
    llvm::SmallDenseSet<TermId> axes;
    for (const Entry& entry : entries)
      if (const Test* test = sizeTestOf(entry, *value))
        axes.insert(test->term);
    return axes.size() > 1 ? value : std::nullopt;
  }

  /// Rules out all the entries with one test, for most values that have none of their sizes.
  void filterBySize(TermId value, std::vector<Entry> entries) {
    constexpr size_t sizesPerWord = 2;
    std::set<int64_t> sizes;
    for (const Entry& entry : entries)
      for (const Operand& size : sizeTestOf(entry, value)->values)
        sizes.insert(fromWord<int64_t>(size.word));
    std::vector<Operand> words(std::bit_ceil(sizes.size() / sizesPerWord), intConstant(0));
    for (const int64_t size : sizes) {
      const auto [word, bit] = builtins::placeInSizeFilter(size, words.size());
      words[word].word = Word{static_cast<uint64_t>(words[word].word) | uint64_t{1} << bit};
    }
    const Span span = terms_[value].span;
    const Operand filter = builder_.makeList(Type::list(Type::Int), std::move(words), span);
    builder_.expect(builder_.call(Overload::MayHaveSizeIn, {compute(value), filter}, span),
                    boolConstant(true), span);
    filtered_.push_back(value);
    build(std::move(entries));
    filtered_.pop_back();
  }

  /// The first term that `compute` would have to work out from the root, or else `id` itself.
  TermId nextStepTowards(TermId id) const {
    for (const Operand& argument : terms_[id].arguments)
      if (argument.variable && terms_.readsRoot(*argument.variable) &&
          !computed_.contains(*argument.variable))
        return nextStepTowards(*argument.variable);
    return id;
  }

  /// Takes each entry that tests a term with votes, and files it under the one that has most.
  static llvm::MapVector<TermId, std::vector<Entry>> takeGroups(std::vector<Entry>& entries,
                                                                const Votes& votes) {
    llvm::MapVector<TermId, std::vector<Entry>> groups;
    for (Entry& entry : std::exchange(entries, {})) {
      const TermId favourite = llvm::max_element(entry.tests, [&](const Test& a, const Test& b) {
                                 return votes.lookup(a.term) < votes.lookup(b.term);
                               })->term;
      (votes.contains(favourite) ? groups[favourite] : entries).push_back(std::move(entry));
    }
    return groups;
  }

  bool testsOp(const Test& test) const { return terms_[test.term].type.is(Type::Op); }

  /// Ops tell rules apart best, so an entry votes for its next op while it has one.
  Votes countVotes(llvm::ArrayRef<Entry> entries) const {
    Votes opVotes;
    Votes otherVotes;
    for (const Entry& entry : entries) {
      const auto op = llvm::find_if(entry.tests, [&](const Test& test) { return testsOp(test); });
      if (op != entry.tests.end())
        ++opVotes[op->term];
      else
        for (const Test& test : entry.tests)
          ++otherVotes[test.term];
    }
    return opVotes.empty() ? std::move(otherVotes) : std::move(opVotes);
  }

  /// Takes the entries that test `term`, but for those whose values partly overlap a branch's. With a branch
  /// for `Add | Mul`, an entry for `Add` alone would have to split it or copy its entries, so it waits for a
  /// later switch on the same term.
  static Branches takeBranches(std::vector<Entry>& entries, TermId term) {
    Branches branches;
    std::unordered_map<Word, size_t> branchOf;
    std::vector<Entry> left;
    for (Entry& entry : entries) {
      const auto test =
          llvm::find_if(entry.tests, [&](const Test& candidate) { return candidate.term == term; });
      size_t branch = branches.values.size();
      if (test != entry.tests.end())
        for (const Operand& value : test->values)
          if (const auto known = branchOf.find(value.word); known != branchOf.end())
            branch = std::min(branch, known->second);
      if (test == entry.tests.end() ||
          (branch < branches.values.size() && branches.values[branch] != test->values)) {
        left.push_back(std::move(entry));
        continue;
      }
      if (branch == branches.values.size()) {
        branches.values.push_back(test->values);
        branches.entries.emplace_back();
        for (const Operand& value : test->values)
          branchOf[value.word] = branch;
      }
      entry.tests.erase(test);
      branches.entries[branch].push_back(std::move(entry));
    }
    entries = std::move(left);
    return branches;
  }

  void switchOn(TermId term, Branches branches) {
    const Operand subject = compute(term);
    if (branches.values.size() > 1) {
      builder_.select(subject, branches.values, terms_[term].span,
                      [&](size_t i) { inBlock([&] { build(std::move(branches.entries[i])); }); });
      return;
    }
    builder_.expect(subject, branches.values.front(), terms_[term].span);
    build(std::move(branches.entries.front()));
  }

  /// Reuses what the path to here has computed. That holds for the choice of an order too, so all tests below
  /// it see the operands in one order, as the rule does.
  Operand compute(TermId id) {
    if (const auto* known = computed_.find(id); known != computed_.end())
      return known->second;
    const Term& term = terms_[id];
    std::vector<Operand> arguments;
    for (const Operand& argument : term.arguments)
      arguments.push_back(argument.variable ? compute(*argument.variable) : argument);
    const Operand result = term.primitive
                               ? builder_.call(*term.primitive, std::move(arguments), term.type, term.span)
                               : builder_.choose(arguments.front(), term.span);
    return computed_[id] = result;
  }

  /// What a block computes ends with it.
  void inBlock(FunctionBuilder::Emit emit) {
    const size_t outside = computed_.size();
    emit();
    while (computed_.size() > outside)
      computed_.pop_back();
  }

  const TermTable& terms_;
  FunctionBuilder builder_;
  /// On the path to the current point: the terms at hand, and the values that have passed a filter.
  llvm::MapVector<TermId, Operand> computed_;
  std::vector<TermId> filtered_;
};

} // namespace

Function buildDecisionTree(const Plan& plan, llvm::ArrayRef<unsigned> rules) {
  TermTable terms;
  std::vector<Entry> entries = collectEntries(plan, rules, terms);
  Function tree;
  tree.role = Function::Tree;
  TreeBuilder(terms, tree).build(std::move(entries));
  return tree;
}

} // namespace rulec::plan
