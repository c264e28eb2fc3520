// The graph IR that all formats share. Everything here lives in its `Model`'s arena.
//
// Invariants: every value has a producer, since inputs and constants are nodes too; every reader is a
// `Use`, since a graph's outputs are the operands of one last node; and a graph lists its nodes in an order
// in which they can run. A node in a subgraph reads the values of enclosing graphs directly.
#pragma once

#include "runtime/ir/attribute.h"
#include "runtime/ir/schema.h"
#include "runtime/ir/type.h"
#include "runtime/support/prefetch.h"
#include "runtime/support/short_view.h"
#include "runtime/tensor/tensor.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/iterator_range.h>

#include <algorithm>
#include <cassert>
#include <utility>
#include <vector>

namespace rulec {

class Graph;
class Model;
class Node;
class Value;

/// Walks an intrusive list whose elements have `next()`.
template <typename T> class LinkIterator {
public:
  using iterator_category = std::forward_iterator_tag;
  using value_type = T;
  using difference_type = ptrdiff_t;
  using pointer = T*;
  using reference = T&;

  explicit LinkIterator(T* element = nullptr) : element_(element) {}
  T& operator*() const { return *element_; }
  T* operator->() const { return element_; }
  LinkIterator& operator++() {
    element_ = element_->next();
    // Nodes mostly lie in the order of the graph, but at distances too uneven for the processor to foresee.
    if constexpr (std::is_same_v<T, Node>)
      prefetch<256>(element_, 4096);
    return *this;
  }
  bool operator==(const LinkIterator&) const = default;

private:
  T* element_;
};

/// One operand slot of a node. It is on its value's list of uses while the node is in a graph.
class Use {
public:
  /// Null for an operand that is left out.
  Value* value() const { return value_; }
  Node* user() const { return user_; }
  size_t position() const;
  Use* next() const { return next_; }

  void set(Value* value);

private:
  friend class Graph;
  friend class Model;
  friend class Value;

  void link();
  void unlink();

  Value* value_ = nullptr;
  Node* user_ = nullptr;
  Use* next_ = nullptr;
  /// The first use of a value points at the last, so that new ones can be appended.
  Use* previous_ = nullptr;
};

/// What matching reads comes first, next to the operands of its node.
class Value {
public:
  Node* producer() const { return producer_; }
  size_t position() const;

  /// In the order in which they became uses.
  llvm::iterator_range<LinkIterator<Use>> uses() const {
    return {LinkIterator<Use>(firstUse_), LinkIterator<Use>()};
  }
  size_t useCount() const { return useCount_; }
  /// Whether its own graph, or one nested in it, returns it.
  bool isOutput() const { return outputCount_ > 0; }
  /// How many of its uses return it.
  size_t outputCount() const { return outputCount_; }
  /// Makes all that read it read another value, and checks nothing.
  void moveUsesTo(Value& other);

  Type type;
  /// Set for the result of a constant node, and of a format's own op for literals.
  const Tensor* constant = nullptr;

private:
  friend class Model;
  friend class Use;

  Node* producer_ = nullptr;
  Use* firstUse_ = nullptr;
  uint32_t useCount_ = 0;
  uint32_t outputCount_ : 31 = 0;

public:
  /// An optional result that the node is not asked to compute, kept so that later results keep their places.
  bool isOmitted : 1 = false;
  /// Empty until a writer needs one. Must live as long as the model.
  ShortView name;
  /// Those that are set, of the dialect's and the declared ones. See properties.h.
  List<const Attribute*> properties;
  /// What the format knows beyond the IR. A newly built replacement inherits it.
  const void* record = nullptr;
};

enum class NodeKind : uint8_t {
  Op,
  /// No operands, and one result that has `constant`.
  Constant,
  /// One result. If a caller may leave the input out, its one attribute is the default tensor.
  Input,
  /// The last node of each graph.
  Outputs,
};

/// The `op()` of the nodes that are not ops. No format can spell these.
Name pseudoOp(NodeKind kind);

/// Its operands and then its results follow it in memory. What only writers read comes first.
class Node {
public:
  NodeKind kind() const { return kind_; }
  bool isOp() const { return kind_ == NodeKind::Op; }
  Name op() const { return op_; }
  /// Dense within the model and never reused, for side tables.
  uint32_t id() const { return id_; }

