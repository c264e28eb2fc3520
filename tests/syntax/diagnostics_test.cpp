#include "compiler/source/diagnostics.h"

#include <gmock/gmock.h>

namespace rulec::test {
namespace {

class Printing : public testing::Test {
protected:
  Span find(llvm::StringRef text, llvm::StringRef part, llvm::StringRef path = "f") {
    const llvm::StringRef whole = sources.add(path, text).text;
    const llvm::StringRef found = whole.substr(whole.find(part), part.size());
    return {found.begin(), found.end()};
  }
  std::string printed() const {
    std::string text;
    llvm::raw_string_ostream out(text);
    diagnostics.print(out);
    return text;
  }

  Sources sources;
  Diagnostics diagnostics{sources};
};

TEST_F(Printing, CaretFollowsTabsAccentsAndWideCharacters) {
  diagnostics.error(find("\xEF\xBB\xBFone\r\n\té 幅 größe x\r\n", "größe"), "bad");
  EXPECT_EQ(printed(), "f:2:6: error: bad\n        é 幅 größe x\n             ^~~~~\n");
}

TEST_F(Printing, RangeStopsAtTheEndOfItsLine) {
  diagnostics.warning(find("a bc\nd", "bc\nd"), "odd").note({}, "why");
  EXPECT_EQ(printed(), "f:1:3: warning: odd\na bc\n  ^~\nnote: why\n");
}

TEST_F(Printing, CaretCanStandAtTheEndOfTheFile) {
  const char* end = find("ab", "ab").end;
  diagnostics.error({end, end}, "more");
  EXPECT_EQ(printed(), "f:1:3: error: more\nab\n  ^\n");
}

TEST_F(Printing, ControlCodesAreSpelledOut) {
  diagnostics.error(find("\x1B[m\xFF x", "x", "\a"), "a\x1B\nb");
  EXPECT_EQ(printed(), "<U+0007>:1:6: error: a<U+001B>\n  b\n<U+001B>[m<FF> x\n               ^\n");
}

TEST_F(Printing, LongLinesAreClipped) {
  diagnostics.error(find(std::string(5000, 'a') + "X" + std::string(5000, 'b'), "X"), "bad");
  EXPECT_EQ(printed(), "f:1:5001: error: bad\n..." + std::string(120, 'a') + "X" + std::string(119, 'b') +
                           "...\n" + std::string(123, ' ') + "^\n");
}

TEST_F(Printing, SortsAndDropsRepeats) {
  const Span second = find("x", "x", "b");
  diagnostics.error(second, "two");
  diagnostics.error(find("y", "y", "a"), "one");
  diagnostics.error(second, "two");
  EXPECT_EQ(printed(), "a:1:1: error: one\ny\n^\nb:1:1: error: two\nx\n^\n");
  EXPECT_EQ(diagnostics.errorCount(), 3U);
}

TEST_F(Printing, WarningsDoNotCrowdOutErrors) {
  for (int i = 0; i < 103; ++i)
    diagnostics.warning({}, "{}", i);
  diagnostics.error({}, "bad");
  EXPECT_THAT(printed(), testing::EndsWith("warning: 99\nerror: bad\nnote: 3 more not shown\n"));
}

TEST(Sources, LoadsEachFileOnce) {
  Sources sources;
  EXPECT_EQ(llvm::cantFail(sources.load(RULEC_SOURCE_DIR "/CMakeLists.txt")),
            llvm::cantFail(sources.load(RULEC_SOURCE_DIR "/tests/../CMakeLists.txt")));
  EXPECT_EQ(llvm::toString(sources.load("absent.rules").takeError()),
            "cannot read 'absent.rules': No such file or directory");
}

TEST(Spelling, SuggestsOnlyWhatIsNear) {
  EXPECT_EQ(didYouMean("Tranpsose", {"Relu", "Transpose"}), "; did you mean 'Transpose'?");
  EXPECT_EQ(didYouMean("RELU", {"Elu", "Relu"}), "; did you mean 'Relu'?");
  EXPECT_EQ(didYouMean("cat", {"cut", "bat"}), "; did you mean 'bat'?");
  EXPECT_EQ(didYouMean("x", {"y"}), "");
  EXPECT_EQ(didYouMean("Softmax", {"Relu"}), "");
}

} // namespace
} // namespace rulec::test
