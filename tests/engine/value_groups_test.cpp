#include "runtime/engine/analyses/value_groups.h"
#include "tests/engine/toy_dialect.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <random>
#include <set>

namespace rulec::toy {
namespace {

using ValueGroupsTest = EngineTest;

TEST_F(ValueGroupsTest, AgreeWithOrderedSets) {
  std::vector<Value*> values;
  for (int i = 0; i < 300; ++i) {
    Node& node = model.createOp(graph, split, model.schemaFor(graph, split), x, {}, 2);
    graph.append(node);
    llvm::append_range(values, llvm::make_pointer_range(node.results()));
  }

  ValueGroups groups;
  std::map<uint64_t,
           std::set<Value*, decltype([](Value* a, Value* b) { return ValueGroups::isEarlier(a, b); })>>
      expected;
  std::mt19937 random(1);
  for (int step = 0; step < 50'000; ++step) {
    Value* value = values[random() % values.size()];
    // A few large groups, and many that come and go.
    const uint64_t key = random() % (step % 2 == 0 ? 3 : 1000);
    if (random() % 3 == 0) {
      groups.erase(*value);
      for (auto& [_, members] : expected)
        members.erase(value);
      ASSERT_TRUE(groups.groupOf(*value).empty());
    } else {
      const auto next = std::next(expected[key].insert(value).first);
      ASSERT_EQ(groups.insert(*value, key), next == expected[key].end() ? nullptr : *next);
    }
    const ValueGroups::Group group = groups.find(graph, key);
    ASSERT_EQ(group.size, expected[key].size());
    ASSERT_TRUE(llvm::equal(group, expected[key]));
  }
}

TEST_F(ValueGroupsTest, KeepGraphsApart) {
  Graph& inner = model.createSubgraph(graph);
  Value* nested = op("nested", relu, {x}, &inner);
  ValueGroups groups;
  EXPECT_EQ(groups.insert(*nested, 7), nullptr);
  EXPECT_EQ(groups.insert(*x, 7), nullptr);
  EXPECT_TRUE(llvm::equal(groups.find(graph, 7), std::array{x}));
  EXPECT_TRUE(llvm::equal(groups.groupOf(*nested), std::array{nested}));
}

} // namespace
} // namespace rulec::toy
