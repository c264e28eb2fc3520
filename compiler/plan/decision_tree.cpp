// The decision tree of a pass.
//
// The tree does not rewrite: it narrows all the rules of a pass down to the few worth trying at a node, which
// the driver then tries in order of priority. So it is free to order tests as it likes, and to share even the
// loop over the two orders of a commutative op, which a tree that fired rules could not do without letting a
// weaker rule's first order beat a stronger rule's second.
//
// It is made from the plan, not from the patterns, in three steps. `rulec --dump RULES --stage tree` shows
// the result.
//
// 1. Each way to start a match, which is one variant from one root, becomes an `Entry`: the cheap tests on
//    its straight path, guards included. Tests in branches and loops are left to the rule.
// 2. What a test looks at is interned as a `Term`, an expression over the root. So the op of the first
//    operand's producer has one id in all rules, whatever they call it.
// 3. The builder takes the term that most entries test and switches on it. Those entries go down the branch
//    for their values, without that test. The others stay behind for the next term, whose code follows in
//    sequence. An entry that has no tests left proposes its rule.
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
// rules together, and the price is that a node may pass through several switches.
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

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <unordered_map>

namespace rulec::plan {
namespace {

using TermId = uint32_t;

/// Something computed from the root, which is term 0. Its variables are the ids of other terms.
struct Term {
  /// Null for the choice of an element of `arguments[0]`.
  const Primitive* primitive = nullptr;
  std::vector<Operand> arguments;
  Type type;
  Span span;
};

/// Passes if the term has one of the values, which are constants.
struct Test {
  TermId term;
  std::vector<Operand> values;
};

struct Entry {
  unsigned rule;
  /// Those that the path through the tree has yet to make, in the rule's order.
  std::vector<Test> tests;
};

class TermTable {
public:
  TermId intern(Term term) {
    const llvm::hash_code hash = hashOf(term.primitive, term.arguments);
    for (const TermId id : llvm::make_second_range(llvm::make_range(ids_.equal_range(hash))))
      if (terms_[id].primitive == term.primitive && terms_[id].type == term.type &&
          terms_[id].arguments == term.arguments)
        return id;
    terms_.push_back(std::move(term));
    return ids_.emplace(hash, terms_.size() - 1)->second;
  }

  const Term& operator[](TermId id) const { return terms_[id]; }

private:
  std::vector<Term> terms_{Term{nullptr, {}, Type::Node, {}}};
  std::unordered_multimap<size_t, TermId> ids_;
};

/// Reads off the tests that every successful run of a block must pass. A variable is a term if a cheap call
/// computes it from terms and constants. One that a branch assigns never is, nor is anything made from it.
class TestCollector {
public:
  TestCollector(const Plan& plan, const Function& function, TermTable& terms, std::vector<Test>& tests)
      : plan_(plan), function_(function), terms_(terms), tests_(tests) {}

  void bind(VariableId variable, TermId term) { termOf_[variable] = term; }

  void collect(const Block& block) {
    for (const Statement& statement : block) {
      if (termOf_.size() + tests_.size() > maxCollected)
        return;
      const std::vector<Operand>& operands = statement.operands;
      if (statement.kind == Statement::Invoke && plan_.functions[statement.index].role == Function::Rewrite)
        collectGuards(statement);
      else if (statement.kind == Statement::Expect && operands.front().variable && readsOnlyTerms(statement))
        tests_.push_back({termOf_.at(*operands.front().variable), {operands.begin() + 1, operands.end()}});
      else if (readsOnlyTerms(statement) && isTerm(statement))
        bind(statement.target, terms_.intern({statement.primitive, translate(operands),
                                              function_.variables[statement.target].type, statement.span}));
      // All that follows a choice lies in its body, so the straight path goes on there.
      if (statement.kind == Statement::Choose)
        collect(statement.body);
    }
  }

private:
  /// Building the tree recurses on terms and on tests. What it leaves out, the rule still tests itself.
  static constexpr size_t maxCollected = 512;

  /// Only the choice of an order gets here, since the lists of splits and of readers are not terms.
  static bool isTerm(const Statement& statement) {
    return statement.kind == Statement::Choose ||
           (statement.kind == Statement::Call && statement.primitive->cost == Primitive::Cost::Cheap);
  }

