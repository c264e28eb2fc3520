// The options of a call, where C++ differs from the other fronts: it holds its model, and has threads.

#include "runtime/io/files/output_lock.h"
#include "tests/api/helpers.h"

#include <array>
#include <fstream>
#include <thread>

namespace rulec::api {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Rules onnxRules(const std::string& text) { return must(parseRules("dialect onnx\n" + text)); }

Rules reluAs(const std::string& expression, const std::string& guard = "true") {
  return onnxRules("rule r {\nbefore y = Relu(x)\nwhen " + guard + "\nafter y = " + expression + "\n}");
}

Model relu() {
  Builder builder(onnx(), 18);
  builder.addOutput(builder.addOp({"Relu", {builder.addInput("x", {"f32", {"n"}})}})[0], "y");
  return must(builder.finish());
}

size_t rewritesIn(Model model, const Rules& rules, const Options& options = {}) {
  return must(apply(model, {rules}, options)).rewrites.size();
}

std::filesystem::path scratchPath(const std::string& name) {
  return testing::TempDir() + "rulec options " + name;
}

TEST(Options, ThreadsHaveLimitsOfTheirOwn) {
  const Rules rules = reluAs("Abs(x)", "len(range(100)) > 0");
  const auto count = [&](uint64_t limit, size_t& total) {
    for (int round = 0; round < 50; ++round)
      total += rewritesIn(relu(), rules, {.limits = {{"list", limit}}});
  };
  size_t strict = 0;
  size_t lenient = 0;
  {
    const std::jthread first([&] { count(99, strict); });
    const std::jthread second([&] { count(100, lenient); });
  }
  EXPECT_EQ(strict, 0U);
  EXPECT_EQ(lenient, 50U);
}

TEST(Options, TrustInShapesLasts) {
  const std::filesystem::path path = scratchPath("namesakes.onnxtxt");
  std::ofstream(path) << R"(<ir_version: 8, opset_import: ["": 18]>
      g (float[n] x, float[n] z) => (float[n] y) { s = Shape(z) e = Expand(x, s) y = Neg(e) })";
  const Rules dropExpand =
      onnxRules("rule r { before y = Expand(x, _); when x.shape == y.shape; after y = x }");
  EXPECT_EQ(rewritesIn(must(Model::load(path, onnx())), dropExpand), 0U);

  Model model = must(Model::load(path, onnx()));
  must(apply(model, {}, {.trustShapes = true}));
  EXPECT_EQ(rewritesIn(std::move(model), dropExpand, {.freeze = true}), 1U);
}

TEST(Options, AWrongOneLeavesTheModelAlone) {
  Model model = relu();
  const std::string before = must(model.toBytes());
  EXPECT_FALSE(apply(model, {reluAs("Abs(x)")}, {.validate = true, .tolerance = -1}));
  EXPECT_EQ(must(model.toBytes()), before);
}

TEST(Options, RulesThatOnlyDeclareOpsGetNoWarning) {
  Model model = relu();
  EXPECT_THAT(must(apply(model, {onnxRules("op com.x.Foo(x) -> x.type")})).warnings, testing::IsEmpty());
}

TEST(Options, ACallBeatsItsModelWhichBeatsTheDefault) {
  const Rules rules = reluAs("Abs(x)", "len(range(100)) > 0");
  const std::string bytes = must(relu().toBytes());
  const auto loaded = [&](const Limits& limits) { return must(Model::fromBytes(bytes, onnx(), {limits})); };
  Model early = loaded({});
  must(setLimit("list", 99));
  EXPECT_EQ(rewritesIn(std::move(early), rules), 0U);
  EXPECT_EQ(rewritesIn(loaded({{"list", 100}}), rules), 1U);
  EXPECT_EQ(rewritesIn(loaded({{"list", 100}}), rules, {.limits = {{"list", 99}}}), 0U);
  must(setLimit("list", 1 << 24));
  EXPECT_EQ(rewritesIn(loaded({}), rules), 1U);
  EXPECT_THAT(errorOf(Model::fromBytes(bytes, onnx(), {{{"lists", 1}}})), HasSubstr("there is no limit"));
}

TEST(Options, ACallKeepsTheDefaultsWithWhichItBegan) {
  const Rules rules = onnxRules(R"(fn lower_the_default() -> int = host
rule r { before y = Relu(x); when len(range(lower_the_default())) > 0; after y = Abs(x) })");
  Options options;
  options.functions.add("lower_the_default", [] {
    must(setLimit("list", 1));
    return int64_t{100};
  });
  EXPECT_EQ(rewritesIn(relu(), rules, options), 1U);
  must(setLimit("list", 1 << 24));
}

TEST(Options, RulesAreCompiledUnderTheLimitsOfTheCall) {
  const std::string text =
      "dialect onnx\nfn deep() -> int = " + std::string(300, '(') + "1" + std::string(300, ')');
  EXPECT_THAT(errorOf(parseRules(text)),
              AllOf(HasSubstr("nest more than 200"), HasSubstr("the option 'limits'")));
  EXPECT_TRUE(parseRules(text, "deep", {{"nesting", 1000}}));
}

