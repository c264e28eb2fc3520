// What the tests of the language share.
#pragma once

#include "compiler/compile.h"

#include <gtest/gtest.h>

namespace rulec::test {

enum class BackEnd : uint8_t { Interpreter, Generated };

/// A suite that runs once for each back end.
using WithBackEnd = testing::TestWithParam<BackEnd>;

inline auto backEnds() { return testing::Values(BackEnd::Interpreter, BackEnd::Generated); }
inline std::string backEndName(const testing::TestParamInfo<BackEnd>& info) {
  return info.param == BackEnd::Interpreter ? "Interpreter" : "Generated";
}

/// The files directly in a folder of the repository that have this extension, in order of name.
std::vector<std::string> filesIn(llvm::StringRef folder, llvm::StringRef extension);

std::string printed(const Diagnostics& diagnostics);

/// Adds `paths` and compiles. Even a warning is a failure.
testing::AssertionResult compiles(Compilation& compilation, llvm::ArrayRef<std::string> paths = {});

/// Runs the tests of `rules` with `ruleSet`, expects none to fail, and returns how many pass.
size_t passingTests(Compilation& compilation, const CompiledRules& rules, const RuleSet& ruleSet);

} // namespace rulec::test
