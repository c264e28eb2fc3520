#include "tests/language/property/invariants.h"

#include "runtime/io/printing/printer.h"
#include "runtime/support/error.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

namespace rulec::property {
namespace {

class InvariantChecker {
public:
  std::vector<std::string> run(const Model& model) {
    checkGraph(model.mainGraph());
    for (const auto& [value, uses] : uses_)
      checkUses(*value, uses);
    return std::move(faults_);
  }

private:
  void expect(bool holds, const Node& node, llvm::StringRef fault) {
    if (!holds)
      faults_.push_back(fmt::format("{}: {}", graph_text::spellNode(node), fault));
  }

  void checkGraph(const Graph& graph) {
    for (const Node& node : graph.nodes()) {
      expect(node.isLive() && node.graph() == &graph, node, "it does not know that the graph lists it");
      expect(node.next()->previous() == &node && node.isBefore(*node.next()), node, "it is out of order");
      checkReads(node);
      node.forEachSubgraph([&](const Graph& subgraph) {
        expect(subgraph.owner() == &node && subgraph.parent() == &graph, node,
               "it does not own its subgraph");
        checkGraph(subgraph);
      });
      inScope_.insert(&node);
      for (const Value& result : node.results())
        uses_.try_emplace(&result);
    }
    checkReads(graph.outputs());
    for (const Node& node : graph.nodes())
      inScope_.erase(&node);
  }

  void checkReads(const Node& node) {
    for (const Use& use : node.operands()) {
      if (!use.value())
        continue;
      expect(inScope_.contains(use.value()->producer()), node, "it reads what is not defined before it");
      uses_[use.value()].push_back(&use);
    }
  }

  void checkUses(const Value& value, llvm::ArrayRef<const Use*> actual) {
    std::vector<const Use*> listed;
    for (const Use& use : value.uses())
      listed.push_back(&use);
    const bool isReturned =
        llvm::any_of(actual, [](const Use* use) { return use->user()->kind() == NodeKind::Outputs; });
    expect(std::ranges::is_permutation(listed, actual), *value.producer(), "its list of uses is wrong");
    expect(value.useCount() == actual.size(), *value.producer(), "its count of uses is wrong");
    expect(value.isOutput() == isReturned, *value.producer(), "it is wrong about being an output");
  }

  llvm::DenseSet<const Node*> inScope_;
  llvm::MapVector<const Value*, std::vector<const Use*>> uses_;
  std::vector<std::string> faults_;
};

} // namespace

std::vector<std::string> brokenInvariants(const Model& model) { return InvariantChecker().run(model); }

} // namespace rulec::property