  /// Trailing operands that are left out are not stored.
  llvm::MutableArrayRef<Use> operands() const {
    return {reinterpret_cast<Use*>(const_cast<Node*>(this + 1)), operandCount_};
  }
  /// Null if it is left out.
  Value* operand(size_t position) const {
    return position < operandCount_ ? operands()[position].value() : nullptr;
  }
  llvm::MutableArrayRef<Value> results() const { return {result(), resultCount_}; }
  Value* result(size_t position = 0) const { return reinterpret_cast<Value*>(operands().end()) + position; }

  llvm::ArrayRef<Attribute> attributes() const { return {attributes_, attributeCount_}; }
  const Attribute* attribute(Name attributeName) const {
    for (const Attribute& candidate : attributes())
      if (candidate.name == attributeName)
        return &candidate;
    return nullptr;
  }
  /// Null unless it is a constant, or a format's own op for one.
  const Tensor* literal() const { return resultCount_ == 1 ? result()->constant : nullptr; }
  /// Null unless it is an input that the caller may leave out.
  const Tensor* inputDefault() const {
    return kind_ == NodeKind::Input && attributeCount_ > 0 ? attributes_->as<const Tensor*>() : nullptr;
  }
  bool hasSubgraphs() const { return hasSubgraphs_; }
  void forEachSubgraph(llvm::function_ref<void(Graph&)> visit) const {
    if (hasSubgraphs_)
      visitSubgraphs(visit);
  }

  /// The graph it was made for. It is listed there only while `isLive`.
  Graph* graph() const { return graph_; }
  bool isLive() const { return isLive_; }
  /// Whoever may still look at a node or its results after it has been erased must call this first. The
  /// memory of any other may then serve a new node, also that of its former operands; see `Model::recycle`.
  void pin() const { isPinned_ = true; }
  Node* next() const { return next_; }
  Node* previous() const { return previous_; }
  /// Constant time. Both must be live in one graph.
  bool isBefore(const Node& other) const { return order_ < other.order_; }

  /// What the format knows beyond the IR; null for a node that a rule built.
  const void* record = nullptr;
  /// For a node that a rule built: the node from the file, or from the host program, that it stands for. That
  /// is pinned when this one joins its graph.
  const Node* origin = nullptr;
  /// Must live as long as the model.
  ShortView name;
  /// Null for an op that neither the dialect nor a rule file knows.
  const OpSchema* schema = nullptr;

private:
  friend class Graph;
  friend class Model;

  void visitSubgraphs(llvm::function_ref<void(Graph&)> visit) const;

  uint64_t order_ = 0;
  Node* previous_ = nullptr;
  Node* next_ = nullptr;
  Graph* graph_ = nullptr;
  const Attribute* attributes_ = nullptr;
  uint32_t attributeCount_ = 0;
  uint32_t id_ = 0;
  NodeKind kind_ = NodeKind::Op;
  bool isLive_ = false;
  bool hasSubgraphs_ = false;
  mutable bool isPinned_ = false;
  Name op_;
  uint32_t operandCount_ = 0;
  uint32_t resultCount_ = 0;
};

static_assert(sizeof(Node) == 96 && sizeof(Use) == 32 && sizeof(Value) == 80,
              "these are most of the memory that a large graph takes");

inline size_t Use::position() const { return this - user_->operands().data(); }
inline size_t Value::position() const { return this - producer_->results().data(); }

/// The version of each domain that a graph's ops come from. The default domain has the empty name.
struct Opsets {
  struct Import {
    Name domain;
    int64_t version;
  };
  std::vector<Import> imports;

