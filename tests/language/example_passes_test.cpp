// Does for each file of examples/passes what `--check` and `--test` do, in both back ends.

#include "runtime/ir/dialect.h"
#include "tests/language/compile.h"
#include "tools/editor/lint/lint.h"

namespace rulec::rules {
#define RULEC_PASS(name) const RuleSet* example_##name(llvm::StringRef dialect);
#include "example_passes.inc"
} // namespace rulec::rules

namespace rulec::test {
namespace {

struct ExamplePass {
  const char* path;
  const RuleSet* (*generated)(llvm::StringRef dialect);
};

constexpr ExamplePass examplePasses[] = {
#define RULEC_PASS(name) {RULEC_SOURCE_DIR "/examples/passes/" #name ".rules", rules::example_##name},
#include "example_passes.inc"
};

TEST(ExamplePassFiles, HaveNoFindings) {
  EXPECT_EQ(std::size(examplePasses), filesIn("examples/passes", ".rules").size());
  for (const ExamplePass& example : examplePasses) {
    Compilation compilation(Limits::defaults());
    EXPECT_TRUE(compiles(compilation, {example.path}));
    Diagnostics findings(compilation.sources());
    for (const CompiledRules& rules : compilation.results())
      lint::lint(rules, findings);
    EXPECT_EQ(printed(findings), "");
  }
}

using ExamplePasses = WithBackEnd;

TEST_P(ExamplePasses, PassTheirTests) {
  for (const ExamplePass& example : examplePasses) {
    Compilation compilation(Limits::defaults());
    EXPECT_TRUE(compiles(compilation, {example.path}));
    for (const CompiledRules& rules : compilation.results()) {
      const RuleSet* ruleSet =
          GetParam() == BackEnd::Generated ? example.generated(rules.dialect->name()) : rules.ruleSet.get();
      ASSERT_NE(ruleSet, nullptr) << example.path;
      EXPECT_GT(passingTests(compilation, rules, *ruleSet), 0U) << example.path;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, ExamplePasses, backEnds(), backEndName);

} // namespace
} // namespace rulec::test
