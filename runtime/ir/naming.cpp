#include "runtime/ir/naming.h"

#include "runtime/ir/values_by_name.h"
#include "runtime/support/error.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/Twine.h>

namespace rulec {
namespace {

/// What the file called the node that `node` stands for.
llvm::StringRef originName(const Node& node) {
  const Node& origin = node.origin ? *node.origin : node;
  if (!origin.name.empty())
    return origin.name;
  return node.origin && !origin.results().empty() ? origin.result()->name.ref() : "";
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
  return origin.empty() ? roleOf(value).str() : (origin + "_" + roleOf(value)).str();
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
    list(graph_);
    collectNames();
    if (contested_.empty()) {
      for (Value* value : unnamed_)
        rename(*value);
      return;
    }
    for (const Value* input : graph_.inputs())
      reserve(*input);
    for (const Use& output : graph_.outputs().operands())
      if (output.value())
        reserve(*output.value());
    nameScope(graph_);
  }

private:
  /// The unnamed values come in the order in which `nameScope` would meet them.
  void list(const Graph& graph) {
    const auto start = std::ssize(unnamed_);
    std::vector<Value*> unnamedStored;
    for (const Node& node : graph.nodes()) {
      node.forEachSubgraph([&](const Graph& subgraph) { list(subgraph); });
      std::vector<Value*>& unnamed = node.isOp() ? unnamed_ : unnamedStored;
      for (Value& result : node.results())
        if (!result.isOmitted)
          (result.name.empty() ? unnamed : named_).push_back(&result);
    }
    unnamed_.insert(unnamed_.begin() + start, unnamedStored.begin(), unnamedStored.end());
  }

  void collectNames() {
    taken_.reserve(named_.size() + unnamed_.size());
    for (size_t i = 0; i < named_.size(); ++i) {
      if (const size_t soon = i + ValuesByName::lookahead; soon < named_.size()) {
        taken_.prefetch(named_[soon]->name);
        __builtin_prefetch(&named_[std::min(soon + ValuesByName::lookahead, named_.size() - 1)]->name);
      }
      if (!taken_.insert(*named_[i]))
        contested_.try_emplace(named_[i]->name);
    }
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
        if (const auto name = contested_.find(result.name); name != contested_.end() && !result.isOmitted)
          name->second = false;
  }

  void define(Value& value) {
    if (value.name.empty())
      return rename(value);
    const auto name = contested_.find(value.name);
    if (name == contested_.end())
      return;
    const Value* owner = value.producer()->graph() == &graph_ ? interface_.lookup(value.name) : nullptr;
    if (name->second || (owner && owner != &value))
      rename(value);
    else
      name->second = true;
  }

  bool isFree(llvm::StringRef name) const {
    return !taken_.find(name) && !contested_.contains(name) && !isLeftToQuantizers(name);
  }

  void rename(Value& value) {
    const std::string stem = stemFor(value);
    std::string name = stem;
    while (!isFree(name))
      name = fmt::format("{}_{}", stem, ++lastSuffixes_[stem]);
    value.name = graph_.model().save(name);
    taken_.insert(value);
  }

  Graph& graph_;
  std::vector<Value*> named_;
  std::vector<Value*> unnamed_;
  ValuesByName taken_;
  /// The names that several values have, and whether each means one in the current scope.
  llvm::DenseMap<llvm::StringRef, bool> contested_;
  llvm::DenseMap<llvm::StringRef, const Value*> interface_;
  llvm::StringMap<size_t> lastSuffixes_;
};

} // namespace

void assignNames(Model& model) {
  for (Graph* graph : model.graphs())
    Namer(*graph).run();
}

} // namespace rulec
