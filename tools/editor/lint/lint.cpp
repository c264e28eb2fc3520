#include "tools/editor/lint/lint.h"

#include "compiler/check/options.h"
#include "runtime/engine/driver/rule_selection.h"
#include "tools/editor/lint/constant_guards.h"
#include "tools/editor/lint/file_order.h"
#include "tools/editor/lint/rival_index.h"
#include "tools/inspect/explain/misses.h"
#include "tools/test/examples.h"
#include "tools/test/rule_tests.h"

#include <llvm/ADT/StringMap.h>

namespace rulec::lint {
namespace {

bool belongsToAfter(const check::Step& step) {
  return step.purpose == check::Purpose::Build || step.purpose == check::Purpose::Commit;
}

/// Such a rule leaves the ops for others once it has set its properties.
bool onlyEdits(const check::Rule& rule) {
  const check::Expr& commit = rule.body.back().value;
  return commit.calls(check::Instruction::Replace) && commit.operands[1].kind == check::Expr::Constant;
}

class Linter {
public:
  Linter(const CompiledRules& rules, Diagnostics& diagnostics)
      : rules_(rules), diagnostics_(diagnostics), examples_(rules) {
    for (const ast::File* file : rules.files)
      for (const ast::Rule& rule : file->rules)
        syntax_[rule.name.text] = &rule;
    for (const check::Rule& rule : rules.program->rules)
      guarded_.push_back({&rule, llvm::ArrayRef(rule.body).take_until(belongsToAfter)});
  }

  void run() {
    checkTestGraphs(rules_.files, *rules_.dialect, *rules_.ruleSet, rules_.limits, diagnostics_);
    for (const auto& [index, each] : llvm::enumerate(guarded_)) {
      if (examples_.testsOf(index).empty())
        diagnostics_.warning(syntaxOf(*each.rule).name.span, "rule '{}' has no test", each.rule->info.name);
      warnOfConstantGuards(each, rules_, diagnostics_);
    }
    warnOfPreemptions();
    const auto nameOf = [&](unsigned rule) { return syntaxOf(*guarded_[rule].rule).name.span; };
    warnOfFileOrder(rules_, examples_, nameOf, diagnostics_);
  }

private:
  const ast::Rule& syntaxOf(const check::Rule& rule) const { return *syntax_.at(rule.info.name); }

  /// For each pass that runs: the rank of each of its rules.
  using Ranks = std::vector<llvm::DenseMap<unsigned, size_t>>;

  Ranks rankRules(const RunOptions& options) const {
    Ranks ranks;
    for (const ActivePass& pass : llvm::cantFail(selectRules(rules_.ruleSet.get(), options))) {
      ranks.emplace_back();
      for (const auto& [rank, rule] : llvm::enumerate(pass.rules))
        ranks.back()[rule.index] = rank;
    }
    return ranks;
  }

  void warnOfPreemptions() {
    const RuleSet& set = *rules_.ruleSet;
    std::vector<std::vector<unsigned>> rulesByPass(set.passes.size());
    for (const auto& [index, rule] : llvm::enumerate(set.rules))
      rulesByPass[rule.pass].push_back(index);
    const RivalIndex index(guarded_);
    const Ranks byDefault = rankRules({});
    for (const auto& [pass, rules] : llvm::zip_equal(set.passes, rulesByPass)) {
      RunOptions options;
      options.enable = {pass.name};
      const Ranks whenEnabled = pass.isOptional ? rankRules(options) : Ranks();
      for (const unsigned rule : rules)
        warnIfPreempted(rule, index, pass.isOptional ? whenEnabled : byDefault);
    }
  }

  /// A rule may run in several passes, and has to lose in each.
  static bool alwaysPrecedes(unsigned rival, unsigned rule, const Ranks& ranks) {
    return llvm::all_of(ranks, [&](const auto& pass) {
      return !pass.contains(rule) || (pass.contains(rival) && pass.at(rival) < pass.at(rule));
    });
  }

  void warnIfPreempted(unsigned loser, const RivalIndex& index, const Ranks& ranks) {
    const std::optional<unsigned> winner = index.findFirst(loser, [&](unsigned rival) {
      return !onlyEdits(*guarded_[rival].rule) && alwaysPrecedes(rival, loser, ranks) &&
             subsumes(guarded_[rival], guarded_[loser]) && firesInTestsOf(rival, loser);
    });
    if (!winner)
      return;
    const check::Rule& rule = *guarded_[loser].rule;
    const check::Rule& other = *guarded_[*winner].rule;
    diagnostics_
        .warning(
            syntaxOf(rule).name.span,
            "rule '{}' is pre-empted by '{}', which matches wherever it does; give it a higher 'priority'",
            rule.info.name, other.info.name)
        .note(syntaxOf(other).name.span, "this rule is tried first");
  }

  /// An `after` may decline, as when it needs a newer opset. A test in which it does shows that the other
  /// rule is a fallback.
  bool firesInTestsOf(unsigned rival, unsigned rule) const {
    return llvm::all_of(examples_.testsOf(rule), [&](const ast::Test* test) {
      const auto model = test->expect ? examples_.graphOf(*test, rule) : nullptr;
      return !model ||
             llvm::any_of(explain::tryEverywhere(*rules_.plan, rival, *model, check::settingsOf(*test)),
                          [](const explain::Try& each) { return !each.cause; });
    });
  }

  const CompiledRules& rules_;
  Diagnostics& diagnostics_;
  Examples examples_;
  llvm::StringMap<const ast::Rule*> syntax_;
  /// By rule.
  std::vector<GuardedRule> guarded_;
};

} // namespace

void lint(const CompiledRules& rules, Diagnostics& diagnostics) { Linter(rules, diagnostics).run(); }

} // namespace rulec::lint
