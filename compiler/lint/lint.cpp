#include "compiler/lint/lint.h"

#include "compiler/graph_text/reader.h"
#include "compiler/lint/constant_guards.h"
#include "compiler/testing/rule_tests.h"
#include "runtime/driver/rule_selection.h"

#include <llvm/ADT/StringMap.h>

#include <map>

namespace rulec::lint {
namespace {

class Veto final : public Observer {
public:
  bool allow(const RewriteEvent& /*event*/) override {
    wouldFire = true;
    return false;
  }

  bool wouldFire = false;
};

class Linter {
public:
  Linter(const CompiledRules& rules, Diagnostics& diagnostics) : rules_(rules), diagnostics_(diagnostics) {
    for (const ast::File* file : rules.files) {
      for (const ast::Rule& rule : file->rules)
        syntax_[rule.name.text] = &rule;
      for (const ast::Test& test : file->tests)
        tests_[test.name.text].push_back(&test);
    }
    for (const check::Rule& rule : rules.program->rules) {
      const char* after = syntaxOf(rule).sections.back().keyword.begin;
      guarded_.push_back({&rule, llvm::ArrayRef(rule.body).take_while([&](const check::Step& step) {
                            return step.value.span.begin < after;
                          })});
    }
  }

  void run() {
    checkTestGraphs(rules_.files, *rules_.dialect, *rules_.ruleSet, diagnostics_);
    for (const GuardedRule& each : guarded_) {
      if (!tests_.contains(each.rule->info.name))
        diagnostics_.warning(syntaxOf(*each.rule).name.span, "rule '{}' has no test", each.rule->info.name);
      warnOfConstantGuards(each, rules_, diagnostics_);
    }
    for (unsigned pass = 0; pass < rules_.ruleSet->passes.size(); ++pass)
      warnOfPreemption(pass);
  }

private:
  const ast::Rule& syntaxOf(const check::Rule& rule) const { return *syntax_.at(rule.info.name); }

  /// A rule may run in several passes, and has to lose in each.
  void warnOfPreemption(unsigned pass) {
    RunOptions options;
    options.enable = {rules_.ruleSet->passes[pass].name};
    const std::vector<ActivePass> active = llvm::cantFail(selectRules(rules_.ruleSet.get(), options));
    std::map<unsigned, std::vector<unsigned>> rivals;
    for (const ActivePass& each : active) {
      std::vector<unsigned> earlier;
      for (const ActiveRule& rule : each.rules) {
        if (rule.info->pass == pass)
          llvm::erase_if(rivals.try_emplace(rule.index, earlier).first->second,
                         [&](unsigned rival) { return !llvm::is_contained(earlier, rival); });
        earlier.push_back(rule.index);
      }
    }
    for (const auto& [loser, candidates] : rivals) {
      const auto winner = llvm::find_if(candidates, [&](unsigned rival) {
        return subsumes(guarded_[rival], guarded_[loser]) && firesInTestsOf(rival, loser);
      });
      if (winner == candidates.end())
        continue;
      const check::Rule& rule = *guarded_[loser].rule;
      const check::Rule& other = *guarded_[*winner].rule;
      diagnostics_
          .warning(
              syntaxOf(rule).name.span,
              "rule '{}' is pre-empted by '{}', which matches wherever it does; give it a higher 'priority'",
              rule.info.name, other.info.name)
          .note(syntaxOf(other).name.span, "this rule is tried first");
    }
  }

  /// An `after` may decline, as when it needs a newer opset. A test in which it does shows that the other
  /// rule is a fallback.
  bool firesInTestsOf(unsigned rival, unsigned rule) const {
    return llvm::all_of(tests_.lookup(rules_.ruleSet->rules[rule].name), [&](const ast::Test* test) {
      Diagnostics reportedAlready(diagnostics_.sources());
      graph_text::ReadOptions reading;
      reading.declaredOps = &rules_.ruleSet->declaredOps;
      const auto model = test->expect
                             ? graph_text::readModel(*rules_.dialect, test->given, reportedAlready, reading)
                             : nullptr;
      if (!model)
        return true;
      Veto veto;
      RunOptions options;
      options.only = &rules_.ruleSet->rules[rival];
      options.observer = &veto;
      llvm::cantFail(applyRules(*model, rules_.ruleSet.get(), options));
      return veto.wouldFire;
    });
  }

  const CompiledRules& rules_;
  Diagnostics& diagnostics_;
  llvm::StringMap<const ast::Rule*> syntax_;
  llvm::StringMap<std::vector<const ast::Test*>> tests_;
  /// By rule.
  std::vector<GuardedRule> guarded_;
};

} // namespace

void lint(const CompiledRules& rules, Diagnostics& diagnostics) { Linter(rules, diagnostics).run(); }

} // namespace rulec::lint
