#include "runtime/ir/arguments.h"
#include "runtime/ir/inference.h"
#include "runtime/ir/values_by_name.h"
#include "runtime/kernels/elements.h"
#include "tests/engine/toy_dialect.h"

#include <random>

namespace rulec::toy {
namespace {

using GraphTest = EngineTest;

TEST_F(GraphTest, OrderHoldsWhereverNodesAreInserted) {
  Node* middle = op("y", relu, {x})->producer();
  std::vector<Node*> nodes{middle};
  std::mt19937 random(1);
  for (int i = 0; i < 100'000; ++i) {
    Node* const positions[] = {middle, middle->next(), &*graph.nodes().begin(),
                               nodes[random() % nodes.size()]};
    Node& node = model.createOp(graph, relu, middle->schema, {}, {}, 1);
    graph.insertBefore(*positions[i % 4], node);
    ASSERT_TRUE(node.isBefore(*node.next()) && (!node.previous() || node.previous()->isBefore(node)));
    nodes.push_back(&node);
  }
  for (const Node& node : graph.nodes())
    ASSERT_TRUE(node.isBefore(*node.next()));
}

TEST_F(GraphTest, ErasingAnOwnerDropsWhatItsSubgraphReads) {
  Graph& inner = model.createSubgraph(graph);
  inner.setOutputs({op("t", relu, {x}, &inner), x});
  Node& owner = *ifNode("y", x, inner)->producer();
  EXPECT_EQ(x->useCount(), 3U);
  EXPECT_TRUE(x->isOutput());
  graph.erase(owner);
  EXPECT_EQ(x->useCount(), 0U);
  EXPECT_FALSE(x->isOutput());
}

TEST_F(GraphTest, MovedUsesFollowThoseThatWereThere) {
  Value* other = input("other");
  const std::vector<Node*> readers{op("a", relu, {other})->producer(), op("b", relu, {x})->producer(),
                                   op("c", neg, {x})->producer()};
  graph.setOutputs({x});
  x->moveUsesTo(*other);
  Node* last = op("d", neg, {other})->producer();

  std::vector<Node*> found;
  for (const Use& use : other->uses())
    found.push_back(use.user());
  EXPECT_EQ(found, (std::vector{readers[0], readers[1], readers[2], &graph.outputs(), last}));
  EXPECT_EQ(other->useCount(), 5U);
  EXPECT_TRUE(other->isOutput());
  EXPECT_TRUE(x->uses().empty() && x->useCount() == 0 && !x->isOutput());
}

TEST_F(GraphTest, OnlyANodeThatIsNotPinnedGivesUpItsMemory) {
  Node& plain = *op("a", relu, {x})->producer();
  Node& origin = *op("b", relu, {x})->producer();
  Node& heir = model.createOp(graph, neg, plain.schema, {x}, {}, 1);
  heir.origin = &origin;
  graph.append(heir);
  const uint32_t firstNewId = model.nodeIdLimit();
  for (Node* node : {&plain, &origin}) {
    graph.erase(*node);
    model.recycle(*node);
  }
  EXPECT_EQ(graph.size().nodes, 2U);

  EXPECT_NE(op("c", add, {x, x})->producer(), &plain);
  EXPECT_EQ(op("d", neg, {x})->producer(), &plain);
  EXPECT_GE(plain.id(), firstNewId);
  EXPECT_NE(op("e", neg, {x})->producer(), &origin);
  EXPECT_EQ(origin.result()->name, "b");
}

TEST_F(GraphTest, AStubKeepsWhatWritersNeedOfAnOrigin) {
  Node& named = *op("a", relu, {x})->producer();
  named.name = "layer";
  named.record = &named;
  const Node& unnamed = *op("b", neg, {x})->producer();
  const Node& first = model.createStub(named);
  const Node& second = model.createStub(unnamed);
  const Node& third = model.createStub(unnamed);
  EXPECT_EQ(first.name, "layer");
  EXPECT_EQ(first.record, &named);
  EXPECT_EQ(second.name, "b");
  EXPECT_EQ(third.op(), neg);
  EXPECT_TRUE(!first.isLive() && first.results().empty());
}

TEST_F(GraphTest, NamesChangeOnlyWhereTheyClash) {
  Value* early = op("y", neg, {x});
  Graph& inner = model.createSubgraph(graph);
  inner.setOutputs({op("y", neg, {op("x", relu, {x}, &inner)}, &inner)});
  graph.setOutputs({ifNode("y", op("", neg, {op("Neg", neg, {early})}), inner)});
  EXPECT_EQ(text(), "y_1 = Neg(x); Neg = Neg(y_1); Neg_1 = Neg(Neg); "
                    "y = If(Neg_1) { x_1 = Relu(x); y = Neg(x_1); return y }; return y");
}

TEST_F(GraphTest, NamesMayHaveAnyLength) {
  for (const size_t size : {0, 1, 65'534, 65'535, 65'536, 200'000}) {
    const std::string name(size, 'n');
    x->name = model.save(name);
    EXPECT_EQ(x->name.str(), name);
    EXPECT_EQ(x->name.empty(), size == 0);
  }
}

TEST_F(GraphTest, ValuesAreFoundByNameAsTheTableGrows) {
  ValuesByName table;
  std::vector<Value*> values;
  for (int i = 0; i < 1000; ++i) {
    const llvm::StringRef name = model.save(std::to_string(i));
    ASSERT_EQ(table.find(name), nullptr);
    ASSERT_TRUE(table.insert(*values.emplace_back(op(name, relu, {x}))));
  }
  for (Value* value : values) {
    ASSERT_FALSE(table.insert(*op(value->name, neg, {x})));
    ASSERT_EQ(table.find(value->name), value);
  }
}

TEST_F(GraphTest, SubgraphsAreInferredBeforeTheirOwners) {
  Value* late = graph.addInput("late", {});
  Graph& inner = model.createSubgraph(graph);
  inner.setOutputs({op("t", relu, {late}, &inner)});
  const Value* y = ifNode("y", x, inner);
  late->type = vectorOf(7);
  inferTypes(model);
  EXPECT_EQ(toString(y->type, model.dims()), "f32[7]");
}

TEST_F(GraphTest, ArgumentsConvertOnlyExactly) {
  using enum ArgumentKind;
  const auto convert = [&](ArgumentKind from, auto value, ArgumentKind to) {
    return convertArgument(from, toWord(value), to, model, model.arena());
  };
  EXPECT_EQ(convert(Float, 3.0, Int), toWord(int64_t{3}));
  EXPECT_EQ(convert(Int, int64_t{1}, Bool), toWord(true));
  EXPECT_FALSE(convert(Float, 0.5, Int));
  EXPECT_FALSE(convert(Int, int64_t{2}, Bool));
  EXPECT_FALSE(convert(Int, INT64_MAX, Float));
  EXPECT_TRUE(convert(Strs, List<Text>(), Ints));
  EXPECT_FALSE(convert(Tensor, model.save(floats({1, 2})), Float));
  EXPECT_FALSE(convert(Tensor, model.save(floats({1, 2.5})), Ints));
}

class BuilderTest : public EngineTest {
protected:
  Node* buildScale(int64_t opset, Value* operand, double by, llvm::ArrayRef<int64_t> along) {
    NodeBuilder builder(model.addGraph({{{Name(), opset}}}), scale);
    builder.addOperand(operand);
    builder.setArgument(factor, ArgumentKind::Float, toWord(by));
    builder.setArgument(axes, ArgumentKind::Ints, toWord(List<int64_t>::copy(model.arena(), along)));
    return builder.build(1, failure);
  }
  std::string typeOf(const Value* value) { return toString(value->type, model.dims()); }

