#include "tools/test/rule_tests.h"

#include "compiler/check/options.h"
#include "runtime/io/printing/printer.h"
#include "runtime/job/trace/cycle.h"
#include "tools/inspect/explain/misses.h"
#include "tools/test/compare.h"
#include "tools/test/diff.h"

#include <llvm/ADT/StringMap.h>

namespace rulec {
namespace {

class Recorder final : public Observer {
public:
  void applied(const RewriteEvent& /*event*/) override { ++rewrites; }
  void rejected(const RuleInfo& /*rule*/, const Node& root, llvm::StringRef reason) override {
    if (!rejection)
      rejection = fmt::format("its rewrite of '{}' is rejected: {}", graph_text::spellNode(root), reason);
  }

  size_t rewrites = 0;
  /// The first one.
  std::optional<std::string> rejection;
};

std::string titleOf(const ast::Test& test) {
  return test.remark.empty() ? fmt::format("test {}", test.name.text)
                             : fmt::format("test {} \"{}\"", test.name.text, test.remark);
}

struct TestGraphs {
  std::unique_ptr<Model> given;
  /// Null for `expect unchanged`.
  std::unique_ptr<Model> expected;
  std::vector<graph_text::StatedType> statedTypes;
};

/// Nothing once mistakes have been reported.
std::optional<TestGraphs> readGraphs(const ast::Test& test, const Dialect& dialect, const RuleSet& ruleSet,
                                     const Limits& limits, Diagnostics& diagnostics) {
  TestGraphs graphs;
  graph_text::ReadOptions options;
  options.declaredOps = &ruleSet.declaredOps;
  options.declaredProperties = ruleSet.declaredProperties;
  graphs.given = graph_text::readModel(dialect, test.given, limits, diagnostics, options);
  if (!graphs.given)
    return std::nullopt;
  if (!test.expect)
    return graphs;

  std::vector<llvm::StringRef> outputs;
  for (const Use& output : graphs.given->mainGraph().outputs().operands())
    outputs.push_back(output.value()->name);
  options.inherited = test.given;
  options.inheritedOutputs = outputs;
  options.inheritedAt = test.expectKeyword;
  options.statedTypes = &graphs.statedTypes;
  graphs.expected = graph_text::readModel(dialect, *test.expect, limits, diagnostics, options);
  return graphs.expected ? std::optional(std::move(graphs)) : std::nullopt;
}

void showDiff(Diagnostic& diagnostic, Model& expected, Model& actual) {
  diagnostic.note({}, "- expected, + actual:\n" +
                          comparison::diff(comparison::linesOf(expected), comparison::linesOf(actual)));
}

class TestRunner {
public:
  TestRunner(llvm::ArrayRef<const ast::File*> files, const Dialect& dialect, const RuleSet& ruleSet,
             const Limits& limits, Diagnostics& diagnostics, const plan::Plan* plan)
      : dialect_(dialect), ruleSet_(ruleSet), limits_(limits), diagnostics_(diagnostics), plan_(plan) {
    for (const RuleInfo& rule : ruleSet.rules)
      rules_[rule.name] = &rule;
    for (const ast::File* file : files)
      for (const ast::Rule& rule : file->rules)
        ruleSpans_[rule.name.text] = rule.name.span;
  }

  /// The test has passed if this reports no error.
  void run(const ast::Test& test, const OptionSettings& settings) {
    settings_ = check::settingsOf(test, settings);
    const RuleInfo* rule = rules_.lookup(test.name.text);
    if (!rule) {
      diagnostics_.error(test.name.span, "the rule set has no rule '{}'", test.name.text);
      return;
    }
    if (const std::optional<TestGraphs> graphs = readGraphs(test, dialect_, ruleSet_, limits_, diagnostics_))
      graphs->expected ? expectGraph(test, *rule, *graphs->given, *graphs->expected, graphs->statedTypes)
                       : expectUnchanged(test, *rule, *graphs->given);
  }

private:
  void expectUnchanged(const ast::Test& test, const RuleInfo& rule, Model& model) {
    if (apply(test, rule, model).value_or(0) == 0)
      return;
    const std::unique_ptr<Model> original =
        std::move(readGraphs(test, dialect_, ruleSet_, limits_, diagnostics_)->given);
    comparison::alignNames(*original, model);
    showDiff(fail(test, "the rule fired, but the graph should stay unchanged"), *original, model);
  }

