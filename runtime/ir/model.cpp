#include "runtime/ir/model.h"

#include "runtime/support/error.h"

#include <cassert>

namespace rulec {
namespace {

void setConstant(Value& value, const Tensor& tensor, DimTable& dims) {
  value.constant = &tensor;
  value.type = Type::of(tensor, dims);
}

} // namespace

Graph& Model::createGraph(Graph* parent, Opsets& opsets) {
  Graph& graph = allGraphs_.emplace_back();
  graph.model_ = this;
  graph.parent_ = parent;
  graph.opsets_ = &opsets;
  graph.setOutputs({});
  return graph;
}

Graph& Model::addGraph(Opsets opsets) {
  Graph& graph = createGraph(nullptr, opsets_.emplace_back(std::move(opsets)));
  topLevelGraphs_.push_back(&graph);
  if (!gap_) {
    gap_ = createNode(graph, NodeKind::Input, pseudoOp(NodeKind::Input), {}, {}, 1).result();
    gap_->isOmitted = true;
  }
  return graph;
}

Graph& Model::addFunction(Name name, Opsets opsets) {
  Graph& body = addGraph(std::move(opsets));
  body.name = name.str();
  functions_.try_emplace(name.id(), &body);
  return body;
}

Graph& Model::createSubgraph(Graph& parent) { return createGraph(&parent, parent.opsets()); }

inline Node& Model::allocateNode(Graph& graph, NodeKind kind, Name op, size_t operandCount,
                                 size_t resultCount) {
  static_assert(std::is_trivially_destructible_v<Node> && std::is_trivially_destructible_v<Value>,
                "the arena runs no destructors");
  const size_t size = sizeof(Node) + operandCount * sizeof(Use) + resultCount * sizeof(Value);
  Node* spare = hasSpareList(operandCount, resultCount) ? spareNodes_[operandCount] : nullptr;
  if (spare)
    spareNodes_[operandCount] = spare->next_;
  Node& node = *new (spare ? spare : nodes_.Allocate(size, alignof(Node))) Node;
  node.graph_ = &graph;
  node.kind_ = kind;
  node.op_ = op;
  node.id_ = nodeIdLimit_++;

  node.operandCount_ = operandCount;
  node.resultCount_ = resultCount;
  for (Use& use : node.operands())
    (new (&use) Use)->user_ = &node;
  for (Value& result : node.results())
    (new (&result) Value)->producer_ = &node;
  return node;
}

Node& Model::createNode(Graph& graph, NodeKind kind, Name op, llvm::ArrayRef<Value*> operands,
                        llvm::ArrayRef<Attribute> attributes, size_t resultCount) {
  Node& node = allocateNode(graph, kind, op, operands.size(), resultCount);
  for (auto [use, operand] : llvm::zip_equal(node.operands(), operands))
    use.value_ = operand;
  node.attributeCount_ = attributes.size();
  if (!attributes.empty())
    node.attributes_ = attributes.copy(arena_).data();
  node.hasSubgraphs_ = llvm::any_of(attributes, [](const Attribute& attribute) {
    return attribute.kind == ArgumentKind::Graph || attribute.kind == ArgumentKind::Graphs;
  });
  return node;
}

Node& Model::createOp(Graph& graph, Name op, const OpSchema* schema, llvm::ArrayRef<Value*> operands,
                      llvm::ArrayRef<Attribute> attributes, size_t resultCount) {
  while (!operands.empty() && !operands.back())
    operands = operands.drop_back();
  Node& node = createNode(graph, NodeKind::Op, op, operands, attributes, resultCount);
  node.schema = schema;
  hasGuardedOps_ = hasGuardedOps_ || dialect_.guards(op);
  if (!schema)
    opsWithoutSchema_.push_back(&node);
  else if (resultCount == 1 && !schema->isDeclared)
    if (const Tensor* literal = dialect_.literalOf(node))
      setConstant(*node.result(), *literal, dims());
  return node;
}

[[gnu::flatten]] Node& Model::createOpSharing(Graph& graph, Name op, const OpSchema& schema,
                                              size_t operandCount, llvm::ArrayRef<Attribute> attributes) {
  Node& node = allocateNode(graph, NodeKind::Op, op, operandCount, 1);
  node.schema = &schema;
  node.attributes_ = attributes.data();
  node.attributeCount_ = attributes.size();
  return node;
}

const Node& Model::createStub(const Node& op) {
  if (roomForStubs_.empty()) {
    // Each recycled node is large enough for two, and those with one operand are the most plentiful.
    static_assert(2 * sizeof(Node) <= sizeof(Node) + sizeof(Use) + sizeof(Value));
    Node*& spare = spareNodes_[1];
    roomForStubs_ = {spare ? std::exchange(spare, spare->next_) : nodes_.Allocate<Node>(2), 2};
  }
  Node& stub = *new (roomForStubs_.data()) Node;
  roomForStubs_ = roomForStubs_.drop_front();
  stub.graph_ = op.graph_;
  stub.op_ = op.op_;
  stub.id_ = op.id_;
  stub.record = op.record;
  stub.name = op.name.empty() ? op.result()->name : op.name;
  return stub;
}

Node& Model::createConstant(Graph& graph, Tensor tensor) {
  Node& node = createNode(graph, NodeKind::Constant, pseudoOp(NodeKind::Constant), {}, {}, 1);
  if (spareTensors_.empty())
    spareTensors_.push_back(&tensors_.emplace_back());
  setConstant(*node.result(), *spareTensors_.back() = std::move(tensor), dims());
  spareTensors_.pop_back();
  return node;
}

void Model::reuseConstant(Node& node, Graph& graph, Tensor tensor) {
  Tensor& slot = tensorOf(node) = std::move(tensor);
  node.graph_ = &graph;
  // It may have been given a name or properties in its last life.
  *node.result() = {};
  node.result()->producer_ = &node;
  setConstant(*node.result(), slot, dims());
}

void Model::releaseConstant(Node& node) {
  assert(node.kind() == NodeKind::Constant && !node.isLive());
  tensorOf(node) = Tensor();
}

const Tensor* Model::intern(const Tensor& tensor) {
  const uint64_t hash = tensor.hash();
  for (const auto& [_, known] : llvm::make_range(internedTensors_.equal_range(hash)))
    if (*known == tensor && known->isLoose() == tensor.isLoose())
      return known;
  Tensor copy = Tensor::view(tensor.dtype(), tensor.shape(), save(tensor.bytes()));
  copy.setLoose(tensor.isLoose());
  return internedTensors_.emplace(hash, save(std::move(copy)))->second;
}

bool Model::declare(const OpSchema& schema) {
  // What the dialect says of such an op need not hold for a function that has its name.
  const bool isShadowed =
      function(schema.name) && dialect_.bodies() && dialect_.bodies()->declarationOf(schema.name);
  if (isShadowed || !dialect_.versionsOf(schema.name).empty() ||
      !declaredOps_.try_emplace(schema.name.id(), &schema).second)
    return false;
  schemaCache_.clear();
  if (schema.bodies)
    declare(*schema.bodies);
  return std::erase_if(opsWithoutSchema_, [&](Node* node) {
           if (node->op() != schema.name)
             return false;
           node->schema = &schema;
           return true;
         }) > 0;
}

bool Model::declare(const OpBodies& bodies) {
  if (bodies.all().empty() || llvm::is_contained(declaredBodies_, &bodies))
    return false;
  declaredBodies_.push_back(&bodies);
  return true;
}

void Model::recognizeOpsWithBodies() {
  for (Node* node : opsWithoutSchema_)
    if (const OpBodies* shipped = node->schema || function(node->op()) ? nullptr : dialect_.bodies())
      node->schema = shipped->declarationOf(node->op());
}

llvm::SmallVector<const OpBodies*, 2> Model::bodySets() const {
  llvm::SmallVector<const OpBodies*, 2> sets(llvm::ArrayRef<const OpBodies*>{declaredBodies_});
  if (const OpBodies* shipped = dialect_.bodies())
    sets.push_back(shipped);
  return sets;
}

llvm::SmallVector<const OpBody*, 2> Model::bodiesOf(Name op) const {
  llvm::SmallVector<const OpBody*, 2> found;
  if (function(op))
    return found;
  for (const OpBodies* set : bodySets())
    llvm::append_range(found, set->of(op));
  return found;
}

llvm::Error Model::declareProperties(llvm::ArrayRef<Parameter> properties) {
  for (const Parameter& property : properties) {
    const Parameter* known = findProperty(*this, property.name);
    if (known && !sameDeclaration(*known, property))
      return failure("two rule sets declare the property '{}' with different types or defaults",
                     property.name);
    if (!known) {
      declaredProperties_.push_back(property);
      hasProperties_ = true;
      workshop.reset();
    }
  }
  return llvm::Error::success();
}

const OpSchema* Model::schemaFor(const Graph& graph, Name op) {
  const std::pair<const Opsets*, uint32_t> key(&graph.opsets(), op.id());
  if (const OpSchema* cached = schemaCache_.lookup(key))
    return cached;
  const OpSchema* schema = dialect_.schemaAt(op, graph.opsets());
  if (!schema)
    schema = declaredOps_.lookup(op.id());
  // A miss is not remembered, since the graph may yet import the op's domain.
  if (schema)
    schemaCache_[key] = schema;
  return schema;
}

Graph::Size Model::size() const {
  Graph::Size total;
  for (const Graph& graph : allGraphs_) {
    total.nodes += graph.size().nodes;
    total.slots += graph.size().slots;
  }
  return total;
}

size_t Model::opCount() const {
  size_t count = 0;
  for (const Graph* graph : topLevelGraphs_)
    walk(*graph, [&](const Node& node) { count += node.isOp() && !node.literal(); });
  return count;
}

} // namespace rulec
