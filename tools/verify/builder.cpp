#include "tools/verify/builder.h"

#include "runtime/engine/bodies/evaluate.h"
#include "runtime/engine/bodies/expander.h"
#include "runtime/ir/call_convention.h"
#include "runtime/ir/inference.h"
#include "runtime/ir/op_body.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::verify {
namespace {

bool isTooLarge(const Value& value) {
  Shape shape;
  for (const Dim dim : value.type.shape)
    shape.push_back(dim.isNumber() ? dim.value() : 1);
  return !countElements(shape);
}

Type statedTypeOf(const Datum& result, DimTable& dims) {
  return result.statedShape
             ? Type::ranked(result.statedDType, llvm::map_to_vector(*result.statedShape, Dim::number), dims)
             : Type::unranked(result.statedDType);
}

/// Whether its body takes the node, and gives the types that it has.
bool expands(const Node& node) {
  llvm::SmallVector<Type, 1> types(node.results().size());
  if (!inferByBody(node, types)) {
    const CallConvention* convention = conventionOf(node.graph()->model());
    return convention && convention->mayBeNotation(node);
  }
  for (const auto [result, type] : llvm::zip_equal(node.results(), types))
    if (provablyDiffer(result.type, type, node.graph()->model().dims()))
      return false;
  // The types may have come from an item that gives nothing else.
  Model& model = node.graph()->model();
  if (llvm::none_of(model.bodiesOf(node.op()), std::mem_fn(&OpBody::givesOnlyTypes)))
    return true;
  MatchContext& cx = bodies::Workshop::open(model);
  return bodies::expand(cx, node, bodies::imitateOperands(cx, node)).has_value();
}

} // namespace

Builder::Builder(const Instance& instance, const Subject& subject, View view)
    : instance_(instance), subject_(subject), view_(view), model_(subject.createModel()) {
  model_->addGraph(instance.opsets);
}

Type Builder::declaredType(const Datum& datum) const {
  if (datum.hidesRank)
    return Type::unranked(datum.dtype);
  llvm::SmallVector<Dim, 8> dims;
  uint8_t presumed = 0;
  for (const auto [axis, extent] : llvm::enumerate(datum.shape)) {
    const char letter = axis < datum.axes.size() ? datum.axes[axis] : Datum::fixedAxis;
    if (llvm::isAlpha(letter))
      dims.push_back(model_->dims().symbol(fmt::format("{}{}", letter, extent)));
    else if (letter == Datum::unknownAxis)
      dims.emplace_back();
    else
      dims.push_back(Dim::number(llvm::isDigit(letter) ? letter - '0' : extent));
    if (llvm::isDigit(letter) || letter == Datum::presumedAxis)
      presumed |= Type::bitOfAxis(axis);
  }
  Type type = Type::ranked(datum.dtype, dims, model_->dims());
  type.presumedAxes = presumed;
  return type;
}

llvm::StringRef Builder::claimName(ValueId id, std::string fallback) {
  const llvm::StringRef own = instance_.values[id].name;
  std::string name = own.empty() ? std::move(fallback) : own.str();
  if (name.empty())
    return {};
  while (nameHolders_.try_emplace(name, id).first->second != id)
    name += '_';
  return model_->save(name);
}

Value* Builder::valueOf(ValueId id, Graph& graph) {
  const Datum& datum = instance_.values[id];
  if (values_[id] || !datum.isLeaf() || !datum.data)
    return values_[id];
  if (datum.role == Datum::Role::Constant || (view_ == View::Actual && !graph.parent())) {
    Node& constant = model_->createConstant(graph, *datum.data);
    graph.append(constant);
    values_[id] = constant.result();
    values_[id]->name = claimName(id);
  } else {
    const Tensor* fallback =
        datum.role == Datum::Role::InputWithDefault ? model_->save(*datum.data) : nullptr;
    values_[id] = graph.addInput(claimName(id, fmt::format("x{}", id)), declaredType(datum), fallback);
  }
  values_[id]->properties = datum.properties;
  return values_[id];
}

Graph* Builder::add(const Block& block, Graph& parent) {
  Graph& graph = model_->createSubgraph(parent);
  for (const ValueId leaf : block.leaves)
    valueOf(leaf, graph);
  for (const Step& step : block.steps)
    if (!add(step, graph))
      return nullptr;
  llvm::SmallVector<Value*, 4> outputs;
  for (const ValueId output : block.outputs)
    if (!outputs.emplace_back(valueOf(output, model_->mainGraph())))
      return nullptr;
  graph.setOutputs(outputs);
  return &graph;
}