  void expectGraph(const ast::Test& test, const RuleInfo& rule, Model& model, Model& expected,
                   llvm::ArrayRef<graph_text::StatedType> statedTypes) {
    const std::optional<size_t> rewrites = apply(test, rule, model);
    if (!rewrites)
      return;
    // The message must use the names that the graphs are shown with.
    if (*rewrites > 0)
      comparison::alignNames(expected, model);
    const std::optional<std::string> difference = comparison::findDifference(expected, model, statedTypes);
    if (*rewrites > 0) {
      if (difference)
        showDiff(fail(test, *difference), expected, model);
      return;
    }
    // Comparing cannot see some rewrites, such as the merging of equal constants.
    Diagnostic& diagnostic =
        fail(test, difference ? "the rule did not fire"
                              : "the rule did not fire; if it should not, write 'expect unchanged'");
    if (plan_)
      diagnostic.notes = explain::describeMisses(
          explain::tryEverywhere(*plan_, &rule - ruleSet_.rules.data(), model, settings_), 2);
    if (difference && diagnostic.notes.empty())
      showDiff(diagnostic, expected, model);
  }

  /// The number of rewrites; nothing once a fault of the rule has been reported.
  std::optional<size_t> apply(const ast::Test& test, const RuleInfo& rule, Model& model) {
    Recorder recorder;
    RunOptions options;
    options.only = &rule;
    options.observer = &recorder;
    options.settings = settings_;
    std::optional<std::string> fault;
    std::optional<std::string> cycle;
    if (llvm::Error error = applyRules(model, &ruleSet_, options)) {
      fault = llvm::toString(std::move(error));
      cycle = trace::replayCycle(model, &ruleSet_, options);
    } else {
      fault = recorder.rejection;
    }
    if (!fault)
      return recorder.rewrites;

    const Span span = ruleSpans_.lookup(rule.name);
    const unsigned line = diagnostics_.sources().locate(test.name.span).line;
    Diagnostic& diagnostic = diagnostics_
                                 .error(span.begin ? span : test.name.span,
                                        "rule '{}' fails its test on line {}: {}", rule.name, line, *fault)
                                 .note(test.name.span, "in " + titleOf(test));
    if (cycle)
      diagnostic.note({}, std::move(*cycle));
    return std::nullopt;
  }

  Diagnostic& fail(const ast::Test& test, llvm::StringRef reason) {
    return diagnostics_.error(test.name.span, "{} failed: {}", titleOf(test), reason);
  }

  const Dialect& dialect_;
  const RuleSet& ruleSet_;
  const Limits& limits_;
  Diagnostics& diagnostics_;
  const plan::Plan* plan_;
  llvm::StringMap<const RuleInfo*> rules_;
  llvm::StringMap<Span> ruleSpans_;
  /// Of the current test.
  OptionSettings settings_;
};

} // namespace

TestCounts runRuleTests(llvm::ArrayRef<const ast::File*> files, const Dialect& dialect,
                        const RuleSet& ruleSet, const Limits& limits, Diagnostics& diagnostics,
                        const plan::Plan* plan, const OptionSettings& settings) {
  TestRunner runner(files, dialect, ruleSet, limits, diagnostics, plan);
  TestCounts counts;
  for (const ast::File* file : files) {
    for (const ast::Test& test : file->tests) {
      const size_t errorsBefore = diagnostics.errorCount();
      runner.run(test, settings);
      ++(diagnostics.errorCount() == errorsBefore ? counts.passed : counts.failed);
    }
  }
  return counts;
}

void checkTestGraphs(llvm::ArrayRef<const ast::File*> files, const Dialect& dialect, const RuleSet& ruleSet,
                     const Limits& limits, Diagnostics& diagnostics) {
  for (const ast::File* file : files)
    for (const ast::Test& test : file->tests)
      readGraphs(test, dialect, ruleSet, limits, diagnostics);
}

} // namespace rulec
