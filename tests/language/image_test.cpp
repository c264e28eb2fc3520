// Rules that have been saved and loaded do what they did before.

#include "compiler/emit/bytecode.h"
#include "tests/language/compile.h"

namespace rulec::test {
namespace {

void expectTestsPassAfterLoading(llvm::ArrayRef<std::string> paths) {
  Compilation compilation(Limits::defaults());
  ASSERT_TRUE(compiles(compilation, paths));
  ASSERT_FALSE(compilation.results().empty());
  for (const CompiledRules& rules : compilation.results()) {
    std::string image = bytecode::saveModule(emit::assembleModule(*rules.program, *rules.plan));
    bytecode::Module module = bytecode::loadModule(image, *rules.dialect);
    EXPECT_TRUE(bytecode::saveModule(module) == image);
    // Nothing may still point into it.
    std::ranges::fill(image, '?');
    EXPECT_GT(passingTests(compilation, rules, *bytecode::instantiate(std::move(module))), 0U);
  }
}

TEST(Images, KeepAllOfTheLanguage) { expectTestsPassAfterLoading(filesIn("tests/language/rules", ".rules")); }

TEST(Images, KeepTheShippedRules) { expectTestsPassAfterLoading({RULEC_SOURCE_DIR "/rules"}); }

} // namespace
} // namespace rulec::test
