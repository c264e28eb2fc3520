#include "compiler/testing/rule_tests.h"

#include "compiler/graph_text/printer.h"
#include "compiler/testing/compare.h"
#include "runtime/driver/driver.h"
#include "runtime/ir/naming.h"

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

void showGraph(Diagnostic& diagnostic, llvm::StringRef heading, Model& model) {
  std::string text = heading.str() + ":\n";
  llvm::raw_string_ostream out(text);
  graph_text::printStatements(out, model, {.abbreviate = true});
  text.pop_back();
  diagnostic.note({}, std::move(text));
}

class TestRunner {
public:
  TestRunner(llvm::ArrayRef<const ast::File*> files, const Dialect& dialect, const RuleSet& ruleSet,
             Diagnostics& diagnostics)
      : dialect_(dialect), ruleSet_(ruleSet), diagnostics_(diagnostics) {
    for (const RuleInfo& rule : ruleSet.rules)
      rules_[rule.name] = &rule;
    for (const ast::File* file : files)
      for (const ast::Rule& rule : file->rules)
        ruleSpans_[rule.name.text] = rule.name.span;
  }

  /// The test has passed if this reports no error.
  void run(const ast::Test& test) {
    const RuleInfo* rule = rules_.lookup(test.name.text);
    if (!rule) {
      diagnostics_.error(test.name.span, "the rule set has no rule '{}'", test.name.text);
      return;
    }
    graph_text::ReadOptions options;
    options.declaredOps = &ruleSet_.declaredOps;
    const std::unique_ptr<Model> model = graph_text::readModel(dialect_, test.given, diagnostics_, options);
    if (!model)
      return;
    if (!test.expect)
      return expectUnchanged(test, *rule, *model);

    std::vector<llvm::StringRef> outputs;
    for (const Use& output : model->mainGraph().outputs().operands())
      outputs.push_back(output.value()->name);
    std::vector<graph_text::StatedType> statedTypes;
    options.inherited = test.given;
    options.inheritedOutputs = outputs;
    options.inheritedAt = test.expectKeyword;
    options.statedTypes = &statedTypes;
    if (const auto expected = graph_text::readModel(dialect_, *test.expect, diagnostics_, options))
      expectGraph(test, *rule, *model, *expected, statedTypes);
  }

private:
  void expectUnchanged(const ast::Test& test, const RuleInfo& rule, Model& model) {
    if (apply(test, rule, model).value_or(0) > 0)
      showGraph(fail(test, "the rule fired, but the graph should stay unchanged"), "actual", model);
  }

  void expectGraph(const ast::Test& test, const RuleInfo& rule, Model& model, Model& expected,
                   llvm::ArrayRef<graph_text::StatedType> statedTypes) {
    const std::optional<size_t> rewrites = apply(test, rule, model);
    if (!rewrites)
      return;
    // The message must use the names that the graphs are shown with.
    assignNames(model);
    std::optional<std::string> difference = comparison::findDifference(expected, model, statedTypes);
    // Comparing cannot see some rewrites, such as the merging of equal constants.
    if (*rewrites == 0)
      difference = difference ? "the rule did not fire"
                              : "the rule did not fire; if it should not, write 'expect unchanged'";
    if (!difference)
      return;
    Diagnostic& diagnostic = fail(test, *difference);
    showGraph(diagnostic, "expected", expected);
    showGraph(diagnostic, "actual", model);
  }

  /// The number of rewrites; nothing once a fault of the rule has been reported.
  std::optional<size_t> apply(const ast::Test& test, const RuleInfo& rule, Model& model) {
    Recorder recorder;
    RunOptions options;
    options.only = &rule;
    options.observer = &recorder;
    std::optional<std::string> fault;
    if (llvm::Error error = applyRules(model, &ruleSet_, options))
      fault = llvm::toString(std::move(error));
    else
      fault = recorder.rejection;
    if (!fault)
      return recorder.rewrites;

    const Span span = ruleSpans_.lookup(rule.name);
    const unsigned line = diagnostics_.sources().locate(test.name.span).line;
    diagnostics_
        .error(span.begin ? span : test.name.span, "rule '{}' fails its test on line {}: {}", rule.name, line,
               *fault)
        .note(test.name.span, "in " + titleOf(test));
    return std::nullopt;
  }

  Diagnostic& fail(const ast::Test& test, llvm::StringRef reason) {
    return diagnostics_.error(test.name.span, "{} failed: {}", titleOf(test), reason);
  }

  const Dialect& dialect_;
  const RuleSet& ruleSet_;
  Diagnostics& diagnostics_;
  llvm::StringMap<const RuleInfo*> rules_;
  llvm::StringMap<Span> ruleSpans_;
};

} // namespace

TestCounts runRuleTests(llvm::ArrayRef<const ast::File*> files, const Dialect& dialect,
                        const RuleSet& ruleSet, Diagnostics& diagnostics) {
  TestRunner runner(files, dialect, ruleSet, diagnostics);
  TestCounts counts;
  for (const ast::File* file : files) {
    for (const ast::Test& test : file->tests) {
      const size_t errorsBefore = diagnostics.errorCount();
      runner.run(test);
      ++(diagnostics.errorCount() == errorsBefore ? counts.passed : counts.failed);
    }
  }
  return counts;
}

} // namespace rulec
