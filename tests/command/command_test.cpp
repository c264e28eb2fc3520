#include "tests/command/command_fixture.h"

#include <llvm/Support/JSON.h>

namespace rulec {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr llvm::StringLiteral someRules = R"(dialect onnx
/// Two signs cancel. That saves two ops.
rule drop_negs {
  before y = Neg(Neg(x))
  after y = x
}
pass extra optional
rule drop_abs {
  before y = Abs(Abs(x))
  after y = Abs(x)
}
)";

class Modes : public Command {
protected:
  void SetUp() override {
    Command::SetUp();
    write("r.rules", someRules);
    write("m.graph", "dialect onnx\ninput x: f32[2]\ny = Abs(Abs(Neg(Neg(x))))\n");
  }

  int64_t opsAfter(const std::string& flags) {
    EXPECT_EQ(run("--apply r.rules m.graph --stats s.json " + flags), 0) << err;
    return *llvm::cantFail(llvm::json::parse(read("s.json"))).getAsObject()->getInteger("nodes_after");
  }

  static llvm::sys::fs::UniqueID identityOf(llvm::StringRef path) {
    llvm::sys::fs::UniqueID identity{};
    EXPECT_FALSE(llvm::sys::fs::getUniqueID(path, identity));
    return identity;
  }
};

TEST_F(Modes, WrongUsageIsOneLineAndStatusTwo) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "say what to do"},
      {"--aply r.rules m.graph", "unknown flag '--aply'; did you mean '--apply'?"},
      {"-check r.rules", "unknown flag '-check'; did you mean '--check'?"},
      {"--zzz", "unknown flag '--zzz'; see 'rulec --help'"},
      {"--apply", "RULES is missing: rulec --apply RULES MODEL"},
      {"--apply r.rules", "MODEL is missing"},
      {"--apply r.rules m.graph n.graph", "--apply takes one MODEL, but got 'm.graph' and 'n.graph'"},
      {"--apply r.rules m.graph -o", "-o needs OUT"},
      {"--apply r.rules m.graph -o a.graph -o b.graph", "-o is given twice"},
      {"--apply r.rules m.graph -o out.txt", "must end in one of .onnx, .onnxtxt, "},
      {"--apply r.rules m.graph --stats ./m.graph", "--stats would overwrite the model"},
      {"--apply r.rules m.graph --stats ./m.opt.graph", "--stats would overwrite the model"},
      {"--apply r.rules m.graph --disable drop_neg", "called 'drop_neg'; did you mean 'drop_negs'?"},
      {"--apply r.rules m.graph --enable extra,zzz",
       "no rule or pass is called 'zzz'; rulec --list shows them"},
      {"--check", "RULES is missing"},
      {"--check r.rules --test", "--check and --test cannot be used together"},
      {"--check r.rules --stats s.json", "--stats does not go with --check"},
      {"--test builtin", "'builtin' is already compiled"},
      {"--version x", "--version takes no 'x'"},
      {"--emit-cpp r.rules", "--emit-cpp needs -o DIR"},
      {"--emit-cpp r.rules -o d --name a-b", "'a-b' cannot name a C++ function; try --name a_b"},
  };
  for (const auto& [line, message] : cases) {
    EXPECT_EQ(run(line), 2) << line;
    EXPECT_THAT(err, HasSubstr(message));
    EXPECT_EQ(llvm::count(err, '\n'), 1) << err;
    EXPECT_EQ(out, "");
  }
  EXPECT_FALSE(llvm::sys::fs::exists("m.opt.graph"));
}

TEST_F(Modes, HelpFitsAScreen) {
  for (const auto& [line, text] : {std::pair("--help", "rulec --apply builtin model.onnx"),
                                   std::pair("--apply r.rules --zzz -h", "--input-shape NAME=N,N"),
                                   std::pair("--help --verify", "--effort N")}) {
    ASSERT_EQ(run(line), 0);
    EXPECT_THAT(out, HasSubstr(text));
    EXPECT_LE(llvm::count(out, '\n'), 30);
    for (const llvm::StringRef row : llvm::split(out, '\n'))
      EXPECT_LE(row.size(), 80U) << row.str();
  }
  ASSERT_EQ(run("--version"), 0);
  EXPECT_THAT(out, ContainsRegex("^rulec [0-9]+\\.[0-9]+\\.[0-9]+\n$"));
}

TEST_F(Modes, ApplyWritesBesideTheModelAndSumsUp) {
  ASSERT_EQ(run("--apply r.rules m.graph --stats=s.json"), 0) << err;
  EXPECT_EQ(err, "");
  EXPECT_THAT(read("m.opt.graph"), HasSubstr("= Abs(x)"));
  EXPECT_THAT(out, ContainsRegex("drop_negs +1\n"));
  EXPECT_THAT(out, ContainsRegex("ops +4 +2\n"));
  EXPECT_THAT(out, ContainsRegex("bytes +55 +" + std::to_string(read("m.opt.graph").size())));
  EXPECT_THAT(out, HasSubstr("wrote m.opt.graph in "));

  const llvm::json::Value stats = llvm::cantFail(llvm::json::parse(read("s.json")));
  const llvm::json::Object& fields = *stats.getAsObject();
  EXPECT_EQ(fields.getInteger("nodes_before"), 4);
  EXPECT_EQ(fields.getInteger("nodes_after"), 2);
  EXPECT_EQ(fields.getObject("rewrites")->getInteger("drop_negs"), 1);
  EXPECT_TRUE(fields.getObject("seconds")->getNumber("rewrite"));
}

