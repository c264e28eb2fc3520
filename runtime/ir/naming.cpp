#include "runtime/ir/naming.h"

#include "runtime/support/error.h"

#include <llvm/ADT/StringMap.h>

namespace rulec {
namespace {

/// What the file called the node that `node` stands for.
llvm::StringRef originName(const Node& node) {
  const Node& origin = node.origin ? *node.origin : node;
  if (!origin.name.empty())
    return origin.name;
  return node.origin && !origin.results().empty() ? origin.result()->name : "";
}

/// The op that computes a value, or the parameter that a constant is for.
llvm::StringRef roleOf(const Value& value) {
  const Node& producer = *value.producer();
  if (producer.isOp())
    return producer.op().str();
  if (producer.kind() == NodeKind::Input)
    return "input";
  if (value.useCount() == 0)
    return "constant";
  const Use& use = *value.uses().begin();
  const Parameter* parameter = use.user()->schema ? use.user()->schema->operandAt(use.position()) : nullptr;
  return parameter ? parameter->name.str() : "constant";
}

std::string stemFor(const Value& value) {
  if (!value.name.empty())
    return value.name.str();
  const llvm::StringRef origin = originName(*value.producer());
  return origin.empty() ? roleOf(value).str() : fmt::format("{}_{}", origin, roleOf(value));
}

/// ONNX Runtime's quantizer names what it adds for `x` by these endings, without looking whether they are
/// free.
bool isLeftToQuantizers(llvm::StringRef name) {
  return name.ends_with("_scale") || name.ends_with("_zero_point") || name.ends_with("_quantized");
}

/// Names one top-level graph and all that is nested in it.
class Namer {
public:
  explicit Namer(Graph& graph) : graph_(graph) {}

  void run() {
    if (collectNames())
      return;
    for (const Value* input : graph_.inputs())
      reserve(*input);
    for (const Use& output : graph_.outputs().operands())
      if (output.value())
        reserve(*output.value());
    nameScope(graph_);
  }

private:
  /// True if every value has a name that no other has.
  bool collectNames() {
    size_t valueCount = 0;
    walk(graph_, [&](const Node& node) { valueCount += node.results().size(); });
    holders_.reserve(valueCount);

    bool isComplete = true;
    walk(graph_, [&](const Node& node) {
      for (const Value& result : node.results())
        if (!result.isOmitted && (result.name.empty() || !holders_.try_emplace(result.name).second))
          isComplete = false;
    });
    return isComplete;
  }

  /// Keeps an interface's name from inner values, without making it visible before it is defined.
  void reserve(const Value& value) {
    if (!value.name.empty())
      interface_.try_emplace(value.name, &value);
  }

  void nameScope(const Graph& graph) {
    // Formats list inputs and stored constants apart from the ops, so they are visible throughout.
    for (const Node& node : graph.nodes())
      if (!node.isOp())
        define(*node.result());
    for (const Node& node : graph.nodes()) {
      if (!node.isOp())
        continue;
      node.forEachSubgraph([&](Graph& subgraph) { nameScope(subgraph); });
      for (Value& result : node.results())
        if (!result.isOmitted)
          define(result);
    }
    if (!graph.parent())
      return;
    for (const Node& node : graph.nodes())
      for (const Value& result : node.results())
        if (!result.isOmitted)
          holders_[result.name] = nullptr;
  }

  void define(Value& value) {
    const Value* owner = value.producer()->graph() == &graph_ ? interface_.lookup(value.name) : nullptr;
    if (value.name.empty() || holders_.lookup(value.name) || (owner && owner != &value))
      value.name = freshName(stemFor(value));
    holders_[value.name] = &value;
  }

  llvm::StringRef freshName(const std::string& stem) {
    size_t& suffix = lastSuffixes_[stem];
    std::string name = stem;
    while (holders_.contains(name) || isLeftToQuantizers(name))
      name = fmt::format("{}_{}", stem, ++suffix);
    return graph_.model().save(name);
  }

  Graph& graph_;
  /// Every name in use anywhere, with the value that it means in the current scope, if any.
  llvm::DenseMap<llvm::StringRef, const Value*> holders_;
  llvm::DenseMap<llvm::StringRef, const Value*> interface_;
  llvm::StringMap<size_t> lastSuffixes_;
};

} // namespace

void assignNames(Model& model) {
  for (Graph* graph : model.graphs())
    Namer(*graph).run();
}

} // namespace rulec
