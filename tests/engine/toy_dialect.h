// A dialect with just enough variety to exercise the engine, and rules written as lambdas.
#pragma once

#include "runtime/engine/driver/driver.h"
#include "runtime/engine/rewrite/match_context.h"

#include <gtest/gtest.h>

#include <functional>

namespace rulec::toy {

/// Ops give the type of their first operand, except that `Hide` gives none and `If` those of its `body`.
///
///     Id(x)  Relu(x)  Neg(x)  Hide(x)  Add(a, b)  Join(*xs)  a, b? = Split(x)  Print(x)  If(x, body)
///     Scale(x, factor = 1.0)              at opset 1, with `factor` an attribute, for f32
///     Scale(x, factor = 1.0, axes = [])   at opset 2, with both as operands, for any dtype
const Dialect& dialect();

struct Rule {
  RuleInfo info;
  std::function<bool(MatchContext&, Node&)> apply;
};

/// A rule that is tried at each node whose op is `root`.
Rule rule(std::string name, Name root, std::function<bool(MatchContext&, Node&)> apply);

class Rules final : public RuleSet {
public:
  /// Each rule's line is its place in the list.
  Rules(std::vector<Rule> list, std::vector<PassInfo> passList = {{"default", false, {}, {}, {}}});
  std::unique_ptr<Matcher> createMatcher() const override;

private:
  std::vector<Rule> list_;
};

inline const Name id("Id"), relu("Relu"), neg("Neg"), hide("Hide"), add("Add"), join("Join"), split("Split"),
    print("Print"), branch("If"), scale("Scale"), body("body"), factor("factor"), axes("axes");

Tensor floats(llvm::ArrayRef<float> elements);
Value* stage(MatchContext& context, Name op, llvm::ArrayRef<Value*> operands);
/// Replaces the first result of `root`.
bool replace(MatchContext& context, Node& root, Value* substitute);

Rule dropIdentity();
Rule mergeDuplicates(Name op);

class EngineTest : public testing::Test, public Observer {
protected:
  Type vectorOf(int64_t size, DType dtype = DType::F32);
  Value* input(llvm::StringRef name) { return graph.addInput(name, vectorOf(2)); }
  Value* constant(llvm::StringRef name, Tensor tensor);
  Value* op(llvm::StringRef name, Name op, llvm::ArrayRef<Value*> operands, Graph* in = nullptr);
  Value* ifNode(llvm::StringRef name, Value* operand, Graph& subgraph);

  /// Applies the rules and checks the graph's invariants. Gives the error, or else the graph as text.
  std::string run(const Rules& rules, RunOptions options = {});
  /// Offers one rewrite at the producer of `at`, for as long as it does not fire.
  std::string runOnce(Value* at, const std::function<bool(MatchContext&, Node&)>& apply);
  /// Like `a = Relu(x); w = const; return a`, without the inputs.
  std::string text();

  void applied(const RewriteEvent& event) override { fired.push_back(event.rule.name); }
  void rejected(const RuleInfo&, const Node&, llvm::StringRef reason) override {
    rejections.push_back(reason.str());
  }

  Model model{dialect(), Limits::defaults()};
  Graph& graph = model.addGraph(dialect().defaultOpsets());
  Value* x = input("x");
  std::vector<std::string> fired;
  std::vector<std::string> rejections;
};

} // namespace rulec::toy
