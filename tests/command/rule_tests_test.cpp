#include "compiler/compile.h"
#include "tests/command/command_fixture.h"
#include "tools/test/rule_tests.h"

namespace rulec {
namespace {

using testing::HasSubstr;

class RuleTests : public Command {
protected:
  /// Runs one test, on line 6, of a rule on line 2.
  int check(const std::string& rule, const std::string& given, const std::string& expect) {
    write("t.rules", fmt::format("dialect onnx\nrule r {{ {} }}\n"
                                 "rule other {{ before y = Abs(x); after y = x }}\n"
                                 "op my.Op(x) -> x.type\n\n"
                                 "test r \"remark\" {{\ngiven {{ input x: f32[2]; {} }}\nexpect {}\n}}\n",
                                 rule, given, expect));
    return run("--test t.rules");
  }

  const std::string dropNegs = "before y = Neg(Neg(x)); after y = x";
};

TEST_F(RuleTests, ExpectInheritsFromGiven) {
  const std::pair<const char*, const char*> cases[] = {
      {"y = Abs(Neg(Neg(x)))", "y = Abs(x)"},
      {"y = Abs(Neg(x))", "unchanged"},
      {"opset 11; y = Unsqueeze(Neg(Neg(x)), axes = [0])", "y = Unsqueeze(x, axes = [0])"},
      {"const k: f32[] = 2; y = Add(Neg(Neg(x)), k)", "y = Add(x, k)"},
      {"const k: f32[] = 2; const j: f32[] = 3; y = Add(Neg(Neg(x)), j)",
       "{ const k: f32[] = 3; y = Add(x, k) }"},
      {"a = Abs(Neg(Neg(x))); b = Relu(a); output b, a", "{ a = Abs(x); b = Relu(a) }"},
      {"y = Abs(Neg(Neg(x)))", "{ other = Abs(x); output other }"},
      {"y = my.Op(Neg(Neg(x)))", "y: f32[2] = my.Op(x)"},
  };
  for (const auto& [given, expect] : cases) {
    EXPECT_EQ(check(dropNegs, given, expect), 0) << given << err;
    EXPECT_EQ(out, "1 passed, 0 failed\n");
  }
  EXPECT_EQ(check("before y = Neg(k: const); after y = cast(-k, k.dtype)", "const k: f32[] = 2; y = Neg(k)",
                  "const y: f32[] = -2"),
            0)
      << err;
}

TEST_F(RuleTests, FailureShowsADiff) {
  EXPECT_EQ(check(dropNegs, "y = Abs(Neg(Neg(x)))", "y = Relu(x)"), 1);
  EXPECT_EQ(out, "0 passed, 1 failed\n");
  EXPECT_EQ(err, R"(t.rules:6:6: error: test r "remark" failed: output 1 of the graph is the result of Abs, )"
                 R"(not the result of Relu
test r "remark" {
     ^
note: - expected, + actual:
    opset 21
    input x: f32[2]
  - y: f32[2] = Relu(x)
  + y: f32[2] = Abs(x)
    output y
)");
}

TEST_F(RuleTests, EachKindOfFailureIsExplained) {
  struct Case {
    std::string rule;
    const char* given;
    const char* expect;
    const char* message;
  };
  const Case cases[] = {
      {dropNegs, "y = Abs(Neg(Neg(x)))", "unchanged", "the rule fired, but the graph should stay unchanged"},
      {dropNegs, "y = Neg(x)", "y = Abs(x)", "failed: the rule did not fire\n"},
      {dropNegs, "y = Neg(x)", "y = Neg(x)", "if it should not, write 'expect unchanged'"},
      {dropNegs, "y = Abs(Neg(Neg(x)))", "z = Abs(x)", "t.rules:8:1: error: 'y' is an output of 'given'"},
      {dropNegs, "y = NonZero(Neg(Neg(x)))", "y: i64[1, 2] = NonZero(x)", "'y' is i64[1, _], not i64[1, 2]"},
      {dropNegs, "y = Abs(w)", "unchanged", "unknown name 'w'"},
      {"before y = Neg(x); after y = Cast(x, to = i32)", "y = Neg(x)", "unchanged",
       "t.rules:2:6: error: rule 'r' fails its test on line 6: its rewrite of 'y: f32[2] = Neg(x)' is "
       "rejected"},
      {"before y = Neg(x); after y = Neg(Relu(x))", "y = Neg(x)", "unchanged",
       "t.rules:2:6: error: rule 'r' fails its test on line 6: "},
  };
  for (const Case& test : cases) {
    EXPECT_EQ(check(test.rule, test.given, test.expect), 1) << test.message;
    EXPECT_THAT(err, HasSubstr(test.message));
    EXPECT_EQ(out, "0 passed, 1 failed\n");
  }
}

TEST(ShippedRules, PassTheirTestsInBothBackEnds) {
  Compilation compilation(Limits::defaults());
  llvm::cantFail(compilation.addPath(RULEC_SOURCE_DIR "/rules"));
  ASSERT_TRUE(compilation.run());
  for (const CompiledRules& compiled : compilation.results()) {
    const RuleSet* generated = rules::builtin(compiled.dialect->name());
    ASSERT_TRUE(generated);
    for (const RuleSet* ruleSet : {static_cast<const RuleSet*>(compiled.ruleSet.get()), generated}) {
      Diagnostics failures(compilation.sources());
      const TestCounts counts =
          runRuleTests(compiled.files, *compiled.dialect, *ruleSet, Limits::defaults(), failures);
      failures.print(llvm::errs());
      EXPECT_EQ(counts.failed, 0U) << (ruleSet == generated ? "generated" : "interpreted");
      EXPECT_GT(counts.passed, 0U);
    }
    for (const RuleInfo& rule : generated->rules)
      EXPECT_THAT(rule.file, testing::StartsWith("rules/"));
  }
}

} // namespace
} // namespace rulec
