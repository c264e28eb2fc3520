// Enumerations, computed types, properties, subgraphs and origins in a host's own IR, under both back ends.

#include "device_rules.h"
#include "tests/api/helpers.h"

namespace rulec::api {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string spell(const Type& type) {
  std::string text = type.dtype.empty() ? "_" : type.dtype;
  for (const Dim& dim : type.shape.value_or(std::vector<Dim>()))
    text += " " + (std::holds_alternative<int64_t>(dim)       ? std::to_string(std::get<int64_t>(dim))
                   : std::holds_alternative<std::string>(dim) ? std::get<std::string>(dim)
                                                              : "_");
  return text;
}

std::string unitOf(Value value) { return std::get<std::string>(value.properties().at("unit")); }

template <typename Entry> std::vector<std::string> summaryOf(const std::vector<Entry>& entries) {
  std::vector<std::string> lines;
  lines.reserve(entries.size());
  for (const Entry& entry : entries)
    lines.push_back(std::string(entry.node.op()) + " by " + entry.rule);
  return lines;
}

HostFunctions typeFunctions() {
  HostFunctions functions;
  functions.add("padded", [](Type type, int64_t multiple) -> std::optional<Type> {
    auto* last = type.shape ? std::get_if<int64_t>(&type.shape->back()) : nullptr;
    if (!last)
      return std::nullopt;
    *last = (*last + multiple - 1) / multiple * multiple;
    return type;
  });
  functions.add("Flatten", [](Node node) -> std::optional<Type> {
    const Type type = node.operands()[0].type();
    if (!type.shape)
      return std::nullopt;
    int64_t count = 1;
    for (const Dim& dim : *type.shape)
      count *= std::get<int64_t>(dim);
    return Type(type.dtype, {count});
  });
  functions.add("Repeat", [](Node node) {
    std::vector<Type> types;
    for (const Value output : node.subgraphs().at("body").outputs())
      types.push_back(output.type());
    return types;
  });
  return functions;
}

class Device : public testing::TestWithParam<bool> {
protected:
  Value op(std::string name, std::vector<Value> operands, Arguments arguments = {}) {
    return builder.addOp({std::move(name), std::move(operands), std::move(arguments)})[0];
  }
  Value repeat(std::vector<Value> states, const std::function<Value()>& fill) {
    builder.beginSubgraph();
    builder.addOutput(fill());
    const Subgraph body = builder.endSubgraph();
    return builder.addOp({.name = "Repeat", .operands = std::move(states), .subgraphs = {{"body", body}}})[0];
  }
  Value number(float value) { return builder.addConstant({"f32", {}, std::as_bytes(std::span(&value, 1))}); }
  Model finish(Value output) {
    builder.addOutput(output);
    return must(builder.finish());
  }
  std::string mistake(const std::function<void(Builder&, Value)>& make) {
    Builder own(rules);
    make(own, own.addInput("x", {"f32", {5}}));
    return errorOf(own.finish());
  }

