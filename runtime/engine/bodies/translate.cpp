#include "runtime/engine/bodies/translate.h"

#include "runtime/engine/bodies/expander.h"
#include "runtime/ir/call_convention.h"
#include "runtime/ir/describe.h"
#include "runtime/support/error.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSet.h>

namespace rulec::bodies {
namespace {

using Values = llvm::SmallVector<Value*>;

llvm::Error lacksBody(const Node& node) {
  const bool hasTypes = !node.graph()->model().bodiesOf(node.op()).empty();
  return failure("{} has no body{}", describe(node),
                 hasTypes ? ", only types, since it keeps state or draws random numbers"
                          : "; an 'op' item in a rule file can give it one");
}

llvm::Error declined(const Node& node, const Expander& expander) {
  if (node.graph() == &expander.cx.graph() && !whyDeclined(node))
    return failure("the body of {} cannot be said at the model's opset; --opset converts a model",
                   describe(node));
  return failure("the body of {} {}", describe(node), expander.whyDeclined(node));
}

/// Null if there is no Identity for it.
Value* stageIdentity(MatchContext& cx, Value* value) {
  NodeBuilder* builder = cx.startNode(cx.model().dialect().identityOp());
  builder->addOperand(value);
  const Node* node = cx.stageNode(*builder, 1);
  return node ? node->result() : nullptr;
}

/// A staged value for each result. Each is new, so that it can take the result's name and properties.
llvm::Expected<Values> stageBody(Expander& expander, const Node& node, llvm::ArrayRef<Value*> operands) {
  if (!hasBody(node.graph()->model(), node.op()))
    return lacksBody(node);
  MatchContext& cx = expander.cx;
  expander.fault.clear();
  const std::optional<List<Value*>> expanded =
      node.graph() == &cx.graph() ? expandAtOwnOpset(cx, node) : expand(cx, node, operands);
  if (!expanded)
    return declined(node, expander);

  Values values;
  llvm::SmallPtrSet<const Value*, 8> taken(llvm::from_range, operands);
  for (const auto [value, result] : llvm::zip_equal(expanded->array(), node.results())) {
    const DType dtype = value->type.dtype;
    if (dtype != result.type.dtype && dtype != DType::Unknown && result.type.dtype != DType::Unknown)
      return failure("the body of {} gives {}, where the model has {}", describe(node), spelling(dtype),
                     spelling(result.type.dtype));
    const bool isNew = !value->producer()->isLive() && taken.insert(value).second;
    if (!values.emplace_back(isNew ? value : stageIdentity(cx, value)))
      return declined(node, expander);
  }
  return values;
}

/// Moves the staged nodes that `values` need into the graph.
void insertStaged(MatchContext& cx, llvm::ArrayRef<Value*> values, Node& position) {
  const auto cleanup = cx.stagedSubgraphs().disconnectAtExit();
  for (Node* node : cx.stagedSubgraphs().connect(values))
    cx.graph().insertBefore(position, *node);
}

/// The nodes that no body and no output needs, as one that only spells out a parameter or makes a tuple.
llvm::DenseSet<const Node*> findNotation(const Graph& graph, llvm::ArrayRef<Value*> outputs) {
  llvm::DenseSet<const Node*> notation;
  if (!conventionOf(graph.model()))
    return notation;
  for (const Node& node : graph.nodes())
    notation.insert(&node);
  Arena arena;
  for (Values pending(outputs); !pending.empty();)
    if (const Value* value = pending.pop_back_val(); value && notation.erase(value->producer()))
      llvm::append_range(pending, bodyArgumentsOf(*value->producer(), arena).operands);
  return notation;
}

class Translator {
public:
  explicit Translator(const Graph& entry)
      : entry_(entry), source_(entry.model()), model_(createOnnxModel(source_)), graph_(model_->mainGraph()),
        running_{&entry} {}

  llvm::Expected<std::unique_ptr<Model>> run() {
    MatchContext& cx = expander_.cx;
    const auto runGraph = [&](int64_t index, List<Value*> operands) { return stageCall(index, operands); };
    cx.runGraph = runGraph;

    const std::optional<Values> returned = tensorsReadBy(entry_.outputs());
    if (!returned)
      return failure("the model returns too many tensors; {}", howToRaise(&Limits::list));
    const llvm::DenseSet<const Node*> notation = findNotation(entry_, *returned);

    Frame frame;
    for (const Value* input : entry_.inputs())
      if (source_.dialect().isFedByCaller(*input))
        adopt(*(frame[input] = graph_.addInput({}, {})), *input, input->type);
    for (const Node& node : entry_.nodes()) {
      if (notation.contains(&node))
        continue;
      cx.beginAttempt(graph_);
      llvm::Expected<Values> results = stageNode(node, frame);
      if (!results)
        return results.takeError();
      insertStaged(cx, *results, graph_.outputs());
    }
    cx.endAttempt();
    llvm::Expected<Values> outputs = counterpartsOf(*returned, frame);
    if (!outputs)
      return outputs.takeError();
    graph_.setOutputs(*outputs);
    giveNames(frame, *returned);
    model_->isModified = true;
    return std::move(model_);
  }

private:
  /// What stands for each value of one run of a graph.
  using Frame = llvm::DenseMap<const Value*, Value*>;

  /// A symbol of a graph that is called may be another size in each call, so only its rank is passed on.
  void adopt(Value& value, const Value& original, Type stated) const {
    if (running_.size() > 1 && stated.hasRank)
      stated = Type::ranked(stated.dtype, llvm::SmallVector<Dim>(stated.shape.size()), model_->dims());
    value.type = combine(value.type, stated, model_->dims());
    value.type.presumedAxes = 0;
    value.properties = original.properties;
  }