Node* Builder::add(const Step& step, Graph& graph) {
  const OpSchema* schema = subject_.schemaOf(step.op, instance_.opsets);
  if (!schema)
    return nullptr;
  if (schema->isDeclared && schema->domain && !graph.opsets().versionOf(schema->domain))
    graph.opsets().imports.push_back({schema->domain, 1});

  // A step that fails may be sketched again, with other data in the leaves that it was the first to read.
  values_.resize(instance_.values.size());
  llvm::scope_exit undo([&, before = llvm::SmallVector<Value*, 32>(llvm::ArrayRef(values_))] {
    llvm::copy(before, values_.begin());
  });
  llvm::SmallVector<Value*, 8> operands;
  for (const auto [position, id] : llvm::enumerate(step.operands)) {
    operands.push_back(id == noValue ? nullptr : valueOf(id, model_->mainGraph()));
    const Parameter* parameter = schema->operandAt(position);
    if (!operands.back() && (id != noValue || (parameter && parameter->presence == Presence::Variadic)))
      return nullptr;
  }
  llvm::SmallVector<Attribute, 8> attributes(step.attributes.begin(), step.attributes.end());
  for (const auto& [name, id] : step.weights)
    attributes.push_back({name, ArgumentKind::Tensor, toWord(model_->save(*instance_.values[id].data))});
  for (const Block& block : step.blocks) {
    Graph* subgraph = add(block, graph);
    if (!subgraph)
      return nullptr;
    attributes.push_back({block.attribute, ArgumentKind::Graph, toWord(subgraph)});
  }

  Node& node = model_->createOp(graph, step.op, schema, operands, attributes, step.results.size());
  for (const auto [id, result] : llvm::zip_equal(step.results, node.results())) {
    result.isOmitted = instance_.values[id].exposure == Datum::Exposure::Omitted;
    result.type = statedTypeOf(instance_.values[id], model_->dims());
    result.properties = instance_.values[id].properties;
    result.name = result.isOmitted ? "" : claimName(id);
    values_[id] = result.isOmitted ? nullptr : &result;
  }
  if (llvm::errorToBool(inferNode(node)) || llvm::errorToBool(checkResultDTypes(node)))
    return nullptr;
  if (llvm::any_of(step.blocks, [&](const Block& block) { return hasLostItsInputs(block); }))
    return nullptr;
  if ((view_ == View::Actual || instance_.isResized()) && !isAcceptable(node))
    return nullptr;
  undo.release();
  if (view_ == View::Declared && step.isInFunction && step.blocks.empty())
    return &addAsCall(step, node);
  graph.append(node);
  if (view_ == View::Actual)
    foldSizes(step, node);
  return &node;
}

/// An op without a body is taken on trust, since its pairs can still be written.
bool Builder::isAcceptable(const Node& node) const {
  const OpGuide& guide = subject_.guide;
  return llvm::none_of(node.results(), isTooLarge) && guide.isWorthRunning(node) &&
         !llvm::errorToBool(guide.check(node)) && (subject_.readsProperties || guide.isCustomary(node)) &&
         (!subject_.runsAsBody(node.op()) || subject_.lacksBody(node.op()) || expands(node));
}

/// Whether the op gives the block inputs of other types than those that its steps were built for.
bool Builder::hasLostItsInputs(const Block& block) const {
  return llvm::any_of(block.leaves, [&](ValueId id) {
    const Datum& datum = instance_.values[id];
    return datum.isInput() && values_[id] &&
           provablyDiffer(values_[id]->type, declaredType(datum), model_->dims());
  });
}

/// `op` is the step as it would stand in the graph.
Node& Builder::addAsCall(const Step& step, const Node& op) {
  Graph& graph = *op.graph();
  const Name domain(subject_.guide.functionDomain());
  Graph& body =
      model_->addFunction(Name(fmt::format("{}.F{}", domain, model_->graphs().size() + 1)), graph.opsets());
  if (!graph.opsets().versionOf(domain))
    graph.opsets().imports.push_back({domain, 1});

  llvm::SmallVector<Value*, 8> arguments;
  llvm::SmallVector<Value*, 8> parameters;
  for (const Use& use : op.operands()) {
    parameters.push_back(use.value() ? body.addInput("", Type()) : nullptr);
    if (use.value())
      arguments.push_back(use.value());
  }
  Node& inner = model_->createOp(body, op.op(), op.schema, parameters, op.attributes(), op.results().size());
  body.append(inner);
  body.setOutputs(llvm::to_vector<4>(llvm::make_pointer_range(inner.results())));

  Node& call = model_->createOp(graph, Name(body.name), nullptr, arguments, {}, op.results().size());
  graph.append(call);
  for (const auto [id, result, original] : llvm::zip_equal(step.results, call.results(), op.results())) {
    result.type = original.type;
    values_[id] = &result;
  }
  return call;
}

