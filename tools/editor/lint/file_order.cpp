#include "tools/editor/lint/file_order.h"

#include "compiler/check/program.h"
#include "runtime/engine/driver/rule_selection.h"
#include "tools/test/compare.h"
#include "tools/test/diff.h"
#include "tools/verify/guides/guides.h"
#include "tools/verify/overlap.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>

namespace rulec::lint {
namespace {

// The search for graphs shares a fixed number of attempts among all ties, so that it stays quick however many
// rules there are. The graphs of tests come first.
constexpr size_t attemptsInAll = 16000;
constexpr size_t fewestAttempts = 16;
constexpr size_t mostAttempts = 400;
constexpr size_t mostTies = attemptsInAll / fewestAttempts;
// The graphs are small, so a run that goes on for long is one of rules that undo each other.
constexpr size_t mostRewritesInRun = 200;
constexpr size_t rewritesInAll = 20'000;
// Each graph may be tried against each rule, and there are more graphs where there are more rules.
constexpr size_t triesInAll = 1'000'000;

/// Each call gives the same graph anew, or null.
using GraphSource = llvm::function_ref<std::unique_ptr<Model>()>;

bool tieButForFiles(const RuleInfo& a, const RuleInfo& b) {
  return a.priority == b.priority && a.opCount == b.opCount && a.file != b.file;
}

/// Empty if any op can be a root.
std::vector<Name> rootOpsOf(const check::Rule& rule) {
  std::vector<Name> ops;
  for (const check::Variant& variant : rule.variants) {
    for (const unsigned root : variant.roots) {
      if (variant.ops[root].ops.empty())
        return {};
      llvm::append_range(ops, variant.ops[root].ops);
    }
  }
  return ops;
}

/// Vetoes every rewrite, and so hears of all rules that would fire at a node, the winner first.
struct Survey final : Observer {
  bool allow(const RewriteEvent& event) override {
    rulesByRoot[event.matched.front()].insert(&event.rule);
    return false;
  }

  llvm::MapVector<const Node*, llvm::SmallSetVector<const RuleInfo*, 2>> rulesByRoot;
};

/// The same rules, as if the file `moved` came just before the file `overtaken`.
class Reordered final : public RuleSet {
public:
  Reordered(const RuleSet& original, const std::string& moved, const std::string& overtaken)
      : RuleSet(original), original_(original) {
    for (RuleInfo& rule : rules) {
      if (rule.file == overtaken)
        rule.file.push_back('\0');
      else if (rule.file == moved)
        rule.file = overtaken;
    }
  }

  std::unique_ptr<Matcher> createMatcher() const override { return original_.createMatcher(); }

private:
  const RuleSet& original_;
};

struct RewriteCounter final : Observer {
  void applied(const RewriteEvent& event) override {
    ++rewrites;
    rules.insert(&event.rule);
  }

  size_t rewrites = 0;
  llvm::SmallPtrSet<const RuleInfo*, 8> rules;
};

class TieFinder {
public:
  TieFinder(const CompiledRules& rules, const Examples& examples, llvm::function_ref<Span(unsigned)> nameOf,
            Diagnostics& diagnostics)
      : rules_(rules), ruleSet_(*rules.ruleSet), examples_(examples), nameOf_(nameOf),
        diagnostics_(diagnostics) {}

  void run() {
    for (const PassInfo& pass : ruleSet_.passes) {
      RunOptions options;
      options.onlyPass = pass.name;
      for (const ActivePass& active : llvm::cantFail(selectRules(&ruleSet_, options)))
        examinePass(pass.name, active.rules);
    }
    for (const auto& [pair, tie] : ties_)
      search(pair, tie, std::clamp(attemptsInAll / ties_.size(), fewestAttempts, mostAttempts));
  }

private:
  /// The winner and the loser.
  using Pair = std::pair<unsigned, unsigned>;
  struct Tie {
    llvm::StringRef pass;
    /// Those that both rules take. Empty for any op.
    std::vector<Name> rootOps;
  };

  /// `rules` are in the order in which they are tried, so those of one rank are adjacent, and sorted by file.
  void examinePass(llvm::StringRef pass, llvm::ArrayRef<ActiveRule> rules) {
    while (!rules.empty()) {
      const RuleInfo& first = *rules.front().info;
      const llvm::ArrayRef<ActiveRule> equals = rules.take_while([&](const ActiveRule& rule) {
        return rule.info->priority == first.priority && rule.info->opCount == first.opCount;
      });
      rules = rules.drop_front(equals.size());
      if (first.file == equals.back().info->file)
        continue;
      for (const ActiveRule& rule : equals)
        for (const ast::Test* test : examples_.testsOf(rule.index))
          examineGraph(pass, [&] { return examples_.graphOf(*test, rule.index); });
      collectTies(pass, equals);
    }
  }