  const std::vector<Rules> rules{GetParam() ? Rules(rules::device_rules)
                                            : must(loadRules({RULEC_SOURCE_DIR "/tests/api/device.rules"}))};
  Options options{.functions = typeFunctions()};
  Builder builder{rules, typeFunctions()};
  Value x = builder.addInput("x", {"f32", {2, 3, 5}});
};

INSTANTIATE_TEST_SUITE_P(BackEnds, Device, testing::Bool(),
                         [](const auto& info) { return info.param ? "Generated" : "Interpreted"; });

TEST_P(Device, MembersOfEnumerationsAreCheckedAndDecideTypes) {
  const Value images = builder.addInput("images", {"u8", {"batch", 3, 5}});
  const Value plain = op("Pool", {images});
  EXPECT_EQ(std::get<std::string>(plain.producer().attributes().at("layout")), "NCHW");
  EXPECT_EQ(spell(plain.type()), "u8 batch 3");
  EXPECT_EQ(spell(op("Pool", {images}, {{"layout", "NHWC"}}).type()), "u8 batch 5");
  EXPECT_EQ(mistake([](Builder& own, Value v) { own.addOp({"Pool", {v}, {{"layout", "CHW"}}}); }),
            "op 0 (Pool): Layout has no member 'CHW'");
}

TEST_P(Device, AnOpHasAsManyResultsAsItsDeclarationGivesTypes) {
  const Arguments sizes{{"sizes", std::vector<int64_t>{1, 3, 1}}};
  const std::vector<Value> parts = builder.addOp({"Cut", {x}, sizes, std::vector<Type>(3)});
  EXPECT_EQ(spell(parts.at(1).type()), "f32 3");
  EXPECT_EQ(spell(parts.at(2).type()), "f32 1");
  EXPECT_EQ(mistake([&](Builder& own, Value v) { own.addOp({"Cut", {v}, sizes, std::vector<Type>(2)}); }),
            "op 0 (Cut): Cut has 2 results, but its declaration gives 3 types");
}

TEST_P(Device, TheHostGivesTypesWhileBuildingOrElseInApply) {
  EXPECT_EQ(spell(op("Pad", {op("Flatten", {x})}, {{"multiple", 4}}).type()), "f32 32");

  Builder plain(rules);
  const Value flat = plain.addOp({"Flatten", {plain.addInput("x", {"i8", {2, 3}})}})[0];
  const Value negated = plain.addOp({"Neg", {flat}})[0];
  plain.addOutput(negated);
  Model model = must(plain.finish());
  EXPECT_EQ(spell(negated.type()), "_");
  must(apply(model, rules, options));
  EXPECT_EQ(spell(negated.type()), "i8 6");
}

TEST_P(Device, TheHostGivesTypesToNodesThatRulesBuild) {
  Model model = finish(op("Tag", {op("Tag", {builder.addInput("row", {"f32", {16}})})}));
  const Report report = must(apply(model, rules, options));
  ASSERT_THAT(opsOf(model), ElementsAre("Flatten", "Pad", "Tag"));
  EXPECT_EQ(spell(report.added.at(1).node.results()[0].type()), "f32 16");
}

TEST_P(Device, AMissingOrWrongTypeFunctionFails) {
  Model model = finish(op("Flatten", {x}));
  EXPECT_THAT(
      errorOf(apply(model, rules)),
      HasSubstr(
          "the result type of the op 'Pad' calls the host function 'padded(type, int) -> type', which"));
  options.functions.add("Flatten", [](Node /*node*/) { return Type("float"); });
  EXPECT_THAT(errorOf(apply(model, rules, options)),
              HasSubstr("'Flatten(node) -> type' gave a wrong answer: 'float' is not a dtype"));
}

TEST_P(Device, PropertiesGoInAndComeBack) {
  const Value inner = op("Abs", {x});
  const Value outer = op("Abs", {inner});
  builder.setProperty(outer, "unit", "Npu");
  builder.setProperty(outer, "scales", std::vector{0.1, 0.2});
  Model model = finish(outer);
  EXPECT_EQ(unitOf(inner), "Cpu");
  EXPECT_FALSE(inner.properties().contains("scales"));

  const Report report = must(apply(model, rules, options));
  const Value heir = report.added.at(0).node.results()[0];
  EXPECT_EQ(unitOf(heir), "Npu");
  EXPECT_THAT(std::get<std::vector<double>>(heir.properties().at("scales")), ElementsAre(0.1, 0.2));
  EXPECT_THAT(report.changed, IsEmpty());
}

TEST_P(Device, TheReportHasTheChangedPropertiesOfNodesThatStay) {
  const Value moved = op("Pool", {x}, {{"layout", "NHWC"}});
  builder.addOutput(moved);
  builder.addOutput(op("Pool", {x}));
  Value nested;
  Model model = finish(repeat({}, [&] { return nested = op("Pool", {x}, {{"layout", "NHWC"}}); }));
  options.enable = {"placing"};
  options.functions.add("unit_for", [](const std::vector<Value>& values, const std::string& layout) {
    return std::string(layout == "NHWC" && values.at(1).producer().op() == "Pool" ? "Npu" : "Cpu");
  });
  const Report report = must(apply(model, rules, options));
  ASSERT_EQ(report.changed.size(), 2U);
  EXPECT_TRUE(report.changed[0].value == moved && report.changed[1].value == nested);
  EXPECT_EQ(report.changed[0].property, "unit");
  EXPECT_EQ(report.changed[0].rule, "place");
  EXPECT_EQ(unitOf(moved), "Npu");
  EXPECT_THAT(report.added, IsEmpty());

  options.functions.add("unit_for",
                        [](const std::vector<Value>&, const std::string&) { return std::string("Gpu"); });
  EXPECT_THAT(must(apply(model, rules, options)).rewrites, IsEmpty());
}

TEST_P(Device, SubgraphsNestAndCapture) {
  Value state, inner;
  const Value outer = repeat({x}, [&] {
    state = builder.addInput("state", {"f32", {2, 3, 5}});
    return inner = repeat({}, [&] { return op("Add", {state, x}); });
  });
  const Model model = finish(outer);
  EXPECT_EQ(spell(outer.type()), "f32 2 3 5");
  EXPECT_THAT(opsOf(model), ElementsAre("Repeat"));
  EXPECT_FALSE(outer.producer().parent());

  const Subgraph body = outer.producer().subgraphs().at("body");
  EXPECT_TRUE(body.owner() == outer.producer());
  EXPECT_TRUE(body.nodes() == (std::vector{state.producer(), inner.producer()}));
  EXPECT_TRUE(body.inputs() == std::vector{state});
  EXPECT_TRUE(body.outputs() == std::vector{inner});
  EXPECT_TRUE(body.captures() == std::vector{x});
  EXPECT_TRUE(inner.producer().parent() == body);
  EXPECT_TRUE(inner.producer().subgraphs().at("body").captures() == (std::vector{state, x}));
}

TEST_P(Device, TheReportCoversSubgraphs) {
  Value kept;
  const Value old = repeat({op("Abs", {x})}, [&] { return kept = op("Neg", {op("Abs", {op("Abs", {x})})}); });
  Model model = finish(old);
  const Report report = must(apply(model, rules, options));
  EXPECT_THAT(summaryOf(report.added), ElementsAre("Repeat by repeat_without_sign"));
  EXPECT_THAT(summaryOf(report.removed),
              ElementsAre("Abs by repeat_without_sign", "Repeat by repeat_without_sign"));
  ASSERT_THAT(summaryOf(report.addedInSubgraphs), ElementsAre("Abs by abs_of_abs"));
  EXPECT_THAT(summaryOf(report.removedFromSubgraphs), ElementsAre("Abs by abs_of_abs", "Abs by abs_of_abs"));

  const Subgraph body = report.added.at(0).node.subgraphs().at("body");
  EXPECT_TRUE(body.nodes() == (std::vector{report.addedInSubgraphs[0].node, kept.producer()}));
}

TEST_P(Device, AnInlinedNodeComesFromItsOriginal) {
  Value negated;
  const Value loop = repeat({}, [&] { return negated = op("Neg", {x}); });
  Model model = finish(op("Abs", {loop}));
  options.enable = {"unrolling"};
  const Report report = must(apply(model, rules, options));
  ASSERT_THAT(summaryOf(report.added), ElementsAre("Neg by unroll"));
  EXPECT_THAT(summaryOf(report.removedFromSubgraphs), ElementsAre("Neg by unroll"));
  EXPECT_TRUE(report.added[0].node.origins() == (std::vector{negated.producer(), loop.producer()}));
}

TEST_P(Device, TheNodesOfASubgraphThatARuleBuildsAreAdded) {
  const Value sum = op("Add", {x, x});
  Model model = finish(sum);
  options.enable = {"wrapping"};
  const Report report = must(apply(model, rules, options));
  ASSERT_THAT(summaryOf(report.added), ElementsAre("Repeat by wrap"));
  ASSERT_THAT(summaryOf(report.addedInSubgraphs), ElementsAre("Scale by wrap"));
  const Node inner = report.addedInSubgraphs[0].node;
  EXPECT_TRUE(inner.parent()->owner() == report.added[0].node);
  EXPECT_TRUE(inner.origins() == std::vector{sum.producer()});
}

TEST_P(Device, AnAddedNodeHasAllItsOrigins) {
  std::vector<Node> ops, opsAndConstants;
  Value value = op("Tag", {x});
  for (int i = 0; i < 2000; ++i) {
    const Value factor = number(-1);
    value = op("Scale", {value, factor});
    ops.push_back(value.producer());
    opsAndConstants.insert(opsAndConstants.end(), {factor.producer(), value.producer()});
  }
  Model model = finish(value);
  const Report report = must(apply(model, rules, options));
  ASSERT_EQ(report.added.size(), 2U);
  EXPECT_TRUE(report.added[0].node.origins() == opsAndConstants);
  EXPECT_TRUE(report.added[1].node.origins() == ops);
  EXPECT_TRUE(ops.front().origins().empty());
}

TEST_P(Device, OriginsEndAtTheCallThatAddedTheNode) {
  const Value last = op("Abs", {op("Neg", {op("Neg", {op("Abs", {op("Abs", {x})})})})});
  Model model = finish(last);
  options.disable = {"double_negation"};
  const Node first = must(apply(model, rules, options)).added.at(0).node;
  options.disable = {};
  const Node second = must(apply(model, rules, options)).added.at(0).node;
  EXPECT_TRUE(second.origins() == (std::vector{last.producer(), first}));
  EXPECT_EQ(first.origins().size(), 2U);
}

TEST_P(Device, HostFunctionsSeeBuiltAndStagedNodes) {
  int handle = 0;
  const Value inner = builder.addOp({.name = "Abs", .operands = {x}, .handle = &handle})[0];
  Model model = finish(op("Tag", {op("Abs", {inner})}));
  std::vector<std::string> seen;
  options.enable = {"inspecting"};
  options.functions.add("inspect", [&](Value value) {
    const Node node = value.producer();
    std::string& line =
        seen.emplace_back(std::string(node.op()) + " " + unitOf(value) + " " + spell(value.type()));
    for (const auto& [name, attribute] : node.attributes())
      line += ", " + name + " " + std::get<std::string>(attribute);
    line +=
        node.operands()[0] == x ? ", reads x" : ", reads " + std::string(node.operands()[0].producer().op());
    for (const Node origin : node.origins())
      line += origin.handle() == &handle ? ", from ours" : ", from another";
    return true;
  });
  must(apply(model, rules, options));
  EXPECT_THAT(seen, ElementsAre("Abs Cpu f32 2 3 5, reads x, from ours, from another",
                                "Pool Npu f32 2 5, layout NHWC, reads Abs"));
}

TEST_P(Device, AHostFunctionIsAskedAgainWhenTheProducerReadsSomethingNew) {
  const Value rows = builder.addInput("rows", {"f32", {2, 3}});
  Model model = finish(op("Abs", {op("Tag", {op("Abs", {op("Add", {op("Neg", {rows}), rows})})})}));
  options.enable = {"watching"};
  options.disable = {"abs_of_abs"};
  options.functions.add("follows_pool",
                        [](Value value) { return value.producer().operands()[0].producer().op() == "Pool"; });
  must(apply(model, rules, options));
  EXPECT_THAT(opsOf(model), ElementsAre("Pool", "Abs", "Abs"));
}

TEST_P(Device, TypesFollowAPropertyThatIsSetLate) {
  const Value reader = op("Neg", {op("Gather", {x})});
  EXPECT_EQ(spell(reader.type()), "f32 2 1");
  builder.setProperty(x, "unit", "Npu");
  const Model model = finish(reader);
  EXPECT_EQ(spell(reader.type()), "f32 2 16");

  EXPECT_EQ(mistake([](Builder& own, Value v) {
              own.addOp({"Gather", {v}, {}, {Type("f32", {5, 1})}});
              own.setProperty(v, "unit", "Npu");
            }),
            "op 0 (Gather): a result is f32[5, 16], but is stated to be f32[5, 1]");
}

TEST_P(Device, TheBuilderReportsMistakesWithProperties) {
  const auto setting = [&](const char* name, const Argument& argument) {
    return mistake([&](Builder& own, Value v) { own.setProperty(v, name, argument); });
  };
  EXPECT_EQ(setting("units", "Npu"),
            "property 'units': neither the dialect nor a 'property' item declares it; did you mean 'unit'?");
  EXPECT_EQ(setting("unit", "Gpu"), "property 'unit': Unit has no member 'Gpu'");
  EXPECT_EQ(setting("unit", 1), "property 'unit': this is not the kind of value that it holds");
  EXPECT_EQ(mistake([](Builder& own, Value) { own.setProperty({}, "unit", "Npu"); }),
            "property 'unit': it needs a value of this model");
}

TEST_P(Device, TheBuilderReportsMistakesWithSubgraphs) {
  const auto emptyGraph = [](Builder& own) {
    own.beginSubgraph();
    return own.endSubgraph();
  };
  EXPECT_EQ(mistake([](Builder& own, Value) { own.beginSubgraph(); }), "subgraph 0: it has not been ended");
  EXPECT_EQ(mistake([](Builder& own, Value) { own.endSubgraph(); }), "endSubgraph has no beginSubgraph");
  EXPECT_EQ(mistake([&](Builder& own, Value) { emptyGraph(own); }), "subgraph 0: no op has it");
  EXPECT_EQ(mistake([&](Builder& own, Value) {
              const Builder::Op loop{.name = "Repeat", .subgraphs = {{"body", emptyGraph(own)}}};
              own.addOp(loop);
              own.addOp(loop);
            }),
            "op 1 (Repeat): its subgraph 'body' is in use already");
  EXPECT_EQ(mistake([&](Builder& own, Value) {
              const Subgraph sibling = emptyGraph(own);
              own.beginSubgraph();
              own.addOp({.name = "Repeat", .subgraphs = {{"body", sibling}}});
            }),
            "op 0 (Repeat): its subgraph 'body' was not begun in the same graph");
  EXPECT_EQ(mistake([](Builder& own, Value) {
              own.beginSubgraph();
              const Value inside = own.addInput("state", {});
              own.endSubgraph();
              own.addOutput(inside);
            }),
            "output 0: it reads a value of a subgraph that has ended");
  EXPECT_THAT(mistake([](Builder& own, Value) {
                for (int depth = 0; depth < 100; ++depth)
                  own.beginSubgraph();
              }),
              HasSubstr("subgraph 32: subgraphs nest more than 32 deep"));
}

TEST(BuilderOfFormat, MakesSubgraphsThatCanBeSaved) {
  Builder builder(onnx());
  const Value x = builder.addInput("x", {"f32", {2}});
  Builder::Op choice{"If", {builder.addInput("c", {"bool", {}})}};
  for (const auto& [branch, op] : {std::pair("then_branch", "Neg"), std::pair("else_branch", "Abs")}) {
    builder.beginSubgraph();
    builder.addOutput(builder.addOp({op, {x}})[0], "result");
    choice.subgraphs.emplace(branch, builder.endSubgraph());
  }
  builder.addOutput(builder.addOp(choice)[0], "y");
  Model built = must(builder.finish());

  const Model model = must(Model::fromBytes(must(built.toBytes()), onnx()));
  EXPECT_EQ(spell(model.outputs()[0].type()), "f32 2");
  const Subgraph otherwise = model.outputs()[0].producer().subgraphs().at("else_branch");
  EXPECT_EQ(otherwise.outputs().at(0).producer().op(), "Abs");
  EXPECT_EQ(otherwise.captures().at(0).name(), "x");
}

TEST(BuilderOfFormat, SetsThePropertiesOfTheDialect) {
  Builder builder(tflite());
  const Value x = builder.addInput("x", {"i8", {2}});
  const Value y = builder.addOp({"RELU", {x}})[0];
  for (const Value value : {x, y}) {
    builder.setProperty(value, "scale", std::vector{0.5});
    builder.setProperty(value, "zero_point", std::vector<int64_t>{3});
  }
  builder.addOutput(y, "y");
  const std::filesystem::path path =
      std::filesystem::path(testing::TempDir()) / "built_with_properties.tflite";
  ASSERT_EQ(errorOf(must(builder.finish()).save(path)), "no error");

  const Model model = must(Model::load(path, tflite()));
  std::filesystem::remove(path);
  const Arguments properties = model.outputs()[0].properties();
  EXPECT_THAT(std::get<std::vector<double>>(properties.at("scale")), ElementsAre(0.5));
  EXPECT_THAT(std::get<std::vector<int64_t>>(properties.at("zero_point")), ElementsAre(3));
}

} // namespace
} // namespace rulec::api