void Builder::foldSizes(const Step& step, const Node& node) {
  if (std::optional<Tensor> sizes = computeSizes(node, subject_)) {
    Node& constant = model_->createConstant(*node.graph(), std::move(*sizes));
    node.graph()->append(constant);
    constant.result()->properties = node.result()->properties;
    values_[step.results.front()] = constant.result();
  }
}

std::optional<Builder::Built> Builder::finish() && {
  const std::vector<unsigned> reads = instance_.countReads();
  llvm::SmallVector<Value*, 4> outputs;
  for (const Step& step : instance_.steps) {
    if (!add(step))
      return std::nullopt;
    for (const ValueId id : step.results) {
      const Datum::Exposure exposure = instance_.values[id].exposure;
      if (exposure == Datum::Exposure::Always || (exposure == Datum::Exposure::IfUnread && reads[id] == 0)) {
        values_[id]->name = claimName(id, outputs.empty() ? "y" : fmt::format("y{}", outputs.size()));
        outputs.push_back(values_[id]);
      }
    }
  }
  if (outputs.empty())
    return std::nullopt;
  for (const ValueId id : instance_.unread)
    valueOf(id, model_->mainGraph());
  model_->mainGraph().setOutputs(outputs);
  Built built{std::move(model_), llvm::DenseMap<const Value*, ValueId>()};
  for (const auto [id, value] : llvm::enumerate(values_))
    if (value)
      built.ids[value] = id;
  return built;
}

std::optional<Tensor> computeSizes(const Node& node, const Subject& subject) {
  constexpr size_t maxBytes = 128;
  const auto isKnown = [](const Use& use) { return !use.value() || use.value()->constant; };
  if (!node.schema || node.results().size() != 1 || !isInteger(node.result()->type.dtype) ||
      !llvm::all_of(node.operands(), isKnown))
    return std::nullopt;
  if (subject.runsAsBody(node.op())) {
    // Narrower integers are quantized data.
    const auto evaluation =
        bitWidth(node.result()->type.dtype) >= 32 ? bodies::evaluate(node, maxBytes) : std::nullopt;
    return evaluation ? std::optional(evaluation->results.front()) : std::nullopt;
  }
  const auto results = node.schema->isDeclared ? std::nullopt : subject.dialect.evaluate(node, maxBytes);
  return results ? std::optional(results->front()) : std::nullopt;
}

uint64_t fingerprint(const Model& model, const Subject& subject) {
  llvm::hash_code hash(0);
  const auto hashOf = [](const Attribute& attribute) -> size_t {
    const bool isPlain = attribute.kind != ArgumentKind::Graph;
    return llvm::hash_combine(attribute.name.id(),
                              isPlain ? hashArgument(attribute.kind, attribute.value) : 0);
  };
  const auto visit = [&](const Node& node) {
    // A sum, since their order means nothing.
    size_t attributes = node.attributes().size();
    if (node.isOp())
      for (const Attribute& attribute : node.attributes())
        attributes += subject.isWeights(node.op(), attribute)
                          ? size_t{llvm::hash_value(attribute.as<const Tensor*>()->shape())}
                          : hashOf(attribute);
    hash = llvm::hash_combine(hash, node.op().id(), node.schema, attributes);
    for (const Use& use : node.operands()) {
      const Value* value = use.value();
      if (!value)
        continue;
      const Parameter* parameter = node.schema ? node.schema->operandAt(use.position()) : nullptr;
      const bool isArgument = value->constant && parameter && parameter->kind != ArgumentKind::Tensor;
      hash = llvm::hash_combine(hash, use.position(), value->producer()->id(), value->position(),
                                isArgument ? value->constant->hash() : 0);
    }
    for (const Value& result : node.results()) {
      hash = llvm::hash_combine(hash, result.type.dtype, result.type.hasRank, result.type.presumedAxes,
                                result.type.shape.size());
      for (const Dim dim : result.type.shape)
        hash = llvm::hash_combine(hash, dim.value());
      for (const Attribute* property : result.properties)
        hash = llvm::hash_combine(hash, hashOf(*property));
    }
  };
  for (const Graph* graph : model.graphs())
    walk(*graph, visit);
  visit(model.mainGraph().outputs());
  return hash;
}

} // namespace rulec::verify
