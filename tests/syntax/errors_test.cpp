// What malformed text is told, and what is left of it.

#include "compiler/syntax/parse.h"
#include "tests/support/expected_diagnostics.h"
#include "tests/syntax/dump.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>
#include <random>

namespace rulec::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> messagesFor(llvm::StringRef text) {
  Sources sources;
  Diagnostics diagnostics(sources);
  parseRules(sources.add("t.rules", text), Limits::defaults(), diagnostics);
  std::vector<std::string> messages;
  for (const Diagnostic& diagnostic : diagnostics.sorted())
    messages.push_back(diagnostic.message);
  return messages;
}

std::string repeated(llvm::StringRef text, size_t count) { return llvm::join(std::vector(count, text), ""); }

TEST(Errors, FilesGetWhatTheyExpect) {
  size_t files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(RULEC_SOURCE_DIR "/tests/syntax/errors")) {
    Sources sources;
    Diagnostics diagnostics(sources);
    const SourceFile& file = *llvm::cantFail(sources.load(entry.path().string()));
    if (entry.path().extension() == ".graph")
      parseGraph(file, Limits::defaults(), diagnostics);
    else
      parseRules(file, Limits::defaults(), diagnostics);
    for (const std::string& mismatch : findMismatches(file, diagnostics))
      ADD_FAILURE() << mismatch;
    ++files;
  }
  EXPECT_GT(files, 0U);
}

TEST(Errors, MismatchesAreFoundBothWays) {
  Sources sources;
  Diagnostics diagnostics(sources);
  const SourceFile& file = sources.add("t", "ab\n// error@1: met\n\n// warning@2: unmet\n");
  const Span start{file.text.begin(), file.text.begin()};
  diagnostics.error(start, "met").note(start, "extra");
  EXPECT_THAT(findMismatches(file, diagnostics),
              ElementsAre("unexpected: t:1: note@1: extra", "missing: t:1: warning@2: unmet"));
}

TEST(Errors, BrokenItemsKeepTheirNames) {
  Sources sources;
  Diagnostics diagnostics(sources);
  const SourceFile& file =
      sources.add("t.rules", "rule a {\n let x = (1\n when y\n}\nrul b {}\nrule c {\nop d.E(\n"
                             "fn f() = 1\n + 2\nrule g { when y }\n after y = x\n}\nops H = I");
  EXPECT_EQ(dump(parseRules(file, Limits::defaults(), diagnostics)),
            "(rule !a (when y)) (rule !b) (rule !c) (rule !g (when y)) (fn !f ()) (ops H I) (op !d.E ())");
}

TEST(Errors, OtherEncodingsAreNamed) {
  using namespace std::string_literals;
  EXPECT_THAT(messagesFor("\xFF\xFEo\0p\0"s), ElementsAre("this file is in UTF-16; save it as UTF-8 text"));
  EXPECT_THAT(messagesFor("\0o\0p"s), ElementsAre("this file is in UTF-16; save it as UTF-8 text"));
  EXPECT_THAT(messagesFor("// caf\xE9\n"),
              ElementsAre("this file is not valid UTF-8; save it as UTF-8 text"));
  EXPECT_THAT(messagesFor("ops\0"s), ElementsAre("this file holds binary data; save it as UTF-8 text"));
}

TEST(Errors, DeepNestingIsRefusedOnce) {
  const std::pair<const char*, const char*> shapes[] = {
      {"(", ")"}, {"[", "]"},   {"f(", ")"},      {"f(g = { y = ", "})"},
      {"-", ""},  {"not ", ""}, {"", " + a"},     {"", " ** a"},
      {"", ".b"}, {"", "[0]"},  {"", " is none"}, {"", " if a else a"}};
  for (const auto& [left, right] : shapes) {
    const auto nested = [&](size_t depth) {
      return "fn f() = " + repeated(left, depth) + "a" + repeated(right, depth);
    };
    EXPECT_THAT(messagesFor(nested(100)), testing::IsEmpty()) << left << right;
    EXPECT_THAT(messagesFor(nested(50'000)), ElementsAre(HasSubstr("more than 200 deep"))) << left << right;
  }
}

TEST(Errors, AnyTextIsEitherReportedOrWhole) {
  const char* const words[] = {
      "rule r {", "test r {", "fn f(",  "op ", "pass p", "before",  "when", "given", "expect", "input",
      "output",   "const",    "shared", "x",   "x",      "y =",     "Op(",  "1",     "'",      "(",
      ")",        "[",        "]",      "{",   "}",      "}",       ",",    ":",     ";",      "?",
      "@",        ".",        "|",      "-",   "*",      "if",      "for",  "in",    "is",     "not",
      "none",     "\n",       "\n",     "\n",  "// 2\n", "// x)\n", "#"};
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (size_t count = random() % 16; count > 0; --count)
      text += std::string(words[random() % std::size(words)]) + ' ';
    for (const char* opening : {"", "rule r {\n when "}) {
      Sources sources;
      Diagnostics diagnostics(sources);
      const SourceFile& file = sources.add("t", opening + text);
      const std::string tree = dump(round % 3 == 0 ? parseGraph(file, Limits::defaults(), diagnostics)
                                                   : parseRules(file, Limits::defaults(), diagnostics));
      EXPECT_TRUE(diagnostics.errorCount() > 0 || tree.find_first_of("!<") == std::string::npos) << text;
      for (const Diagnostic& diagnostic : diagnostics.sorted())
        EXPECT_EQ(sources.fileOf(diagnostic.span), &file) << text;
    }
  }
}

} // namespace
} // namespace rulec::test
