#include "runtime/engine/builtins/subgraphs.h"

#include "runtime/engine/builtins/copier.h"
#include "runtime/engine/builtins/succession.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::builtins {
namespace {

void inferInputs(MatchContext& cx, const Node& op, llvm::MutableArrayRef<Value> inputs) {
  if (!op.schema || op.schema->isDeclared || inputs.empty())
    return;
  Graph& untyped = cx.model().createSubgraph(cx.graph());
  for (size_t i = 0; i < inputs.size(); ++i)
    untyped.addInput({}, {});
  llvm::SmallVector<Type, 8> types(inputs.size());
  cx.model().dialect().inferSubgraphInputs(op, untyped, types);
  for (auto [input, type] : llvm::zip_equal(inputs, types))
    input.type = type;
}

} // namespace

Value* outputFor(MatchContext& cx, Value* value, const Node& start) {
  const Node& producer = *value->producer();
  if (value->isOmitted || (value->constant && value->constant->isLoose()))
    return nullptr;
  if (!producer.isLive() && (producer.id() >= start.id() || producer.kind() == NodeKind::Constant))
    return value;
  const Name identity = cx.model().dialect().identityOp();
  if (!identity)
    return value;
  NodeBuilder* builder = cx.startNode(identity);
  builder->addOperand(value);
  const Node* bridge = cx.stageNode(*builder, 1);
  return bridge ? bridge->result() : nullptr;
}

std::optional<Node*> startSubgraph(MatchContext& cx, NodeBuilder* builder, int64_t inputCount, bool hasStar) {
  if (!hasRoomForSubgraph(cx.graph()))
    return std::nullopt;
  const Node* op = cx.sketchNode(*builder);
  if (!op)
    return std::nullopt;
  const size_t count = std::max<size_t>(inputCount, hasStar ? op->operands().size() : 0);
  Node& start = cx.model().createOp(cx.graph(), Name(), nullptr, {}, {}, count);
  start.origin = op;
  inferInputs(cx, *op, start.results());
  cx.stagedSubgraphs().lastInlining.reset();
  return &start;
}

std::optional<Graph*> finishSubgraph(MatchContext& cx, Node* start, List<Value*> outputs) {
  llvm::SmallVector<Value*> returned;
  for (Value* output : outputs)
    if (!returned.emplace_back(outputFor(cx, output, *start)))
      return std::nullopt;

  StagedSubgraphs& staged = cx.stagedSubgraphs();
  const auto cleanup = staged.disconnectAtExit();
  Graph& subgraph = staged.create(cx.graph());
  Copier copier(cx);
  for (const Value& input : start->results()) {
    copier.substitute(&input, subgraph.addInput({}, input.type));
    subgraph.inputs().back()->properties = input.properties;
  }
  const auto isOmitted = [](const Use& use) { return use.value() && use.value()->isOmitted; };
  for (const Node* node : staged.connect(returned, start->id() + 1))
    if (llvm::any_of(node->operands(), isOmitted) || !copier.copyNode(*node, subgraph))
      return std::nullopt;
  for (Value*& output : returned)
    output = copier.copyOf(output);
  subgraph.setOutputs(returned);
  if (const std::optional<Inlining> inlining = std::exchange(staged.lastInlining, std::nullopt))
    if (const auto positions = selectedOutputs(*inlining, *start->origin, start->results(), outputs.array()))
      succeed(subgraph, *inlining, *positions, copier.takeCopies());
  return &subgraph;
}

} // namespace rulec::builtins
