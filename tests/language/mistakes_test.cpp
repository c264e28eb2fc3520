// What the checker says about faulty rules.

#include "tests/language/compile.h"
#include "tests/support/expected_diagnostics.h"

#include <gmock/gmock.h>

namespace rulec::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> messagesOf(const Diagnostics& diagnostics) {
  std::vector<std::string> messages;
  for (const Diagnostic& diagnostic : diagnostics.sorted())
    messages.push_back(diagnostic.message);
  return messages;
}

std::vector<std::string> messagesFor(const std::string& items) {
  Compilation compilation(Limits::defaults());
  compilation.addText("t.rules", "dialect onnx\n" + items);
  compilation.run();
  return messagesOf(compilation.diagnostics());
}

/// `count` lines, in each of which `{0}` is its number and `{1}` the next one.
std::string numberedLines(fmt::format_string<int&, int> line, int count) {
  std::string text;
  for (int i = 0; i < count; ++i)
    text += fmt::format(line, i, i + 1) + '\n';
  return text;
}

TEST(Mistakes, FilesGetWhatTheyExpect) {
  const std::vector<std::string> paths = filesIn("tests/language/mistakes", ".rules");
  ASSERT_FALSE(paths.empty());
  for (const std::string& path : paths) {
    Compilation compilation(Limits::defaults());
    llvm::cantFail(compilation.addPath(path));
    EXPECT_EQ(compilation.run(), path.ends_with("/warnings.rules")) << path;
    const SourceFile& file = *compilation.parsedFiles().front().source;
    for (const std::string& mismatch : findMismatches(file, compilation.diagnostics()))
      ADD_FAILURE() << mismatch;
  }
}

TEST(Mistakes, MissingImport) {
  EXPECT_THAT(messagesFor("import \"absent.rules\""),
              ElementsAre("cannot read 'absent.rules': No such file or directory"));
}

TEST(Mistakes, AmbiguousImport) {
  const std::string imports = fmt::format("import \"{0}/left.rules\", \"{0}/right.rules\"\n",
                                          RULEC_SOURCE_DIR "/tests/language/mistakes/imported");
  EXPECT_THAT(messagesFor(imports + "fn f() = size()"),
              ElementsAre("'size' is defined in two files that 't.rules' imports"));
  EXPECT_THAT(messagesFor(imports + "fn f() = size()\nfn size() = 3"), IsEmpty());
}

TEST(Mistakes, RuleNamesAreSharedByAllFiles) {
  Compilation compilation(Limits::defaults());
  for (const char* path : {"a.rules", "b.rules"})
    compilation.addText(path, "dialect onnx\nrule r { before y = Relu(x) after y = x }");
  EXPECT_FALSE(compilation.run());
  EXPECT_THAT(printed(compilation.diagnostics()),
              testing::StartsWith("b.rules:2:6: error: there is already a rule 'r'\n"));
}

TEST(Mistakes, OptionsOfOneNameMustAgree) {
  for (const char* other : {"option n: int = 2", "option n: float = 1"}) {
    Compilation compilation(Limits::defaults());
    compilation.addText("a.rules", "dialect onnx\noption n: int = 1");
    compilation.addText("b.rules", fmt::format("dialect onnx\n{}", other));
    EXPECT_FALSE(compilation.run());
    EXPECT_THAT(messagesOf(compilation.diagnostics()),
                ElementsAre("another file declares option 'n' differently"));
  }
}

TEST(Limits, HelperNesting) {
  const auto chain = [](int depth) {
    return numberedLines("fn g{0}() = g{1}()", depth - 1) + fmt::format("fn g{}() = 1", depth - 1);
  };
  EXPECT_THAT(messagesFor(chain(64)), IsEmpty());
  EXPECT_THAT(messagesFor(chain(65)), ElementsAre("helpers use each other more than 64 deep"));
}

TEST(Limits, Alternatives) {
  const auto choices = [](int count) {
    return "rule r {\n before y = Sum(x" + numberedLines(", {0} | {1}", count) + ")\n after y = x\n}";
  };
  EXPECT_THAT(messagesFor(choices(10)), IsEmpty());
  for (const int count : {11, 60})
    EXPECT_THAT(messagesFor(choices(count)),
                ElementsAre("the alternatives of this pattern combine in more than 1024 ways"));
}

TEST(Limits, OpsInAPattern) {
  const auto chain = [](int count) {
    return "rule r {\n before {\n" + numberedLines("v{1} = Neg(v{0})", count) +
           fmt::format("}}\n after v{} = v0\n}}", count);
  };
  EXPECT_THAT(messagesFor(chain(256)), IsEmpty());
  EXPECT_THAT(messagesFor(chain(300)), ElementsAre("a pattern cannot have more than 256 ops"));
}

TEST(Limits, UsesOfPatternItems) {
  const auto doubling = [](int depth) {
    return "pattern P0(x) = x\n" + numberedLines("pattern P{1}(x) = P{0}(P{0}(x))", depth);
  };
  EXPECT_THAT(messagesFor(doubling(9)), IsEmpty());
  EXPECT_THAT(messagesFor(doubling(40)),
              Contains("a pattern cannot use 'pattern' items more than 1024 times in all"));
}

TEST(Limits, LongFlatExpressionsDoNotOverflowTheStack) {
  constexpr int count = 20'000;
  EXPECT_THAT(messagesFor("fn f() = min(" + numberedLines("{0},", count) + ")"), IsEmpty());
  EXPECT_THAT(messagesFor("fn f() = [n for n in [1] " + numberedLines("if n != {0}", count) + "]"),
              IsEmpty());
}

} // namespace
} // namespace rulec::test