  bool readsOnlyTerms(const Statement& statement) const {
    return llvm::all_of(statement.operands, [&](const Operand& operand) {
      return !operand.variable || termOf_.contains(*operand.variable);
    });
  }

  std::vector<Operand> translate(std::vector<Operand> operands) const {
    for (Operand& operand : operands)
      if (operand.variable)
        operand.variable = termOf_.at(*operand.variable);
    return operands;
  }

  /// Follows the path into the rule's `Rewrite`, whose parameters are the terms that the pattern passes.
  void collectGuards(const Statement& invocation) {
    const Function& rewrite = plan_.functions[invocation.index];
    TestCollector guards(plan_, rewrite, terms_, tests_);
    for (const auto& [parameter, argument] : llvm::enumerate(invocation.operands))
      if (argument.variable && termOf_.contains(*argument.variable))
        guards.bind(parameter, termOf_.at(*argument.variable));
    guards.collect(rewrite.body);
  }

  const Plan& plan_;
  const Function& function_;
  TermTable& terms_;
  std::vector<Test>& tests_;
  llvm::DenseMap<VariableId, TermId> termOf_;
};

class TreeBuilder {
public:
  TreeBuilder(const TermTable& terms, Function& tree)
      : terms_(terms), builder_(tree, Purpose::Dispatch), root_(builder_.addParameter(Type::Node, "root")) {}

  /// Emits code that proposes the rule of each entry whose tests pass. It may decline once it has.
  void build(std::vector<Entry> entries) {
    // With nothing left to share, the rule's own code is as quick, except at ruling out an op.
    if (llvm::all_of(entries, [&](const Entry& entry) { return entry.rule == entries.front().rule; }))
      for (Entry& entry : entries)
        llvm::erase_if(entry.tests, [&](const Test& test) { return !testsOp(test); });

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

  /// `mayBeLast` says that no code follows but that for what is left of `entries`.
  void takeAndSwitch(std::vector<Entry>& entries, TermId term, bool mayBeLast) {
    Branches branches = takeBranches(entries, term);
    if (mayBeLast && entries.empty())
      switchOn(term, std::move(branches));
    else
      builder_.enclose(Statement::Try, [&] { switchOn(term, std::move(branches)); });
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
    llvm::DenseMap<TermId, Operand> computed{{0, root_}};
    const Operand subject = compute(term, computed);
    if (branches.values.size() > 1) {
      builder_.select(subject, branches.values, terms_[term].span,
                      [&](size_t i) { build(std::move(branches.entries[i])); });
      return;
    }
    builder_.expect(subject, branches.values.front(), terms_[term].span);
    build(std::move(branches.entries.front()));
  }

  /// The builder reuses what the path to here has computed. That holds for the choice of an order too, so all
  /// tests below it see the operands in one order, as the rule does.
  ///
  /// Terms share their arguments, so without `computed` the work would double at each level.
  Operand compute(TermId id, llvm::DenseMap<TermId, Operand>& computed) {
    if (const auto known = computed.find(id); known != computed.end())
      return known->second;
    const Term& term = terms_[id];
    std::vector<Operand> arguments;
    for (const Operand& argument : term.arguments)
      arguments.push_back(argument.variable ? compute(*argument.variable, computed) : argument);
    return computed[id] = term.primitive
                              ? builder_.call(*term.primitive, std::move(arguments), term.type, term.span)
                              : builder_.choose(arguments.front(), term.span);
  }

  const TermTable& terms_;
  FunctionBuilder builder_;
  Operand root_;
};

} // namespace

Function buildDecisionTree(const Plan& plan, llvm::ArrayRef<unsigned> rules) {
  TermTable terms;
  std::vector<Entry> entries;
  for (const unsigned rule : rules) {
    const Function& match = plan.functions[plan.matches[rule]];
    for (const Statement& attempt : match.body) {
      TestCollector collector(plan, match, terms, entries.emplace_back(Entry{rule, {}}).tests);
      collector.bind(0, 0);
      collector.collect(attempt.body);
    }
  }
  Function tree;
  tree.role = Function::Tree;
  TreeBuilder(terms, tree).build(std::move(entries));
  return tree;
}

} // namespace rulec::plan