  void collectTies(llvm::StringRef pass, llvm::ArrayRef<ActiveRule> equals) {
    // The rules of earlier files. Those that take any op are filed under the empty name as well.
    llvm::DenseMap<uint32_t, std::vector<unsigned>> byRootOp;
    std::vector<unsigned> earlier;
    const auto add = [&](llvm::ArrayRef<unsigned> winners, unsigned loser, llvm::ArrayRef<Name> ops) {
      for (size_t i = 0; i < winners.size() && ties_.size() < mostTies; ++i) {
        Tie& tie = ties_.try_emplace({winners[i], loser}, Tie{pass, {}}).first->second;
        llvm::append_range(tie.rootOps, ops.empty() ? rootOps(winners[i]) : ops.vec());
      }
    };
    for (const ActiveRule& rule : equals) {
      while (equals[earlier.size()].info->file != rule.info->file) {
        const unsigned winner = earlier.emplace_back(equals[earlier.size()].index);
        const std::vector<Name> ops = rootOps(winner);
        for (const Name op : ops.empty() ? std::vector{Name()} : ops)
          byRootOp[op.id()].push_back(winner);
      }
      const std::vector<Name> ops = rootOps(rule.index);
      if (ops.empty())
        add(earlier, rule.index, {});
      for (const Name op : ops) {
        add(byRootOp[op.id()], rule.index, op);
        add(byRootOp[Name().id()], rule.index, op);
      }
    }
  }

  std::vector<Name> rootOps(unsigned rule) const { return rootOpsOf(rules_.program->rules[rule]); }

  const verify::Subject& subjectOf(unsigned rule) {
    return subjects_.try_emplace(rule, rules_, rule, guideFor(*rules_.dialect), examples_).first->second;
  }

  void search(Pair pair, const Tie& tie, size_t attempts) {
    const verify::Subject& winner = subjectOf(pair.first);
    verify::OverlapSearch search(winner, subjectOf(pair.second), tie.rootOps);
    while (!isSpent() && !reported_.contains(pair) && search.attempts() < attempts)
      if (const std::optional<verify::Instance> instance = search.next())
        examineGraph(tie.pass, [&] {
          std::optional<verify::Builder::Built> built = verify::buildModel(*instance, winner);
          return built ? std::move(built->model) : nullptr;
        });
  }

  void examineGraph(llvm::StringRef pass, GraphSource graph) {
    const std::unique_ptr<Model> model = isSpent() ? nullptr : graph();
    tries_ += ruleSet_.rules.size();
    Survey survey;
    RunOptions options;
    options.onlyPass = pass;
    options.observer = &survey;
    if (!model || llvm::errorToBool(applyRules(*model, &ruleSet_, options)))
      return;
    llvm::SmallSetVector<Pair, 4> pairs;
    for (const auto& [root, rules] : survey.rulesByRoot)
      for (const RuleInfo* loser : rules)
        if (tieButForFiles(*rules.front(), *loser))
          pairs.insert(Pair(rules.front() - ruleSet_.rules.data(), loser - ruleSet_.rules.data()));
    for (const Pair& pair : pairs)
      if (!isSpent() && !reported_.contains(pair))
        compareOrders(pair, pass, graph);
  }

  /// Runs all passes that `--enable` of one would. False if they do not settle soon, or the rule never fires.
  bool firesInWholeRun(const RuleSet& ruleSet, unsigned rule, llvm::StringRef pass, Model& model) {
    RewriteCounter counter;
    const auto isTooLong = [&] { return counter.rewrites > mostRewritesInRun; };
    RunOptions options;
    options.enable = {pass.str()};
    options.observer = &counter;
    options.isCancelled = isTooLong;
    const bool settles = !llvm::errorToBool(applyRules(model, &ruleSet, options));
    rewrites_ += counter.rewrites;
    return settles && counter.rules.contains(&ruleSet.rules[rule]);
  }

  bool isSpent() const { return rewrites_ > rewritesInAll || tries_ > triesInAll; }

  void compareOrders(Pair pair, llvm::StringRef pass, GraphSource graph) {
    const RuleInfo& winner = ruleSet_.rules[pair.first];
    const RuleInfo& loser = ruleSet_.rules[pair.second];
    const Reordered reordered(ruleSet_, loser.file, winner.file);
    const std::unique_ptr<Model> asIs = graph();
    const std::unique_ptr<Model> swapped = graph();
    if (!firesInWholeRun(ruleSet_, pair.first, pass, *asIs) ||
        !firesInWholeRun(reordered, pair.second, pass, *swapped) ||
        !comparison::findDifference(*asIs, *swapped))
      return;

    reported_.insert(pair);
    comparison::alignNames(*asIs, *swapped);
    diagnostics_
        .warning(
            nameOf_(pair.second),
            "rule '{}' loses to '{}' only by the order of their files, and the result depends on it; give "
            "one a higher 'priority', or a guard that keeps them apart",
            loser.name, winner.name)
        .note(nameOf_(pair.first), "this rule has the same priority and as many ops, but an earlier file")
        .note({}, "both fire at one node of this graph:\n" + llvm::join(comparison::linesOf(*graph()), "\n"))
        .note({}, fmt::format("- with '{}' first, + with '{}' first:\n{}", winner.name, loser.name,
                              comparison::diff(comparison::linesOf(*asIs), comparison::linesOf(*swapped))));
  }

  const CompiledRules& rules_;
  const RuleSet& ruleSet_;
  const Examples& examples_;
  llvm::function_ref<Span(unsigned)> nameOf_;
  Diagnostics& diagnostics_;
  std::map<Pair, Tie> ties_;
  std::set<Pair> reported_;
  size_t rewrites_ = 0;
  size_t tries_ = 0;
  std::map<unsigned, verify::Subject> subjects_;
};

} // namespace

void warnOfFileOrder(const CompiledRules& rules, const Examples& examples,
                     llvm::function_ref<Span(unsigned rule)> nameOf, Diagnostics& diagnostics) {
  TieFinder(rules, examples, nameOf, diagnostics).run();
}

} // namespace rulec::lint
