#include "runtime/job/validate/dependence.h"

#include "runtime/ir/functions.h"
#include "runtime/ir/inference.h"
#include "runtime/ir/preparation.h"
#include "runtime/job/validate/declared_types.h"

namespace rulec::validate {
namespace {

bool areNumbers(List<Dim> dims) {
  return llvm::all_of(dims, [](Dim dim) { return dim.isNumber(); });
}

bool hasFixedShape(const Value& value) { return value.type.hasRank && areNumbers(value.type.shape); }

/// A probe takes no packed or 8-bit floats. A neighbour of such a value is watched in its place.
bool canWatch(const Value& value) {
  const DType dtype = value.type.dtype;
  return !value.isOmitted && (bitWidth(dtype) == 0 || bitWidth(dtype) >= (isFloat(dtype) ? 16 : 8));
}

/// Sizes that a test does not vary are as good as declared.
void narrow(Value& input, llvm::ArrayRef<int64_t> extents, DimTable& dims) {
  if (input.type.dtype == DType::Opaque || extents.empty())
    return;
  llvm::SmallVector<Dim> shape;
  for (const int64_t extent : extents)
    shape.push_back(extent == prepare::Sizes::open ? dims.anonymousSymbol() : Dim::number(extent));
  input.type = combine(input.type, Type::ranked(input.type.dtype, shape, dims), dims);
}

} // namespace

bool measures(const Node& node) {
  return (node.op().str() == "Shape" || node.op().str() == "Size") && node.operand(0);
}

Dependence::Dependence(Model& model, const FreeInputs& inputs, bool trustsShapes) {
  const DeclaredTypes declared(model);
  if (trustsShapes)
    llvm::consumeError(prepare::prepareModel(model, {.trustsShapes = true}));
  for (Value* input : model.mainGraph().inputs())
    if (const auto found = inputs.find(input->name); found != inputs.end()) {
      narrow(*input, found->second, model.dims());
      raise(*input, Data);
    }
  inferTypes(model);
  visitGraph(model.mainGraph());

  for (const auto& [value, level] : levels_) {
    if (level == Data && value->type.dtype != DType::Opaque &&
        !llvm::is_contained(value->type.shape, Dim::number(0))) {
      carriers_.insert(value);
      if (!hasFixedShape(*value) && canWatch(*value))
        unsure_.insert(value);
    }
  }
}

bool Dependence::hasFixedCourse(const Node& owner) const {
  // A Loop has a count and a condition, and an If just the latter.
  return llvm::all_of(owner.operands().take_front(2),
                      [&](const Use& use) { return !use.value() || of(*use.value()) == Nothing; });
}

void Dependence::visitGraph(const Graph& graph) {
  for (const Node& node : graph.nodes()) {
    if (const Graph* body = calleeOf(node))
      visitCall(node, *body);
    else if (node.isOp())
      visitOp(node);
  }
}

void Dependence::visitOp(const Node& node) {
  node.forEachSubgraph([&](const Graph& subgraph) {
    for (const Value* input : subgraph.inputs())
      raise(*input, Data);
    visitGraph(subgraph);
  });
  const Level level = levelOfResults(node);
  for (const Value& result : node.results())
    if (!result.type.hasElements)
      raise(result, level);
    else if (!areNumbers(result.type.elements))
      raise(result, std::min(level, Sizes));
}

/// A body has the most that any call gives it.
void Dependence::visitCall(const Node& call, const Graph& body) {
  bool isStale = calledBodies_.insert(&body).second;
  for (const auto& [input, use] : llvm::zip(body.inputs(), call.operands()))
    isStale |= use.value() && raise(*input, of(*use.value()));
  if (isStale)
    visitGraph(body);
  for (const auto& [result, output] : llvm::zip(call.results(), body.outputs().operands()))
    raise(result, of(*output.value()));
}

Dependence::Level Dependence::levelOfResults(const Node& node) const {
  if (measures(node)) {
    const Value& measured = *node.operand(0);
    const bool isRank = measured.producer()->op().str() == "Shape";
    return isRank || hasFixedShape(measured) ? Nothing : std::min(of(measured), Sizes);
  }
  Level level = node.schema && !node.schema->isDeterministic ? Data : Nothing;
  const auto include = [&](const Node& reader) {
    for (const Use& use : reader.operands())
      if (use.value())
        level = std::max(level, of(*use.value()));
  };
  include(node);
  node.forEachSubgraph([&](const Graph& subgraph) { include(subgraph.outputs()); });
  return level;
}

bool Dependence::raise(const Value& value, Level level) {
  Level& known = levels_[&value];
  return std::exchange(known, std::max(known, level)) < level;
}

} // namespace rulec::validate
