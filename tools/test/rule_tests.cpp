#include "tools/test/rule_tests.h"

#include "compiler/check/options.h"
#include "runtime/engine/driver/rule_selection.h"
#include "runtime/io/printing/printer.h"
#include "runtime/job/trace/cycle.h"
#include "tools/inspect/explain/misses.h"
#include "tools/test/compare.h"
#include "tools/test/diff.h"

#include <fmt/ranges.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>

namespace rulec {
namespace {

class Recorder final : public Observer {
public:
  void applied(const RewriteEvent& event) override { fired.insert(event.rule.name); }
  void rejected(const RuleInfo& rule, const Node& root, llvm::StringRef reason) override {
    if (rejection)
      return;
    rejection = fmt::format("its rewrite of '{}' is rejected: {}", graph_text::spellNode(root), reason);
    rejectedRule = &rule;
  }

  llvm::SetVector<llvm::StringRef> fired;
  /// The first one.
  std::optional<std::string> rejection;
  const RuleInfo* rejectedRule = nullptr;
};

/// The names of the rules that fired, in the order in which each first did.
using Fired = llvm::SmallVector<llvm::StringRef, 0>;

std::string titleOf(const ast::Test& test) {
  const std::string title = fmt::format("test {}{}", test.isOfPass ? "pass " : "", test.name.text);
  return test.remark.empty() ? title : fmt::format("{} \"{}\"", title, test.remark);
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
    if (!test.isOfPass && !rules_.contains(test.name.text)) {
      diagnostics_.error(test.name.span, "the rule set has no rule '{}'", test.name.text);
      return;
    }
    if (const std::optional<TestGraphs> graphs = readGraphs(test, dialect_, ruleSet_, limits_, diagnostics_))
      graphs->expected ? expectGraph(test, *graphs->given, *graphs->expected, graphs->statedTypes)
                       : expectUnchanged(test, *graphs->given);
  }

private:
  RunOptions optionsFor(const ast::Test& test) const {
    RunOptions options;
    if (test.isOfPass)
      options.onlyPass = test.name.text;
    else
      options.only = rules_.lookup(test.name.text);
    return options;
  }

  void expectUnchanged(const ast::Test& test, Model& model) {
    const std::optional<Fired> fired = apply(test, model);
    if (!fired || fired->empty())
      return;
    const std::unique_ptr<Model> original =
        std::move(readGraphs(test, dialect_, ruleSet_, limits_, diagnostics_)->given);
    comparison::alignNames(*original, model);
    const std::string who = test.isOfPass ? fmt::format("'{}'", fired->front()) : "the rule";
    showDiff(fail(test, who + " fired, but the graph should stay unchanged"), *original, model);
  }

  void expectGraph(const ast::Test& test, Model& model, Model& expected,
                   llvm::ArrayRef<graph_text::StatedType> statedTypes) {
    const std::optional<Fired> fired = apply(test, model);
    if (!fired)
      return;
    // The message must use the names that the graphs are shown with.
    if (!fired->empty())
      comparison::alignNames(expected, model);
    const std::optional<std::string> difference = comparison::findDifference(expected, model, statedTypes);
    if (!fired->empty()) {
      if (!difference)
        return;
      Diagnostic& diagnostic = fail(test, *difference);
      showDiff(diagnostic, expected, model);
      if (test.isOfPass)
        diagnostic.note({}, fmt::format("these rules fired: {}", fmt::join(*fired, ", ")));
      return;
    }
    // Comparing cannot see some rewrites, such as the merging of equal constants.
    Diagnostic& diagnostic =
        fail(test, fmt::format("{}{}", test.isOfPass ? "none of its rules fired" : "the rule did not fire",
                               difference ? "" : "; if it should not, write 'expect unchanged'"));
    if (plan_)
      diagnostic.notes = describeMisses(test, model);
    if (difference && diagnostic.notes.empty())
      showDiff(diagnostic, expected, model);
  }

  std::vector<Diagnostic> describeMisses(const ast::Test& test, Model& model) const {
    // A rule that runs alone may do so in several passes.
    llvm::SetVector<unsigned> rules;
    for (const ActivePass& pass : llvm::cantFail(selectRules(&ruleSet_, optionsFor(test))))
      for (const ActiveRule& rule : pass.rules)
        rules.insert(rule.index);
    std::vector<explain::Try> tries;
    for (const unsigned rule : rules)
      llvm::append_range(tries, explain::tryEverywhere(*plan_, rule, model, settings_));
    return explain::describeMisses(tries, 2);
  }

  /// Nothing once a fault of a rule has been reported.
  std::optional<Fired> apply(const ast::Test& test, Model& model) {
    Recorder recorder;
    RunOptions options = optionsFor(test);
    options.observer = &recorder;
    options.settings = settings_;
    std::optional<std::string> fault;
    std::optional<std::string> cycle;
    const RuleInfo* culprit = options.only;
    if (llvm::Error error = applyRules(model, &ruleSet_, options)) {
      fault = llvm::toString(std::move(error));
      cycle = trace::replayCycle(model, &ruleSet_, options);
    } else {
      fault = recorder.rejection;
      culprit = recorder.rejectedRule;
    }
    if (!fault)
      return recorder.fired.takeVector();

    Diagnostic& diagnostic = culprit ? blame(*culprit, test, *fault) : fail(test, *fault);
    if (cycle)
      diagnostic.note({}, std::move(*cycle));
    return std::nullopt;
  }

  Diagnostic& blame(const RuleInfo& rule, const ast::Test& test, llvm::StringRef fault) {
    const Span span = ruleSpans_.lookup(rule.name);
    const unsigned line = diagnostics_.sources().locate(test.name.span).line;
    return diagnostics_
        .error(span.begin ? span : test.name.span, "rule '{}' fails {} test on line {}: {}", rule.name,
               test.isOfPass ? "the" : "its", line, fault)
        .note(test.name.span, "in " + titleOf(test));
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
                        const plan::Plan* plan, const OptionSettings& settings,
                        llvm::function_ref<bool(const ast::Test&)> picks) {
  TestRunner runner(files, dialect, ruleSet, limits, diagnostics, plan);
  TestCounts counts;
  for (const ast::File* file : files) {
    for (const ast::Test& test : file->tests) {
      if (picks && !picks(test))
        continue;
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
