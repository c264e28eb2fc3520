#pragma once

#include "runtime/ir/dialect.h"
#include "runtime/ir/graph.h"
#include "runtime/ir/op_body.h"
#include "runtime/support/huge_page_arena.h"
#include "runtime/support/limits.h"

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <deque>
#include <memory>
#include <unordered_map>

namespace rulec {

class Host;
template <typename Answer> class Memo;
struct NodeRecipe;

namespace bodies {
class Workshop;
}

/// What a format keeps of a file beyond the IR: mapped bytes, metadata, the records of nodes and values.
class FormatRecord {
public:
  virtual ~FormatRecord() = default;
};

/// Owns the graphs of one model file, and all that is in them.
class Model {
public:
  Model(const Dialect& dialect, const Limits& ofCall)
      : limits(ofCall), dialect_(dialect), dims_(std::make_shared<DimTable>()) {}
  /// A model in which the types of `other` mean the same.
  Model(const Dialect& dialect, const Model& other)
      : limits(other.limits), dialect_(dialect), dims_(other.dims_) {}
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  const Dialect& dialect() const { return dialect_; }
  DimTable& dims() const { return *dims_; }
  Arena& arena() { return arena_; }

  /// The main graph, then any others that no node holds, such as the bodies of functions.
  llvm::ArrayRef<Graph*> graphs() const { return topLevelGraphs_; }
  Graph& mainGraph() const { return *topLevelGraphs_.front(); }
  Graph& addGraph(Opsets opsets);
  /// A graph that is the body of the op `name`. The first of a name wins.
  Graph& addFunction(Name name, Opsets opsets);
  /// Null if the model does not define that op.
  Graph* function(Name name) const { return functions_.lookup(name.id()); }
  bool hasFunctions() const { return !functions_.empty(); }
  /// A graph to become an attribute of a node in `parent`.
  Graph& createSubgraph(Graph& parent);
  /// Whether it ever had one.
  bool hasSubgraphs() const { return allGraphs_.size() > topLevelGraphs_.size(); }

  /// A node that is not live yet. The arrays are copied, but not what an attribute points at.
  Node& createOp(Graph& graph, Name op, const OpSchema* schema, llvm::ArrayRef<Value*> operands,
                 llvm::ArrayRef<Attribute> attributes, size_t resultCount);
  /// Likewise for an op with one result that is no literal, and no subgraphs. Its operands are yet to be set,
  /// and its attributes are those of an earlier node.
  Node& createOpSharing(Graph& graph, Name op, const OpSchema& schema, size_t operandCount,
                        llvm::ArrayRef<Attribute> attributes);
  /// A loose tensor stays so until the node is live.
  Node& createConstant(Graph& graph, Tensor tensor);
  /// Like `createConstant`, in the memory of a constant node that never was live and that nothing reads.
  void reuseConstant(Node& node, Graph& graph, Tensor tensor);
  /// Frees the elements of a constant node that is not live and never will be again.
  void releaseConstant(Node& node);
  /// Lets a later node have the memory of an erased one, unless that is pinned or of an unusual kind. The
  /// later one gets an id of its own.
  void recycle(Node& node) {
    // Other lists and tables lead into subgraphs, to ops without a schema of the dialect's, and to literals.
    if (node.isPinned_ || node.graph_->parent())
      return;
    if (node.kind_ == NodeKind::Constant)
      spareTensors_.push_back(&tensorOf(node));
    else if (!node.schema || node.schema->isDeclared || node.hasSubgraphs_ ||
             !hasSpareList(node.operandCount_, node.resultCount_) || node.result()->constant)
      return;
    node.next_ = std::exchange(spareNodes_[node.operandCount_], &node);
  }
  /// What `origin` may point at instead of an op that is about to go, so that its memory can be recycled. It
  /// has the op's record and no results. Its name is the op's, or else that of the op's result.
  const Node& createStub(const Node& op);
  /// Stands for an operand that is left out where null cannot. Its producer is never live.
  Value* gap() const { return gap_; }
  /// One more than the largest `Node::id`.
  size_t nodeIdLimit() const { return nodeIdLimit_; }
  /// Of all its graphs together.
  Graph::Size size() const;
  /// Whether it ever had one; see `Dialect::guards`.
  bool hasGuardedOps() const { return hasGuardedOps_; }

  /// Copies that live as long as the model.
  llvm::StringRef save(llvm::StringRef text) { return text.copy(arena_); }
  const Tensor* save(Tensor tensor) { return &tensors_.emplace_back(std::move(tensor)); }
  /// Like `save`, for a small tensor that is asked for again and again. It may be a view of passing memory.
  const Tensor* intern(const Tensor& tensor);

