#include "tools/test/examples.h"

#include "compiler/check/options.h"
#include "compiler/graph_text/reader.h"
#include "runtime/engine/driver/rule_selection.h"

#include <llvm/ADT/SetVector.h>

namespace rulec {
namespace {

struct FiredRules final : Observer {
  void applied(const RewriteEvent& event) override { rules.insert(&event.rule); }

  llvm::SetVector<const RuleInfo*> rules;
};

/// Lets the run go on until a rule is about to fire.
class StopBefore final : public Observer {
public:
  explicit StopBefore(const RuleInfo& rule) : rule_(rule) {}

  bool allow(const RewriteEvent& event) override {
    hasStopped_ |= &event.rule == &rule_;
    return !hasStopped_;
  }

private:
  const RuleInfo& rule_;
  bool hasStopped_ = false;
};

RunOptions optionsFor(const ast::Test& testOfPass, Observer& observer) {
  RunOptions options;
  options.onlyPass = testOfPass.name.text;
  options.settings = check::settingsOf(testOfPass);
  options.observer = &observer;
  return options;
}

} // namespace

Examples::Examples(const CompiledRules& rules) : rules_(rules), tests_(rules.ruleSet->rules.size()) {
  llvm::StringMap<unsigned> indices;
  for (const auto& [index, rule] : llvm::enumerate(rules.ruleSet->rules))
    indices[rule.name] = index;
  for (const ast::File* file : rules.files)
    for (const ast::Test& test : file->tests)
      if (!test.isOfPass)
        tests_[indices.at(test.name.text)].push_back(&test);
  for (const ast::File* file : rules.files)
    for (const ast::Test& test : file->tests)
      if (test.isOfPass)
        addTestOfPass(test);
}

void Examples::addTestOfPass(const ast::Test& test) {
  const RuleSet* ruleSet = rules_.ruleSet.get();
  FiredRules fired;
  const RunOptions options = optionsFor(test, fired);
  const std::unique_ptr<Model> model = readGiven(test);
  // Of a test that cannot run, it is not known which rules it is meant for.
  if (!model || llvm::errorToBool(applyRules(*model, ruleSet, options)))
    for (const ActivePass& pass : llvm::cantFail(selectRules(ruleSet, options)))
      for (const ActiveRule& rule : pass.rules)
        fired.rules.insert(rule.info);
  for (const RuleInfo* rule : fired.rules)
    tests_[rule - ruleSet->rules.data()].push_back(&test);
}

std::unique_ptr<Model> Examples::graphOf(const ast::Test& test, unsigned rule) const {
  std::unique_ptr<Model> model = readGiven(test);
  if (model && test.isOfPass) {
    StopBefore stop(rules_.ruleSet->rules[rule]);
    if (llvm::errorToBool(applyRules(*model, rules_.ruleSet.get(), optionsFor(test, stop))))
      return readGiven(test);
  }
  return model;
}

std::unique_ptr<Model> Examples::readGiven(const ast::Test& test) const {
  const Sources sources;
  Diagnostics ignored(sources);
  graph_text::ReadOptions options;
  options.declaredOps = &rules_.ruleSet->declaredOps;
  options.declaredProperties = rules_.ruleSet->declaredProperties;
  return graph_text::readModel(*rules_.dialect, test.given, rules_.limits, ignored, options);
}

} // namespace rulec
