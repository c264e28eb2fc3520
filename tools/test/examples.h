// What the tests of rule files show of each rule.
#pragma once

#include "compiler/compile.h"
#include "runtime/ir/model.h"

namespace rulec {

/// A rule is tested by the tests that name it, and by those of a pass in which it fires. Mistakes in a test
/// are for `--test` to report.
class Examples {
public:
  explicit Examples(const CompiledRules& rules);

  /// Those of rule number `rule`, its own first.
  llvm::ArrayRef<const ast::Test*> testsOf(unsigned rule) const { return tests_[rule]; }
  /// The graph on which one of those tries the rule. For a pass, that is the graph just before the rule first
  /// fires. Null if `given` has a mistake.
  std::unique_ptr<Model> graphOf(const ast::Test& test, unsigned rule) const;

private:
  std::unique_ptr<Model> readGiven(const ast::Test& test) const;
  void addTestOfPass(const ast::Test& test);

  const CompiledRules& rules_;
  std::vector<std::vector<const ast::Test*>> tests_;
};

} // namespace rulec