  /// Makes known an op that the dialect lacks, also to the nodes that already use it. The first schema of
  /// a name wins, and must outlive the model. True if a node gained a schema.
  bool declare(const OpSchema& schema);
  /// They must outlive the model. True if there are any, and they are new to it.
  bool declare(const OpBodies& bodies);
  /// Gives the nodes that lack a schema that of the dialect's body for their op. `declare` still overrides
  /// it.
  void recognizeOpsWithBodies();
  llvm::ArrayRef<const OpBodies*> declaredBodies() const { return declaredBodies_; }
  /// Those that were declared, and then the dialect's. None is empty.
  llvm::SmallVector<const OpBodies*, 2> bodySets() const;
  /// In the order in which they are tried. None if the model defines the op as a function.
  llvm::SmallVector<const OpBody*, 2> bodiesOf(Name op) const;
  /// Gives all values properties that the dialect lacks. What they point at must outlive the model. Fails if
  /// a name has been declared in another way.
  llvm::Error declareProperties(llvm::ArrayRef<Parameter> properties);
  llvm::ArrayRef<Parameter> declaredProperties() const { return declaredProperties_; }
  /// Whether its values can have any, declared or the dialect's.
  bool hasProperties() const { return hasProperties_; }
  /// The version of `op` that `graph` would get; null if it has none.
  const OpSchema* schemaFor(const Graph& graph, Name op);
  /// Must follow a change of the version at which a graph imports a domain.
  void forgetSchemas() {
    schemaCache_.clear();
    recipes.reset();
  }

  /// The live ops in all graphs. Literals do not count, however the format stores them.
  size_t opCount() const;

  /// Those of the call that is working on it. A model that is made for the sake of another takes them over.
  Limits limits;
  /// That of the same call, which the result types of declared ops may ask; else null.
  Host* host = nullptr;
  std::unique_ptr<FormatRecord> record;
  /// Until a rewrite sets this, a writer may give back the very bytes that were read.
  bool isModified = false;
  /// Set while a run recycles the nodes that it erases.
  bool recyclesNodes = false;
  /// Made when a body is first asked for types or for a value.
  std::shared_ptr<bodies::Workshop> workshop;
  /// What inference and `NodeBuilder` remember. Each is made for its first answer.
  std::shared_ptr<Memo<Type>> inferredTypes;
  std::shared_ptr<Memo<NodeRecipe>> recipes;

private:
  friend class Graph;

  bool hasSpareList(size_t operandCount, size_t resultCount) const {
    return resultCount == 1 && operandCount < spareNodes_.size();
  }
  Node& allocateNode(Graph& graph, NodeKind kind, Name op, size_t operandCount, size_t resultCount);
  Node& createNode(Graph& graph, NodeKind kind, Name op, llvm::ArrayRef<Value*> operands,
                   llvm::ArrayRef<Attribute> attributes, size_t resultCount);
  Graph& createGraph(Graph* parent, Opsets& opsets);
  /// Each constant node has a tensor of its own, which the model may change.
  static Tensor& tensorOf(Node& constant) { return const_cast<Tensor&>(*constant.result()->constant); }

  const Dialect& dialect_;
  Arena arena_;
  /// Apart from the rest, so that a walk through a graph reads memory in order.
  HugePageArena nodes_;
  /// Lists of recycled nodes, by their number of operands.
  std::array<Node*, 6> spareNodes_{};
  /// What is left of the last one that stubs were cut from.
  llvm::MutableArrayRef<Node> roomForStubs_;
  /// Interning a dim changes nothing that can be observed.
  std::shared_ptr<DimTable> dims_;
  std::deque<Tensor> tensors_;
  /// Those of recycled constants.
  std::vector<Tensor*> spareTensors_;
  std::unordered_multimap<uint64_t, const Tensor*> internedTensors_;
  std::deque<Opsets> opsets_;
  std::deque<Graph> allGraphs_;
  std::vector<Graph*> topLevelGraphs_;
  llvm::DenseMap<uint32_t, Graph*> functions_;
  std::vector<Node*> opsWithoutSchema_;
  llvm::DenseMap<uint32_t, const OpSchema*> declaredOps_;
  llvm::DenseMap<std::pair<const Opsets*, uint32_t>, const OpSchema*> schemaCache_;
  std::vector<const OpBodies*> declaredBodies_;
  std::vector<Parameter> declaredProperties_;
  Value* gap_ = nullptr;
  uint32_t nodeIdLimit_ = 0;
  bool hasGuardedOps_ = false;
  bool hasProperties_ = !dialect_.valueProperties().empty();
};

} // namespace rulec