  std::optional<int64_t> versionOf(Name domain) const {
    for (const Import& import : imports)
      if (import.domain == domain)
        return import.version;
    return std::nullopt;
  }
};

class Graph {
public:
  Model& model() const { return *model_; }
  /// The graph whose values this one may read; null at the top level.
  Graph* parent() const { return parent_; }
  /// The live node that has this graph as an attribute; null at the top level.
  Node* owner() const { return owner_; }
  /// Shared with the enclosing graphs.
  Opsets& opsets() const { return *opsets_; }

  /// Every live node but `outputs()`.
  llvm::iterator_range<LinkIterator<Node>> nodes() const {
    return {LinkIterator<Node>(first_), LinkIterator<Node>(outputs_)};
  }
  /// How many those are, and how many operands and results they have together.
  struct Size {
    size_t nodes = 0;
    size_t slots = 0;
  };
  Size size() const { return size_; }
  llvm::ArrayRef<Value*> inputs() const { return inputs_; }
  /// The node whose operands the graph returns. Their names are the names of the outputs.
  Node& outputs() const { return *outputs_; }

  Value* addInput(llvm::StringRef name, Type type, const Tensor* defaultValue = nullptr);
  /// Replaces the node that `outputs()` returns.
  void setOutputs(llvm::ArrayRef<Value*> values);

  /// Makes a new node live: it starts to read its operands and owns its subgraphs.
  void insertBefore(Node& position, Node& node);
  void append(Node& node) { insertBefore(*outputs_, node); }
  void moveBefore(Node& position, Node& node);
  /// Nothing may read the node's results. The nodes of the subgraphs that it still owns go with it.
  void erase(Node& node);

  llvm::StringRef name;
  /// What the format knows beyond the IR.
  const void* record = nullptr;
  /// False where a format can write a constant only as an op, as in the body of an ONNX function.
  bool storesConstants = true;

private:
  friend class Model;

  // The labels behind `Node::isBefore`; see node_order.cpp.
  static constexpr unsigned labelBits = 63;
  /// That of a graph's last node, which lies outside every range and so never changes.
  static constexpr uint64_t endLabel = uint64_t{1} << labelBits;
  /// Halving the gap would use it up after 63 appended nodes; steps of this size last for 2^31.
  static constexpr uint64_t maxLabelStep = uint64_t{1} << 32;

  /// Puts a node into the list, or takes it out, without regard to what it reads.
  void link(Node& position, Node& node);
  void unlink(Node& node);
  static void spreadOrders(Node& node);
  /// What is left of `insertBefore` and `erase` for a node that has subgraphs or is no op.
  static void takeOver(Node& node);
  void letGo(Node& node);
  /// Ends the life of a node, and of all that is nested in the subgraphs that it still owns.
  static void retire(Node& node);
  static void retireSubgraphs(Node& node);

  Model* model_ = nullptr;
  Graph* parent_ = nullptr;
  Node* owner_ = nullptr;
  Opsets* opsets_ = nullptr;
  Node* first_ = nullptr;
  Node* outputs_ = nullptr;
  std::vector<Value*> inputs_;
  Size size_;
};

#include "runtime/ir/graph_edits.inc"

/// The same value, or constants of equal dtype, shape and bytes.
inline bool sameValue(const Value* a, const Value* b) {
  return a == b || (a && b && a->constant && b->constant && *a->constant == *b->constant);
}

/// Visits the nodes of `graph` in order, each before those of its subgraphs.
void walk(const Graph& graph, llvm::function_ref<void(Node&)> visit);

/// Visits each use that `node` makes of values outside itself: its operands, then what its subgraphs capture.
/// Operands that are left out are skipped.
void forEachRead(const Node& node, llvm::function_ref<void(Use&)> visit);

/// Visits each use in `subgraph`, at any depth, of a value of an enclosing graph.
void forEachCapture(const Graph& subgraph, llvm::function_ref<void(Use&)> visit);

/// Whether the node, or any that is nested in it, must run even if nothing reads it.
bool hasSideEffects(const Node& node);

} // namespace rulec
