// Loading, building and saving models, and compiling rules at run time.

#include "tests/api/helpers.h"

#include <csignal>
#include <fstream>

namespace rulec::api {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view doubleNegation = R"(dialect onnx
rule cancel {
  before y = Neg(Neg(x))
  after  y = x
})";

Model negations(int64_t opset) {
  Builder builder(onnx(), opset);
  Value value = builder.addInput("x", {"f32", {"batch", 4}});
  for (const char* op : {"Neg", "Neg"})
    value = builder.addOp({op, {value}})[0];
  value = builder.addOp({"Unsqueeze", {value}, {{"axes", std::vector<int64_t>{0}}}})[0];
  builder.addOutput(builder.addOp({"Cast", {value}, {{"to", "f16"}}})[0], "y");
  return must(builder.finish());
}

TEST(Files, SavingLeavesTheProgramsSignalsAlone) {
  const std::filesystem::path path = testing::TempDir() + "rulec signals.onnx";
  must(negations(18).save(path));
  EXPECT_EQ(std::signal(SIGTERM, SIG_DFL), SIG_DFL);
  std::filesystem::remove(path);
}

/// How many of the process's mappings have been marked for huge pages.
size_t countAdvisedMappings() {
  std::ifstream mappings("/proc/self/smaps");
  size_t count = 0;
  for (std::string line; std::getline(mappings, line);)
    count += line.starts_with("VmFlags:") && line.find(" hg") != std::string::npos;
  return count;
}

TEST(Files, AModelLeavesNoAdviceOnTheProgramsMemory) {
  const Rules filling = must(parseRules(R"(dialect onnx
rule fill { before y = Neg(x); after y = Add(x, cast(range(2 ** 20), f32)) })"));
  const size_t before = countAdvisedMappings();
  // Once malloc has unmapped a large block, it takes the next ones from the heap.
  for (int round = 0; round < 3; ++round) {
    Builder builder(onnx(), 18);
    builder.addOutput(builder.addOp({"Neg", {builder.addInput("x", {"f32", {1 << 20}})}})[0], "y");
    Model model = must(builder.finish());
    must(apply(model, {filling}));
    ASSERT_THAT(opsOf(model), ElementsAre("Add"));
  }
  EXPECT_EQ(countAdvisedMappings(), before);
}

TEST(Files, ABuiltModelIsRewrittenSavedAndLoaded) {
  const std::filesystem::path path = testing::TempDir() + "rulec api test.ONNX";
  for (const auto& [opset, operandCount] : {std::pair(11, 1U), std::pair(18, 2U)}) {
    Model model = negations(opset);
    EXPECT_EQ(must(apply(model, {must(parseRules(doubleNegation))})).opsAfter, 2U);
    must(model.save(path));

    Model loaded = must(Model::load(path, anyFormat()));
    EXPECT_THAT(opsOf(loaded), ElementsAre("Unsqueeze", "Cast"));
    const Value y = loaded.outputs().at(0);
    EXPECT_EQ(y.name(), "y");
    EXPECT_EQ(y.type().dtype, "f16");
    EXPECT_TRUE(y.type().shape == (std::vector<Dim>{1, "batch", 4}));
    EXPECT_EQ(std::get<std::string>(y.producer().attributes().at("to")), "f16");
    EXPECT_EQ(y.producer().operands()[0].producer().operands().size(), operandCount);
    Model copy = must(Model::fromBytes(must(model.toBytes()), onnx()));
    EXPECT_EQ(toText(copy), toText(loaded));
  }
  std::filesystem::remove(path);
}

TEST(Files, AModelOutlivesTheRulesThatDeclaredItsOps) {
  Model model = negations(18);
  must(apply(model, {must(parseRules(R"(dialect onnx
op my.Same(x, note: str = "kept") -> x.type
rule mark { before y = Neg(Neg(x)); after y = my.Same(x) })"))}));
  const Node same = model.nodes().at(1);
  EXPECT_EQ(same.op(), "my.Same");
  EXPECT_EQ(std::get<std::string>(same.attributes().at("note")), "kept");
}

TEST(Files, FailuresAreValues) {
  EXPECT_THAT(errorOf(Model::load("absent.onnx", onnx())), StartsWith("absent.onnx: "));
  EXPECT_EQ(errorOf(Model::load("a.txt", onnx())),
            "a.txt: the name of a model file must end in one of .onnx, .onnxtxt");
  EXPECT_FALSE(Model::fromBytes("not a model", onnx()));
  EXPECT_THAT(errorOf(loadRules({"absent.rules"})), HasSubstr("absent.rules"));
  EXPECT_THAT(errorOf(loadRules({}, "onxx")), HasSubstr("did you mean 'onnx'?"));
  EXPECT_THAT(errorOf(parseRules("dialect onnx\nrule r { before y = Rleu(x); after y = x }", "mine.rules")),
              StartsWith("mine.rules:2:21: error: unknown op 'Rleu'"));

  Model model = negations(18);
  EXPECT_THAT(errorOf(model.save("absent/folder/a.onnx")), StartsWith("absent/folder/a.onnx: "));
  EXPECT_EQ(errorOf(apply(model, {must(parseRules(doubleNegation))}, {.disable = {"cancle"}})),
            "no rule or pass is called 'cancle'; did you mean 'cancel'?");

  Builder builder(onnx());
  builder.addOp({"Rleu", {builder.addInput("x", {})}});
  EXPECT_EQ(errorOf(builder.finish()), "op 0 (Rleu): the dialect onnx has no such op");
}

TEST(Files, WarningsAreKept) {
  const Rules faulty =
      must(parseRules("dialect onnx\nrule wrong { before y = Cast(x, to = t); after y = x }"));
  EXPECT_THAT(std::string(faulty.warnings()), HasSubstr("'t' is never used"));
  Model model = negations(18);
  const Report report = must(apply(model, {faulty, must(parseRules("dialect webdnn"))}));
  EXPECT_THAT(report.warnings, testing::Contains(HasSubstr("rule 'wrong' was not applied")));
  EXPECT_THAT(report.warnings, testing::Contains(HasSubstr("<text>: it has no rules")));
}

} // namespace
} // namespace rulec::api