  NodeBuilder::Failure failure;
};

TEST_F(BuilderTest, ArgumentsTakeTheFormOfTheOpset) {
  const Node* old = buildScale(1, x, 0.1, {});
  ASSERT_TRUE(old);
  ASSERT_EQ(old->attributes().size(), 1U);
  EXPECT_EQ(old->attribute(factor)->as<double>(), double{0.1F});

  const Node* current = buildScale(2, graph.addInput("half", vectorOf(2, DType::F16)), 0.5, {1, 0});
  ASSERT_TRUE(current);
  EXPECT_EQ(typeOf(current->operand(1)), "f16[]");
  EXPECT_EQ(typeOf(current->operand(2)), "i32[2]");
  EXPECT_EQ(readArgumentAs<double>(*current, factor, ArgumentKind::Float, model.arena()), 0.5);
}

TEST_F(BuilderTest, WhatAnOpsetOrDTypeLacksIsUnavailable) {
  const auto refusal = [&](const Node* node) {
    return !node && failure.kind == NodeBuilder::Failure::Kind::Unavailable ? failure.message : "";
  };
  Value* integer = graph.addInput("i", vectorOf(2, DType::I64));
  EXPECT_EQ(refusal(buildScale(0, x, 2, {})), "Scale does not exist at this opset");
  EXPECT_EQ(refusal(buildScale(1, x, 2, {0})), "Scale has no argument 'axes' at this opset");
  EXPECT_EQ(refusal(buildScale(1, x, 1e300, {})), "'factor' of Scale is too large for an attribute");
  EXPECT_EQ(refusal(buildScale(1, integer, 2, {})), "the operand 'x' of Scale cannot be i64");
  EXPECT_EQ(refusal(buildScale(2, integer, 0.5, {})), "operand 2 of Scale does not fit i64");
  EXPECT_EQ(refusal(buildScale(2, op("h", hide, {x}), 2, {})),
            "the dtype that operand 2 of Scale must have is not known");
}

TEST_F(BuilderTest, AnOperandAtItsDefaultEqualsAnAbsentOne) {
  const Node& bare = *op("y", scale, {x})->producer();
  EXPECT_TRUE(sameOperation(bare, *buildScale(2, x, 1, {}), model.arena(), sameValue));
  EXPECT_FALSE(sameOperation(bare, *buildScale(2, x, 2, {}), model.arena(), sameValue));
}

TEST_F(BuilderTest, LooseTensorsThatAreTiedAgreeOnADType) {
  const Tensor whole = kernels::fromInts({}, {1});
  const Tensor fraction = kernels::fromFloats({}, {0.5});
  for (const auto& [expected, type] : {std::pair(DType::Unknown, "f32[]"), std::pair(DType::F64, "f64[]")}) {
    NodeBuilder builder(graph, add);
    builder.addOperand(whole);
    builder.addOperand(fraction);
    builder.expectDType(expected);
    const Node* node = builder.build(1, failure);
    ASSERT_TRUE(node) << failure.message;
    EXPECT_EQ(typeOf(node->result()), type);
  }
}

} // namespace
} // namespace rulec::toy
