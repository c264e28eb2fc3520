#include "runtime/job/validate/changes.h"

#include "runtime/job/validate/digest.h"

#include <llvm/ADT/Hashing.h>

#include <unordered_set>

namespace rulec::validate {
namespace {

/// A number for each node, which is the same for its counterpart in another model.
class Signatures {
public:
  explicit Signatures(const Model& model) {
    for (const Graph* graph : model.graphs())
      addGraph(*graph, llvm::hash_value(graph == &model.mainGraph() ? "" : graph->name), 0);
  }

  std::vector<Node*> missingFrom(const Signatures& other) const {
    const auto theirs = llvm::make_second_range(other.nodes_);
    const std::unordered_set<uint64_t> known(theirs.begin(), theirs.end());
    std::vector<Node*> missing;
    for (const auto& [node, signature] : nodes_)
      if (!known.contains(signature))
        missing.push_back(node);
    return missing;
  }

private:
  /// Branches may use the same names, so `place` tells them apart.
  void addGraph(const Graph& graph, uint64_t place, uint64_t owner) {
    for (Node& node : graph.nodes()) {
      if (node.literal())
        constants_[node.result()] = digestOf(*node.result()->constant);
      else if (node.isOp())
        addOp(node, place);
    }
    nodes_.emplace_back(&graph.outputs(), llvm::hash_combine(place, owner, signatureOf(graph.outputs())));
  }

  void addOp(Node& node, uint64_t place) {
    const uint64_t signature = llvm::hash_combine(place, signatureOf(node));
    nodes_.emplace_back(&node, signature);
    for (const Attribute& attribute : node.attributes())
      if (attribute.kind == ArgumentKind::Graph)
        addGraph(*attribute.as<Graph*>(),
                 llvm::hash_combine(place, node.results().empty() ? "" : node.result()->name.ref(),
                                    attribute.name.id()),
                 signature);
  }

  uint64_t signatureOf(const Node& node) const {
    // The schema stands for the version of the op.
    uint64_t signature = llvm::hash_combine(node.op().id(), node.schema, node.operands().size());
    for (const Use& use : node.operands())
      signature = llvm::hash_combine(signature, identityOf(use.value()));
    for (const Value& result : node.results())
      signature = llvm::hash_combine(signature, result.name.ref());
    // A sum, since their order does not matter.
    for (const Attribute& attribute : node.attributes())
      signature += llvm::hash_combine(attribute.name.id(), contentOf(attribute));
    return signature;
  }

  uint64_t identityOf(const Value* value) const {
    return value ? constants_.lookup_or(value, uint64_t{llvm::hash_value(value->name)}) : 0;
  }

  static uint64_t contentOf(const Attribute& attribute) {
    if (attribute.kind == ArgumentKind::Tensor)
      return digestOf(*attribute.as<const Tensor*>());
    return attribute.kind == ArgumentKind::Graph ? 0 : hashArgument(attribute.kind, attribute.value);
  }

  std::vector<std::pair<Node*, uint64_t>> nodes_;
  llvm::DenseMap<const Value*, uint64_t> constants_;
};

} // namespace

Changes findChanges(const Model& first, const Model& second) {
  const Signatures ofFirst(first);
  const Signatures ofSecond(second);
  return {ofFirst.missingFrom(ofSecond), ofSecond.missingFrom(ofFirst)};
}

} // namespace rulec::validate
