#include "tests/command/graph_fixture.h"
#include "tools/test/compare.h"

#include <gtest/gtest.h>

namespace rulec {
namespace {

std::string difference(const std::string& expectedText, const std::string& actualText) {
  const std::string inputs = "input x: f32[2, 2]\ninput z: f32[2, 2]\ninput c: bool[]\n";
  const TextGraph expected(inputs + expectedText);
  const TextGraph actual(inputs + actualText);
  if (!expected.model || !actual.model)
    return expected.errors() + actual.errors();
  return comparison::findDifference(*expected.model, *actual.model, expected.statedTypes).value_or("");
}

TEST(Compare, IgnoresWhatDoesNotCount) {
  const std::pair<const char*, const char*> cases[] = {
      {"a = Neg(x); b = Abs(x); y = Sub(a, b)", "q = Abs(x); p = Neg(x); y = Sub(p, q)"},
      {"y = Neg(x)", "const k: f32[] = 1; y = Neg(x)"},
      {"y = Softmax(x, axis = -1)", "y = Softmax(x)"},
      {"y = Transpose(x)", "y = Transpose(x, perm = [1, 0])"},
      {"y = Slice(x, [0], [1], [0])", "y = Slice(x, [0], [1], [0], [1])"},
      {"y = Dropout(x)", "y, _ = Dropout(x)"},
      {"y = Mul(Add(x, 2), 2)", "const k: f32[] = 2; y = Mul(Add(x, k), k)"},
      {"y = Add(x, [1.0, nan])", "y = Add(x, [1.0000004, nan])"},
      {"y = Elu(x, alpha = 0.3)", "y = Elu(x, alpha = 0.30000004)"},
      {"y: f32[2, _] = Neg(x)", "y = Neg(x)"},
      {"a = Neg(x); b = Neg(z); y = Abs(x); output y", "b = Neg(z); a = Neg(x); y = Abs(x); output y"},
      {"y = If(c, then_branch = { a = Neg(x) }, else_branch = { a = Abs(z) })",
       "y = If(c, else_branch = { p = Abs(z) }, then_branch = { q = Neg(x) })"},
  };
  for (const auto& [expected, actual] : cases)
    EXPECT_EQ(difference(expected, actual), "") << expected;
}

TEST(Compare, SaysWhatDiffers) {
  struct Case {
    const char* expected;
    const char* actual;
    const char* message;
  };
  const Case cases[] = {
      {"y = Neg(x)", "y = Abs(x)", "output 1 of the graph is the result of Abs, not the result of Neg"},
      {"y = Add(x, z)", "y = Add(z, x)", "operand 1 of 'y' comes from 'z', not from 'x'"},
      {"y = Neg(x)", "y = Neg(x); w = Abs(x)", "the number of outputs of the graph is 2, not 1"},
      {"a = Neg(x); y = Add(a, a)", "a = Neg(x); b = Neg(x); y = Add(a, b)",
       "operand 2 of 'y' comes from 'b', not from 'a'"},
      {"y = Add(Neg(x), Neg(x))", "a = Neg(x); y = Add(a, a)",
       "operand 2 of 'y' is 'a', which has other readers, not the result of a separate Neg"},
      {"y = Add(x, 1)", "y = Add(x, Constant(value_float = 1.0))",
       "operand 2 of 'y' is the result of Constant, not a stored constant"},
      {"y = Add(x, 1)", "y = Add(x, [1])", "operand 2 of 'y' is f32[1], not f32[]"},
      {"y = Add(x, [0, 1])", "y = Add(x, [0, 1.000001])",
       "operand 2 of 'y' has 1.000001 at index 1, not 1.0"},
      {"y = Add(x, 0)", "y = Add(x, 1e-30)", "operand 2 of 'y' has 1e-30 at index 0, not 0.0"},
      {"y = Add(x, 1)", "y = Add(x, nan)", "operand 2 of 'y' has nan at index 0, not 1.0"},
      {"y = Reshape(x, [4])", "y = Reshape(x, [-1])", "operand 2 of 'y' has -1 at index 0, not 4"},
      {"y = Clip(x, 0)", "y = Clip(x)", "operand 2 of 'y' is left out, not a stored constant"},
      {"y = Softmax(x, axis = 0)", "y = Softmax(x)", "'axis' of 'y' is left out, not 0"},
      {"y = Softmax(x)", "y = Softmax(x, axis = 0)", "'axis' of 'y' is 0, not left out"},
      {"a, b = Split(x, [1, 1]); output a", "a, b = Split(x, [1, 1]); output b",
       "output 1 of the graph is result 2 of Split, not result 1 of Split"},
      {"y = Dropout(x)", "y, m = Dropout(x); output y",
       "the number of results of the Dropout for 'y' is 2, not 1"},
      {"y: i64[2, 3] = NonZero(x)", "y = NonZero(x)", "'y' is i64[2, _], not i64[2, 3]"},
      {"y = Neg(x)", "w = Abs(x); y = Neg(x); output y", "the unread Abs for 'w' is not expected"},
      {"w = Abs(x); y = Neg(x); output y", "y = Neg(x)", "the unread Abs for 'w' is missing"},
      {"y = If(c, then_branch = { a = Neg(x) }, else_branch = { b = Abs(x) })",
       "y = If(c, then_branch = { a = Neg(x) }, else_branch = { b = Abs(z) })",
       "operand 1 of 'b' comes from 'z', not from 'x'"},
      {"y = If(c, then_branch = { a = Neg(x) }, else_branch = { b = Abs(x) })",
       "a = Neg(x); y = If(c, then_branch = { output a }, else_branch = { b = Abs(x) })",
       "output 1 of a subgraph of 'y' is 'a', which is computed in another graph than expected"},
  };
  for (const Case& test : cases)
    EXPECT_EQ(difference(test.expected, test.actual), test.message) << test.expected;
}

TEST(Compare, HandlesDeepGraphs) {
  constexpr int depth = 100000;
  std::string rest;
  for (int i = 1; i < depth; ++i)
    rest += fmt::format("v{} = Neg(v{})\n", i, i - 1);
  EXPECT_EQ(difference("v0 = Neg(x)\n" + rest, "v0 = Neg(z)\n" + rest),
            "operand 1 of 'v0' comes from 'z', not from 'x'");
}

} // namespace
} // namespace rulec
