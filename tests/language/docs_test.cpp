// Keeps the manual true: its examples run, and it lists every built-in function.

#include "compiler/check/expressions.h"
#include "compiler/graph_text/graph_format.h"
#include "runtime/dialects/registry/registry.h"
#include "runtime/engine/driver/driver.h"
#include "runtime/engine/driver/run_log.h"
#include "runtime/io/printing/printer.h"
#include "tests/language/compile.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::rules {
#define RULEC_EXAMPLE(name) const RuleSet* name(llvm::StringRef dialect);
#include "docs_rules.inc"
} // namespace rulec::rules

namespace rulec::test {
namespace {

/// A fenced `rules` block, which docs_rules.cmake has saved and compiled.
struct Example {
  const char* path;
  const RuleSet* (*generated)(llvm::StringRef dialect);
};

constexpr Example examples[] = {
#define RULEC_EXAMPLE(name) {RULEC_DOCS_RULES "/" #name ".rules", rules::name},
#include "docs_rules.inc"
};

TEST(Docs, HaveNoExampleThatTheBuildMissed) {
  size_t blocks = 0;
  for (const char* folder : {".", "docs"})
    for (Sources sources; const std::string& page : filesIn(folder, ".md"))
      blocks += llvm::cantFail(sources.load(page))->text.count("```rules");
  EXPECT_EQ(std::size(examples), blocks);
}

/// It has a place for each example that shows no test of its own.
constexpr llvm::StringLiteral sampleGraph = R"(dialect onnx
input x: f32[2, 3, 4]
input z: f32[2, 3, 4]
input c: bool[2, 3, 4]
transposed = Transpose(Transpose(x, perm = [1, 0, 2]), perm = [0, 2, 1])
negated = Neg(Neg(x))
absolute = Abs(Neg(x))
rectified = Relu(z)
root = Sqrt(Mul(x, x))
first = Where(c, Where(c, x, z), z)
second = Where(c, x, Where(c, x, z))
)";

/// The warnings of a run on the sample graph, and the graph after it.
std::string effectOnSample(llvm::ArrayRef<const RuleSet*> ruleSets) {
  Sources sources;
  Diagnostics diagnostics(sources);
  const std::unique_ptr<Model> model =
      graph_text::GraphFormat(findDialect("onnx"))
          .read(sources.add("sample.graph", sampleGraph.str()), Limits::defaults(), diagnostics);
  if (!model)
    return printed(diagnostics);
  RunLog log;
  RunOptions options;
  options.observer = &log;
  std::string effect = llvm::toString(applyRules(*model, ruleSets, options));
  for (const RunLog::Message& message : log.messages())
    effect += message.text + "\n";
  llvm::raw_string_ostream out(effect);
  graph_text::printModel(out, *model);
  return effect;
}

using DocsExamples = WithBackEnd;

TEST_P(DocsExamples, PassTheirTestsOrActOnTheSample) {
  for (const Example& example : examples) {
    Compilation compilation(Limits::defaults());
    EXPECT_TRUE(compiles(compilation, {example.path}));
    for (const CompiledRules& rules : compilation.results()) {
      const RuleSet* ruleSet =
          GetParam() == BackEnd::Generated ? example.generated(rules.dialect->name()) : rules.ruleSet.get();
      ASSERT_NE(ruleSet, nullptr) << example.path;
      if (passingTests(compilation, rules, *ruleSet) == 0) {
        EXPECT_NE(effectOnSample(ruleSet), effectOnSample({})) << example.path;
        EXPECT_EQ(effectOnSample(ruleSet), effectOnSample(rules.ruleSet.get())) << example.path;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, DocsExamples, backEnds(), backEndName);

TEST(Docs, ListEveryFunctionAndProperty) {
  Sources sources;
  const llvm::StringRef page = llvm::cantFail(sources.load(RULEC_SOURCE_DIR "/docs/functions.md"))->text;
  std::vector<llvm::StringRef> functions = check::spellingsOf(check::Notation::Function);
  ASSERT_FALSE(functions.empty());
  llvm::append_range(functions, check::ExpressionChecker::specialFunctions);
  for (const llvm::StringRef function : functions)
    EXPECT_TRUE(page.contains("`" + function.str() + "(")) << function.str();
  for (const llvm::StringRef property : check::spellingsOf(check::Notation::Property))
    EXPECT_TRUE(page.contains("." + property.str() + "`")) << property.str();
}

} // namespace
} // namespace rulec::test