  /// Weights lie in the main graph, however often their own is called.
  llvm::Expected<Value*> storedValue(const Value& original) {
    if (Value* known = stored_.lookup(&original))
      return known;
    const std::optional<Tensor> tensor =
        original.constant ? *original.constant : source_.dialect().storedTensorOf(original);
    if (!tensor)
      return failure("'{}' is state, or a tensor that is stored in a way that rulec cannot read",
                     original.name);
    Node& constant = model_->createConstant(graph_, *tensor);
    graph_.append(constant);
    constant.result()->properties = original.properties;
    return stored_[&original] = constant.result();
  }

  llvm::Expected<Values> counterpartsOf(llvm::ArrayRef<Value*> originals, const Frame& frame) {
    Values values;
    for (const Value* original : originals) {
      Value*& value = values.emplace_back(frame.lookup(original));
      if (original && !value)
        if (llvm::Error error = storedValue(*original).moveInto(value))
          return error;
    }
    return values;
  }

  llvm::Expected<Values> operandsOf(const Node& node, const Frame& frame) {
    return counterpartsOf(bodyArgumentsOf(node, expander_.cx.scratch()).operands, frame);
  }

  llvm::Expected<Values> stageNode(const Node& node, Frame& frame) {
    if (!node.isOp())
      return Values();
    // An op that keeps state should be named, rather than the state that it reads.
    if (!hasBody(source_, node.op()))
      return lacksBody(node);
    llvm::Expected<Values> operands = operandsOf(node, frame);
    if (!operands)
      return operands;
    llvm::Expected<Values> results = stageBody(expander_, node, *operands);
    if (!results) {
      const std::string cause = llvm::toString(results.takeError());
      return failure("{}", causeInCall_.empty() ? cause : causeInCall_);
    }
    causeInCall_.clear();
    for (const auto [value, result] : llvm::zip_equal(*results, node.results()))
      adopt(*(frame[&result] = value), result, result.type);
    return results;
  }

  /// `run_graph`
  std::optional<List<Value*>> stageCall(int64_t index, List<Value*> operands) {
    if (index < 0 || index >= std::ssize(source_.graphs()))
      return std::nullopt;
    const Graph& callee = *source_.graphs()[index];
    if (llvm::is_contained(running_, &callee) || running_.size() > source_.limits.subgraphs) {
      causeInCall_ = fmt::format("graph {} calls itself, or lies too deep in calls", index);
      return std::nullopt;
    }
    running_.push_back(&callee);
    llvm::Expected<Values> outputs = stageGraph(callee, operands.array());
    running_.pop_back();
    if (outputs)
      return List<Value*>::copy(expander_.cx.scratch(), *outputs);
    causeInCall_ = llvm::toString(outputs.takeError());
    return std::nullopt;
  }

  llvm::Expected<Values> stageGraph(const Graph& callee, llvm::ArrayRef<Value*> operands) {
    const auto inputs = llvm::filter_to_vector(
        callee.inputs(), [&](const Value* input) { return source_.dialect().isFedByCaller(*input); });
    if (inputs.size() != operands.size())
      return failure("a graph of {} is called with {}", counted(inputs.size(), "input"),
                     counted(operands.size(), "operand"));
    Frame frame;
    for (const auto [input, operand] : llvm::zip_equal(inputs, operands)) {
      Value* copy = stageIdentity(expander_.cx, operand);
      if (!copy)
        return failure("the input '{}' of a graph gets no value", input->name);
      adopt(*(frame[input] = copy), *input, input->type);
    }
    for (const Node& node : callee.nodes())
      if (llvm::Error error = stageNode(node, frame).takeError())
        return error;
    return operandsOf(callee.outputs(), frame);
  }

  /// Other formats let names repeat. The interface has the first claim.
  void giveNames(const Frame& frame, llvm::ArrayRef<Value*> outputs) {
    llvm::StringSet<> taken;
    const auto name = [&](const Value* original) {
      Value* value = frame.lookup_or(original, stored_.lookup(original));
      if (value && value->name.empty() && taken.insert(original->name).second)
        value->name = original->name;
    };
    llvm::for_each(entry_.inputs(), name);
    llvm::for_each(outputs, name);
    for (const Node& node : entry_.nodes())
      for (const Value& result : node.results())
        name(&result);
  }

  const Graph& entry_;
  const Model& source_;
  std::unique_ptr<Model> model_;
  Graph& graph_;
  Expander expander_;
  Frame stored_;
  /// The entry, and then the graphs that are being called.
  std::vector<const Graph*> running_;
  /// A body can only decline, so the reason for a failure inside `run_graph` waits here.
  std::string causeInCall_;
};

} // namespace

llvm::Expected<std::unique_ptr<Model>> translate(const Graph& graph) {
  if (!graph.model().bodySets().empty())
    return Translator(graph).run();
  const auto op = llvm::find_if(graph.nodes(), std::mem_fn(&Node::isOp));
  return op == graph.nodes().end()
             ? failure("no op of the dialect {} has a body", graph.model().dialect().name())
             : lacksBody(*op);
}

llvm::Error expandInPlace(Node& node) {
  Graph& graph = *node.graph();
  Expander expander;
  expander.cx.beginAttempt(graph);
  const Values operands = llvm::map_to_vector(node.operands(), std::mem_fn(&Use::value));
  llvm::Expected<Values> values = stageBody(expander, node, operands);
  if (!values)
    return values.takeError();
  insertStaged(expander.cx, *values, node);
  for (auto [value, result] : llvm::zip_equal(*values, node.results())) {
    value->name = result.name;
    value->record = result.record;
    result.moveUsesTo(*value);
  }
  graph.erase(node);
  graph.model().isModified = true;
  return llvm::Error::success();
}

} // namespace rulec::bodies
