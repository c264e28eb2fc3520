// A host's own IR and its functions, under both back ends.

#include "engine_rules.h"
#include "tests/api/helpers.h"

#include <cstring>
#include <thread>

namespace rulec::api {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr float weights[] = {1, 2, 3, 4};
const Tensor weightTensor{"f32", {2, 2}, std::as_bytes(std::span(weights))};

class OwnIr : public testing::TestWithParam<bool> {
protected:
  Value op(std::string name, std::vector<Value> operands, Arguments arguments = {}, void* handle = nullptr) {
    return builder.addOp({std::move(name), std::move(operands), std::move(arguments), {Type()}, handle})[0];
  }
  Model finish(Value output) {
    builder.addOutput(output, "y");
    return must(builder.finish());
  }
  Model denseModel() { return finish(op("Dense", {x, builder.addConstant(weightTensor, &handles[1])})); }

  static Options lowering() {
    Options options{.enable = {"lowering"}};
    options.functions
        .add("kernel_for",
             [](Value input, const Tensor& w, bool eager, const std::vector<std::string>& hints) {
               return std::string(input.name()) + w.dtype + (eager ? "!" : "?") + hints.at(1);
             })
        .add("tile_of", [](std::vector<int64_t> shape, int64_t budget) {
          shape.push_back(budget);
          return shape;
        });
    options.functions.add("gain", [] { return 0.1; });
    return options;
  }

