// Runs the `test` items of rule files.
#pragma once

#include "compiler/syntax/ast.h"
#include "runtime/engine/driver/rule_set.h"
#include "runtime/ir/dialect.h"
#include "runtime/support/limits.h"

namespace rulec {

namespace plan {
struct Plan;
}

struct TestCounts {
  size_t passed = 0;
  size_t failed = 0;
};

/// Runs the tests in `files` through `ruleSet`, which may be interpreted or generated, and reports each
/// failure as an error. With the set's `plan`, it also says why a rule did not fire. `settings` must have
/// passed `checkSettings`, and give way to those of a test. With `picks`, only the tests that it takes run.
TestCounts runRuleTests(llvm::ArrayRef<const ast::File*> files, const Dialect& dialect,
                        const RuleSet& ruleSet, const Limits& limits, Diagnostics& diagnostics,
                        const plan::Plan* plan = nullptr, const OptionSettings& settings = {},
                        llvm::function_ref<bool(const ast::Test&)> picks = nullptr);

/// Reports the mistakes in the graphs of the tests, and runs none.
void checkTestGraphs(llvm::ArrayRef<const ast::File*> files, const Dialect& dialect, const RuleSet& ruleSet,
                     const Limits& limits, Diagnostics& diagnostics);

} // namespace rulec
