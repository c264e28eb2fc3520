// The engine's shortcuts change only its time: local rewrites, remembered types and nodes, news that is not
// collected, and the reuse of memory.
#include "asking_rules.h"
#include "builtin.h"
#include "property_rules.h"
#include "runtime/engine/driver/run_log.h"
#include "runtime/engine/rewrite/match_context.h"
#include "tests/language/property/invariants.h"
#include "tests/language/property/random_graph.h"
#include "tests/language/property/text.h"

#include <gmock/gmock.h>
#include <llvm/ADT/DenseSet.h>

#include <deque>

namespace rulec::property {
namespace {

/// The same rules, which take no shortcut.
class TheLongWay final : public RuleSet {
public:
  explicit TheLongWay(const RuleSet& original) : RuleSet(original), original_(original) {}

  std::unique_ptr<Matcher> createMatcher() const override {
    return std::make_unique<Forgetful>(original_.createMatcher());
  }

private:
  class Forgetful final : public Matcher {
  public:
    explicit Forgetful(std::unique_ptr<Matcher> inner) : inner_(std::move(inner)) {}

    void findCandidates(MatchContext& cx, unsigned pass, Node& root, Candidates& candidates) override {
      cx.model().inferredTypes.reset();
      inner_->findCandidates(cx, pass, root, candidates);
    }
    bool apply(MatchContext& cx, unsigned rule, Node& root) override {
      cx.model().inferredTypes.reset();
      cx.model().recipes.reset();
      // No rewrite is local once a subgraph is staged.
      cx.stagedSubgraphs().create(cx.graph());
      return inner_->apply(cx, rule, root);
    }

  private:
    std::unique_ptr<Matcher> inner_;
  };

  const RuleSet& original_;
};

struct Outcome {
  std::string text;
  std::map<std::string, size_t> rewrites;
  /// The nodes that have the memory of one of the original's.
  size_t reborn = 0;
};

Outcome run(llvm::ArrayRef<const RuleSet*> ruleSets, const std::string& graph, bool holdsNodes) {
  const std::unique_ptr<Model> model = read(graph);
  const size_t firstNewId = model->nodeIdLimit();
  llvm::DenseSet<const Node*> originals;
  walk(model->mainGraph(), [&](const Node& node) { originals.insert(&node); });

  RunLog log;
  RunOptions options;
  options.observer = &log;
  options.holdsNodes = holdsNodes;
  EXPECT_EQ(llvm::toString(applyRules(*model, ruleSets, options)), "");
  EXPECT_THAT(brokenInvariants(*model), testing::IsEmpty());

  Outcome outcome{textOf(*model), log.rewritesByName()};
  walk(model->mainGraph(),
       [&](const Node& node) { outcome.reborn += node.id() >= firstNewId && originals.contains(&node); });
  return outcome;
}

void expectSameEitherWay(llvm::ArrayRef<const RuleSet*> ruleSets, Ops ops) {
  std::deque<TheLongWay> slowed;
  std::vector<const RuleSet*> slowSets;
  for (const RuleSet* set : ruleSets)
    slowSets.push_back(&slowed.emplace_back(*set));

  size_t reborn = 0;
  for (uint32_t seed = 0; seed < 300 && !testing::Test::HasFailure(); ++seed) {
    const std::string graph = randomGraph(seed, ops);
    SCOPED_TRACE("seed " + std::to_string(seed) + ":\n" + graph);
    const Outcome slow = run(slowSets, graph, /*holdsNodes=*/true);
    const Outcome quick = run(ruleSets, graph, /*holdsNodes=*/false);
    EXPECT_EQ(quick.text, slow.text);
    EXPECT_EQ(quick.rewrites, slow.rewrites);
    EXPECT_EQ(slow.reborn, 0U);
    reborn += quick.reborn;
  }
  EXPECT_GT(reborn, 0U);
}

TEST(Shortcuts, ChangeNothingForRulesThatAskNoAnalysis) {
  expectSameEitherWay({rules::property_rules("onnx")}, Ops::Few);
}

TEST(Shortcuts, ChangeNothingForRulesThatAsk) {
  expectSameEitherWay({rules::property_rules("onnx"), rules::asking_rules("onnx")}, Ops::Many);
}

TEST(Shortcuts, ChangeNothingForShippedRules) { expectSameEitherWay({rules::builtin("onnx")}, Ops::Many); }

} // namespace
} // namespace rulec::property