  const std::vector<Rules> rules{GetParam() ? Rules(rules::engine_rules)
                                            : must(loadRules({RULEC_SOURCE_DIR "/tests/api/engine.rules"}))};
  int handles[4] = {};
  Builder builder{rules};
  Value x = builder.addInput("x", {"f32", {3, 2}}, &handles[0]);
};

INSTANTIATE_TEST_SUITE_P(BackEnds, OwnIr, testing::Bool(),
                         [](const auto& info) { return info.param ? "Generated" : "Interpreted"; });

TEST_P(OwnIr, ReportsWhatCameAndWentAndKeepsTheRest) {
  const Value dense = op("Dense", {x, builder.addConstantView(weightTensor)}, {}, &handles[1]);
  const Value relu = op("Relu", {dense}, {}, &handles[2]);
  const Value last = op("Undeclared", {relu, x}, {{"mode", "odd"}}, &handles[3]);
  Model model = finish(last);

  const Report report = must(apply(model, rules));
  EXPECT_EQ(report.opsBefore, 3U);
  EXPECT_EQ(report.opsAfter, 2U);
  EXPECT_THAT(report.rewrites, ElementsAre(std::pair<const std::string, size_t>("fuse_relu", 1)));
  ASSERT_EQ(report.removed.size(), 2U);
  EXPECT_EQ(report.removed[0].node.handle(), &handles[1]);
  EXPECT_EQ(report.removed[1].node.handle(), &handles[2]);
  EXPECT_EQ(report.removed[1].rule, "fuse_relu");
  ASSERT_EQ(report.added.size(), 1U);
  const auto& [node, origin, rule] = report.added[0];
  EXPECT_EQ(origin.handle(), &handles[2]);
  EXPECT_EQ(rule, "fuse_relu");
  EXPECT_EQ(node.handle(), nullptr);
  EXPECT_EQ(std::get<std::string>(node.attributes().at("activation")), "relu");
  EXPECT_EQ(node.operands()[1].constant()->bytes.data(), weightTensor.bytes.data());

  EXPECT_TRUE(model.outputs() == std::vector{last});
  EXPECT_EQ(last.producer().handle(), &handles[3]);
  EXPECT_TRUE(last.producer().operands() == (std::vector{node.results()[0], x}));
}

TEST_P(OwnIr, ReportsOnlyTheNetChange) {
  Value value = x;
  for (int& handle : std::span(handles).subspan(1))
    value = op("Scale", {value}, {{"by", 0.1}}, &handle);
  Model model = finish(value);
  const Report report = must(apply(model, rules));
  EXPECT_EQ(report.rewrites.at("merge_scales"), 2U);
  EXPECT_EQ(report.removed.size(), 3U);
  ASSERT_EQ(report.added.size(), 1U);
  EXPECT_EQ(report.added[0].origin.handle(), &handles[3]);
  EXPECT_EQ(std::get<double>(report.added[0].node.attributes().at("by")), 0.1 * 0.1 * 0.1);
}

TEST_P(OwnIr, AnOriginIsANodeFromJustBeforeTheCall) {
  const Value converted = op("Convert", {x}, {{"to", "f32"}});
  Model model =
      finish(op("Scale", {op("Convert", {op("Scale", {op("Scale", {converted})})}, {{"to", "f32"}})}));
  const Report first = must(apply(model, rules, {.disable = {"skip_conversion"}}));
  ASSERT_EQ(first.added.size(), 1U);
  const std::vector<Node> before = model.nodes();
  const Report second = must(apply(model, rules));
  EXPECT_THAT(opsOf(model), ElementsAre("Scale"));
  ASSERT_EQ(second.added.size(), 1U);
  EXPECT_TRUE(second.added[0].origin == before.back());
  EXPECT_EQ(second.removed.size(), 4U);
}

TEST_P(OwnIr, ACommutativeOpMatchesInBothOrdersAndAStatefulOrUnknownOneStays) {
  const Value logged = op("Log", {op("Relu", {x})});
  builder.addOutput(op("Add", {op("Neg", {logged}), logged}));
  const Value unknown = op("Undeclared", {x});
  Model model = finish(op("Add", {unknown, op("Neg", {unknown})}));
  must(apply(model, rules));
  EXPECT_THAT(opsOf(model), ElementsAre("Relu", "Log", "Zeros", "Undeclared", "Zeros"));
}

TEST_P(OwnIr, HostFunctionsGetAndGiveEachType) {
  Model model = denseModel();
  const Report report = must(apply(model, rules, lowering()));
  ASSERT_THAT(opsOf(model), ElementsAre("Add", "Kernel"));
  const Arguments arguments = model.nodes().back().attributes();
  EXPECT_EQ(std::get<std::string>(arguments.at("name")), "xf32!b");
  EXPECT_THAT(std::get<std::vector<int64_t>>(arguments.at("tile")), ElementsAre(3, 2, 4));
  EXPECT_EQ(std::get<double>(arguments.at("gain")), 0.1);

  ASSERT_EQ(report.added.size(), 3U);
  const std::optional<Tensor> one = report.added[0].node.results()[0].constant();
  ASSERT_TRUE(one && one->dtype == "f32" && one->bytes.size() == sizeof(float));
  float element = 0;
  std::memcpy(&element, one->bytes.data(), sizeof element);
  EXPECT_EQ(element, 1);
  EXPECT_EQ(report.removed.at(0).node.handle(), &handles[1]);
  EXPECT_FALSE(report.removed.at(0).node.results()[0].constant());
}

TEST_P(OwnIr, AHostFunctionMayDeclineOrThrow) {
  Model model = denseModel();
  Options options = lowering();
  options.functions.add("gain", [] { return std::optional<double>(); });
  EXPECT_TRUE(must(apply(model, rules, options)).rewrites.empty());
  options.functions.add("gain", []() -> double { throw std::range_error("no gain"); });
  EXPECT_THROW(std::ignore = apply(model, rules, options), std::range_error);
  EXPECT_THAT(opsOf(model), ElementsAre("Dense"));
  EXPECT_EQ(must(apply(model, rules, lowering())).rewrites.at("lower_dense"), 1U);
}

TEST_P(OwnIr, AMissingOrMistypedFunctionFailsEvenIfNothingMatches) {
  Model model = finish(op("Relu", {x}));
  EXPECT_THAT(errorOf(apply(model, rules, {.enable = {"lowering"}})),
              testing::ContainsRegex("rule 'lower_dense' .*engine.rules:33. calls the host function "
                                     "'kernel_for.value, tensor, bool, .str.. -> str', which is not among"));
  Options options = lowering();
  options.functions.add("tile_of", [](int64_t budget) { return budget; });
  EXPECT_THAT(errorOf(apply(model, rules, options)),
              HasSubstr("'tile_of([int], int) -> [int]', but the program's is 'tile_of(int) -> int'"));
}

TEST_P(OwnIr, ThreadsShareOneRuleSet) {
  const Options options = lowering();
  std::vector<size_t> counts(4);
  const auto work = [&](size_t& count) {
    Builder own(rules);
    const Value w = own.addConstantView(weightTensor);
    const Value input = own.addInput("x", {"f32", {3, 2}});
    for (int layer = 0; layer < 500; ++layer)
      own.addOutput(own.addOp({"Dense", {input, w}})[0]);
    Model model = must(own.finish());
    count = must(apply(model, rules, options)).rewrites.at("lower_dense");
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(counts.size());
    for (size_t& count : counts)
      threads.emplace_back(work, std::ref(count));
  }
  EXPECT_THAT(counts, testing::Each(500U));
}

TEST_P(OwnIr, TheBuilderReportsItsFirstMistake) {
  const auto mistake = [&](const std::function<void(Builder&, Value)>& make) {
    Builder own(rules);
    make(own, own.addInput("x", {"f32", {"batch", -1}}));
    own.addOutput(own.addOp({"Relu", {Value()}})[0]);
    return errorOf(own.finish());
  };
  EXPECT_EQ(mistake([](Builder&, Value) {}), "op 0 (Relu): Relu needs the operand 'x'");
  EXPECT_EQ(mistake([](Builder& own, Value) { own.addInput("x", {}); }),
            "input 'x': another value is called 'x'");
  EXPECT_THAT(mistake([](Builder& own, Value) { own.addInput("z", Type("float")); }),
              HasSubstr("'float' is not a dtype"));
  EXPECT_EQ(mistake([](Builder& own, Value) { own.addConstant({"f32", {3}, weightTensor.bytes}); }),
            "constant 0: the tensor has 16 bytes, but its dtype and shape need 12");
  EXPECT_THAT(mistake([&](Builder& own, Value) { own.addOp({"Relu", {x}}); }), HasSubstr("of another model"));
  EXPECT_THAT(mistake([](Builder& own, Value v) { own.addOp({"Scale", {v}, {{"bye", 2}}}); }),
              HasSubstr("no argument 'bye'"));
  EXPECT_EQ(mistake([](Builder& own, Value v) { own.addOp({"Relu", {v}, {}, {Type("i8")}}); }),
            "op 0 (Relu): a result is f32[batch, _], but is stated to be i8");
  EXPECT_THAT(mistake([](Builder& own, Value v) { own.addOp({"Relu", {v}, {}, {}}); }),
              HasSubstr("needs a result"));
}

} // namespace
} // namespace rulec::api