TEST_F(Modes, SwitchesTakeRulesAndPasses) {
  EXPECT_EQ(opsAfter("--enable extra"), 1);
  EXPECT_EQ(opsAfter("--disable default"), 4);
  EXPECT_EQ(opsAfter("--enable drop_abs --disable drop_negs"), 3);
  EXPECT_EQ(opsAfter("--enable extra --disable drop_abs,drop_negs"), 4);
  EXPECT_EQ(opsAfter("--enable extra --disable drop_abs --disable drop_negs"), 4);
}

TEST_F(Modes, RuleSetsWorkTogether) {
  write("more/s.rules",
        "dialect onnx\nrule drop_negs { before y = Abs(Abs(x))\n after y = Neg(Neg(Abs(x))) }");
  EXPECT_EQ(opsAfter("--apply more"), 1);
  EXPECT_THAT(out, ContainsRegex("drop_negs +3\n"));
}

TEST_F(Modes, BuiltinApplies) {
  write("i.graph", "dialect onnx\ninput x: f32[2]\ny = Relu(Identity(x))\n");
  ASSERT_EQ(run("--apply builtin i.graph -o i.graph"), 0) << err;
  EXPECT_THAT(read("i.graph"), HasSubstr("y: f32[2] = Relu(x)"));
}

TEST_F(Modes, ConvertsByExtensionInAnyCase) {
  ASSERT_EQ(run("--apply r.rules m.graph -o a.ONNX"), 0) << err;
  ASSERT_EQ(run("--apply r.rules a.ONNX -o b.OnnxTxt"), 0) << err;
  ASSERT_EQ(run("--apply r.rules b.OnnxTxt"), 0) << err;
  EXPECT_THAT(out, StartsWith("no rule fired\n"));
  ASSERT_EQ(run("--apply r.rules b.opt.OnnxTxt -o c.graph"), 0) << err;
  ASSERT_EQ(run("--print a.ONNX"), 0) << err;
  EXPECT_THAT(out, StartsWith("dialect onnx\nopset 21\ninput x: f32[2]\n"));
  EXPECT_EQ(out, read("c.graph"));
}

TEST_F(Modes, ExportedModelSurvivesGraphText) {
  ASSERT_EQ(runWith({"--print", RULEC_SOURCE_DIR "/examples/models/tiny_net.onnx"}), 0) << err;
  const std::string printed = out;
  write("net.graph", printed);
  ASSERT_EQ(run("--apply r.rules net.graph -o net.onnx"), 0) << err;
  ASSERT_EQ(run("--print net.graph"), 0) << err;
  EXPECT_EQ(out, printed);
}

TEST_F(Modes, TheDocumentedGraphIsAValidModel) {
  const std::string page = read(RULEC_SOURCE_DIR "/docs/graph-text.md");
  write("doc.graph", llvm::StringRef(page).split("```graph\n").second.split("```").first);
  EXPECT_EQ(run("--apply builtin doc.graph -o doc.onnx"), 0) << err;
}

TEST_F(Modes, GraphFilesAsPeopleSaveThem) {
  write("dos.graph", "\xEF\xBB\xBF"
                     "dialect onnx\r\n\tinput x: f32[2]\r\ny = Abs(Abs(Neg(Neg(x))))");
  ASSERT_EQ(run("--print m.graph"), 0);
  const std::string clean = out;
  ASSERT_EQ(run("--print -- dos.graph"), 0) << err;
  EXPECT_EQ(out, clean);
}

