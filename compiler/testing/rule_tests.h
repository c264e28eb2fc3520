// Runs the `test` items of rule files.
#pragma once

#include "compiler/syntax/ast.h"
#include "runtime/driver/rule_set.h"
#include "runtime/ir/dialect.h"

namespace rulec {

struct TestCounts {
  size_t passed = 0;
  size_t failed = 0;
};

/// Runs the tests in `files` through `ruleSet`, which may be interpreted or generated, and reports each
/// failure as an error.
TestCounts runRuleTests(llvm::ArrayRef<const ast::File*> files, const Dialect& dialect,
                        const RuleSet& ruleSet, Diagnostics& diagnostics);

} // namespace rulec