TEST(Options, PreparingKeepsEarlierRewritesAndViews) {
  const std::filesystem::path path = scratchPath("prepared.onnx");
  must(relu().save(path));
  Model model = must(Model::load(path, onnx()));
  must(apply(model, {reluAs("Abs(x)")}));
  const Value earlier = model.outputs().at(0);
  must(apply(model, {}, {.opset = 18}));
  must(apply(model, {}, {.dims = {{"n", 3}}}));
  EXPECT_THAT(opsOf(model), ElementsAre("Abs"));
  EXPECT_TRUE(model.outputs().at(0).type().shape == std::vector<Dim>{3});
  EXPECT_TRUE(earlier.type().shape == std::vector<Dim>{"n"});

  EXPECT_THAT(errorOf(apply(model, {}, {.shapes = {{"x", {4}}}})), HasSubstr("cannot have the size 4"));
  EXPECT_THAT(opsOf(model), ElementsAre("Abs"));
  std::filesystem::remove(path);
}

TEST(Options, ValidationNeedsNoFile) {
  const std::filesystem::path path = scratchPath("gone.onnx");
  must(relu().save(path));
  Model model = must(Model::load(path, onnx()));
  std::filesystem::remove(path);
  EXPECT_EQ(must(apply(model, {reluAs("Max(x, 0.0)")}, {.validate = true})).differences.at("y"), 0);
}

TEST(Options, ValidationTakesTensorsAndCallsHostFunctions) {
  const Rules rules = onnxRules(R"(fn is_vector(x: value) -> bool = host
rule r { before y = Relu(x); when is_vector(x); after y = Abs(x) })");
  const std::array<float, 2> elements{1, -7};
  Options options{.validate = true,
                  .inputs =
                      std::map<std::string, Tensor>{{"x", {"f32", {2}, std::as_bytes(std::span(elements))}}}};
  options.functions.add("is_vector", [](Value x) { return x.type().shape == std::vector<Dim>{"n"}; });
  Model model = relu();
  EXPECT_THAT(
      errorOf(apply(model, {rules}, options)),
      AllOf(HasSubstr("rule 'r' changes what the model computes"), HasSubstr("element [1] is 7, not 0")));
}

TEST(Options, AModelStaysInItsDialectWhenItIsWrittenAsOnnx) {
  Model model = must(Model::load(RULEC_SOURCE_DIR "/examples/tflite/transpose.tflite", tflite()));
  const std::vector<std::string> ops = opsOf(model);
  const std::filesystem::path path = scratchPath("translated.onnx");
  must(model.save(path));
  EXPECT_THAT(opsOf(must(Model::load(path, onnx()))), testing::IsSupersetOf({"Conv", "Relu"}));

  const Report report = must(apply(model, {reluAs("Max(x, 0.0)")}, {.output = path, .validate = true}));
  EXPECT_THAT(opsOf(must(Model::load(path, onnx()))), testing::Contains("Max"));
  EXPECT_EQ(report.rewrites.at("r"), 1U);
  EXPECT_TRUE(report.added.empty());
  EXPECT_EQ(opsOf(model), ops);
  EXPECT_THAT(errorOf(Model::load(path, tflite())), HasSubstr("must end in .tflite"));
  std::filesystem::remove(path);
}

TEST(Options, AModelOfAnyFormatIsValidatedInItsOwn) {
  Model model = must(Model::load(RULEC_SOURCE_DIR "/examples/tflite/transpose.tflite", anyFormat()));
  const Rules rules = must(parseRules("dialect tflite\nrule r { before y = RELU(x); after y = ABS(x) }"));
  EXPECT_THAT(errorOf(apply(model, {rules}, {.validate = true})), HasSubstr("rule 'r' changes"));
}

TEST(Options, YourOwnIrIsNeitherPreparedNorValidated) {
  Builder builder(std::vector<Rules>{});
  builder.addOutput(builder.addInput("x", {"f32", {"n"}}));
  Model model = must(builder.finish());
  EXPECT_THAT(errorOf(apply(model, {}, {.dims = {{"n", 1}}})),
              HasSubstr("cannot be frozen, converted or given sizes"));
  EXPECT_THAT(errorOf(apply(model, {}, {.validate = true})), HasSubstr("has no file format"));
  EXPECT_THAT(errorOf(apply(model, {}, {.output = "a.onnx"})), HasSubstr("has no file format"));
}

TEST(Options, ACancelledCallEndsWithinItsAttemptAndWritesNothing) {
  const Rules rules = onnxRules(R"(fn cancels(i: int) -> bool = host
rule r { before y = Relu(x); when all(cancels(i + j) for i in range(1000) for j in range(1000)); after y = Abs(x) })");
  std::stop_source source;
  Options options{.output = scratchPath("cancelled.onnx"), .stop = source.get_token()};
  size_t calls = 0;
  options.functions.add("cancels", [&](int64_t /*i*/) {
    source.request_stop();
    return ++calls > 0;
  });
  Model model = relu();
  EXPECT_EQ(errorOf(apply(model, {rules}, options)), "the call was cancelled");
  EXPECT_LT(calls, 100'000U);
  EXPECT_FALSE(std::filesystem::exists(options.output));
  EXPECT_THAT(opsOf(model), ElementsAre("Relu"));
  EXPECT_EQ(rewritesIn(std::move(model), reluAs("Abs(x)")), 1U);
}

TEST(Options, CancellingEndsTheWaitForAnotherWriter) {
  std::stop_source source;
  const Options options{.output = scratchPath("locked.onnx"), .stop = source.get_token()};
  const Rules rules = reluAs("Abs(x)");
  Model model = relu();
  OutputLock otherWriter;
  ASSERT_FALSE(otherWriter.acquire(options.output.string()));
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    source.request_stop();
  });
  EXPECT_EQ(errorOf(apply(model, {rules}, options)), "the call was cancelled");
  EXPECT_FALSE(std::filesystem::exists(options.output));
}

} // namespace
} // namespace rulec::api