TEST_F(Modes, FailuresLeaveTheOutputAlone) {
  write("junk.onnx", "\x08\x07\x3a\xff\x7f");
  write("bad.graph", "dialect onnx\ny = Relu(`\\x1b[2J`)\n");
  write("none.graph", "input x\n");
  write("bad.rules", "dialect onnx\nrule r { before y = Rellu(x)\n after y = x }");
  write("cycle.rules", "dialect onnx\nrule a { before y = Neg(x)\n after y = Abs(x) }\n"
                       "rule b { before y = Abs(x)\n after y = Neg(x) }");
  const std::string header = "<ir_version: 10, opset_import: [\"\": 21, \"my\": 1]>\n";
  write("local.onnxtxt", header + "g (float[2] x) => (float[2] y) { y = my.F(x) }\n"
                                  "<domain: \"my\", opset_import: [\"\": 21]> F (a) => (b) { b = Neg(a) }");
  const std::pair<const char*, const char*> cases[] = {
      {"r.rules gone.onnx", "gone.onnx: error: "},
      {"r.rules junk.onnx", "junk.onnx: error: "},
      {"r.rules r.rules", "r.rules: error: the name of a model file must end in"},
      {"r.rules bad.graph", "bad.graph:2:10: error: unknown name '<U+001B>[2J'"},
      {"r.rules none.graph", "none.graph:1:1: error: "},
      {"gone.rules m.graph", "rulec: error: "},
      {"bad.rules m.graph", "bad.rules:2:21: error: "},
      {"cycle.rules m.graph", "rulec: error: "},
      {"r.rules m.graph --stats gone/s.json", "gone/s.json: error: cannot write"},
      {"r.rules local.onnxtxt", "out.graph: error: a .graph file cannot hold how the local function"},
  };
  write("out.graph", "precious");
  for (const auto& [arguments, message] : cases) {
    EXPECT_EQ(run(std::string("-o out.graph --apply ") + arguments), 1) << arguments;
    EXPECT_THAT(err, StartsWith(message));
    EXPECT_EQ(llvm::StringRef(err).count("error: "), 1U) << err;
    EXPECT_THAT(err, Not(HasSubstr("\x1b")));
    EXPECT_EQ(out, "");
    EXPECT_EQ(read("out.graph"), "precious");
  }
  EXPECT_EQ(run("--print local.onnxtxt"), 0) << err;
  EXPECT_THAT(out, HasSubstr("b = Neg(a)"));
}

TEST_F(Modes, SaysWhenThereAreNoRulesForTheModel) {
  write("other.rules", "dialect onnx\nfn one() -> int = 1\n");
  EXPECT_EQ(run("--apply other.rules --apply r.rules m.graph"), 0) << err;
  EXPECT_EQ(err, "other.rules: warning: it has no rules for the model's dialect, onnx\n");
}

TEST_F(Modes, RejectedRewritesAreAFewWarnings) {
  write("wrong.rules", "dialect onnx\nrule wrong { before y = Neg(x)\n after y = Cast(x, to = i32) }");
  write("five.graph", "dialect onnx\ninput x: f32[2]\n`a\\x1b` = Neg(x)\nb = Neg(x)\nc = Neg(x)\n"
                      "d = Neg(x)\ne = Neg(x)\n");
  EXPECT_EQ(run("--apply wrong.rules five.graph"), 0) << err;
  EXPECT_THAT(err,
              ContainsRegex("wrong.rules:2:[0-9]+: warning: rule 'wrong' was not applied to the Neg that "
                            "computes 'c'"));
  EXPECT_EQ(llvm::StringRef(err).count("warning: "), 3U) << err;
  EXPECT_THAT(err, HasSubstr("note: and likewise at 2 more nodes"));
  EXPECT_THAT(err, Not(HasSubstr("\x1b")));
}

TEST_F(Modes, CheckAndList) {
  EXPECT_EQ(run("--check r.rules"), 0) << err;
  EXPECT_EQ(out, "2 rules, no errors\n");
  write("bad.rules", "dialect onnx\nrule r { before y = Rellu(x)\n after y = x }");
  EXPECT_EQ(run("--check r.rules bad.rules"), 1);
  EXPECT_THAT(err, StartsWith("bad.rules:2:21: error: "));

  EXPECT_EQ(run("--list r.rules"), 0) << err;
  EXPECT_EQ(out,
            "onnx, pass default\n  drop_negs  Two signs cancel.\nonnx, pass extra (optional)\n  drop_abs\n");
  ASSERT_EQ(runWith({"--list", RULEC_SOURCE_DIR "/rules"}), 0) << err;
  const std::string interpreted = out;
  EXPECT_EQ(run("--list builtin"), 0) << err;
  EXPECT_EQ(out, interpreted);
}

TEST_F(Modes, EmitCppRewritesOnlyWhatChanged) {
  write("my rules/2d.rules", "dialect onnx\nimport \"../helper.rules\"\n");
  write("helper.rules", "dialect onnx\nfn one() -> int = 1\n");
  const auto emit = [&] {
    return runWith({"--emit-cpp", "my rules/2d.rules", "r.rules", "-o", "gen/x", "--depfile", "d"});
  };
  ASSERT_EQ(emit(), 0) << err;
  EXPECT_THAT(read("gen/x/rules_2d.h"), HasSubstr("rules_2d("));
  EXPECT_THAT(read("d"), HasSubstr("gen/x/rules_2d.cpp: "));
  EXPECT_THAT(read("d"), HasSubstr("/my\\ rules/2d.rules"));
  EXPECT_THAT(read("d"), HasSubstr("/helper.rules"));

  const auto header = identityOf("gen/x/rules_2d.h");
  write("gen/x/rules_2d.cpp", "stale");
  ASSERT_EQ(emit(), 0) << err;
  EXPECT_EQ(identityOf("gen/x/rules_2d.h"), header);
  EXPECT_THAT(read("gen/x/rules_2d.cpp"), HasSubstr("drop_negs"));

  ASSERT_EQ(run("--emit-cpp r.rules -o gen --name mine"), 0) << err;
  EXPECT_THAT(read("gen/mine.h"), HasSubstr("mine("));
}

} // namespace
} // namespace rulec
