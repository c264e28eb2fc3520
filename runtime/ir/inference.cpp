#include "runtime/ir/inference.h"

#include "runtime/ir/arguments.h"
#include "runtime/ir/call_convention.h"
#include "runtime/ir/memo.h"
#include "runtime/support/error.h"
#include "runtime/support/limits.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec {
namespace {

using OnRefined = llvm::function_ref<void(Value&)>;

[[gnu::noinline]] void refine(Value& value, const Type& inferred, DimTable& dims, OnRefined onRefined) {
  if (inferred == value.type)
    return;
  const Type type = onRefined ? supersede(inferred, value.type, dims) : combine(inferred, value.type, dims);
  if (type == value.type)
    return;
  value.type = type;
  if (onRefined)
    onRefined(value);
}

/// An opaque attribute may stand for any value, such as one that the caller of a function supplies, unless
/// the dialect has a convention by which to read it.
bool isInferable(const Node& node) {
  return node.schema && llvm::none_of(node.attributes(), [&](const Attribute& attribute) {
           if (attribute.kind != ArgumentKind::Opaque)
             return false;
           const Parameter* parameter = node.schema->find(attribute.name);
           return parameter && parameter->kind != ArgumentKind::Opaque &&
                  !conventionOf(node.graph()->model());
         });
}

llvm::Error check(const Node& node) {
  if (llvm::Error error = checkSignature(node))
    return error;
  return checkOperandDTypes(node);
}

Type declaredType(const Node& node, const ResultSchema& result) {
  const auto typeOf = [&](std::optional<uint32_t> position) {
    const Value* operand = position ? node.operand(*position) : nullptr;
    return operand ? operand->type : Type();
  };
  const Type element =
      result.dtypeOfOperand ? typeOf(result.dtypeOfOperand) : Type::unranked(result.fixedDType);
  const Type extent = typeOf(result.shapeOfOperand);
  return {element.dtype, extent.hasRank, false, extent.presumedAxes, element.opaque, extent.shape, {}};
}

/// An expression does not tell which operands its sizes come from, so they are as doubtful as the worst.
Type settleComputedType(const Node& node, const Type& type) {
  const bool hasRank = type.hasRank && type.shape.size() <= maxRank;
  const bool isPresumed = hasRank && llvm::any_of(node.operands(), [](const Use& use) {
                            return use.value() && use.value()->type.presumedAxes != 0;
                          });
  return {type.dtype,  hasRank,
          false,       isPresumed ? Type::allAxes : uint8_t{0},
          type.opaque, hasRank ? type.shape : List<Dim>(),
          {}};
}

llvm::Error inferFromDeclaration(const Node& node, llvm::MutableArrayRef<Type> types) {
  for (const ResultSchema& result : node.schema->results) {
    const size_t count =
        result.presence == Presence::Variadic ? types.size() : std::min<size_t>(types.size(), 1);
    const llvm::MutableArrayRef<Type> own = types.take_front(count);
    types = types.drop_front(count);
    std::ranges::fill(own, declaredType(node, result));

    const std::optional<std::vector<Type>> computed =
        result.computeTypes && count > 0 ? result.computeTypes(node, count) : std::nullopt;
    if (!computed)
      continue;
    if (computed->size() != count)
      return failure("{} has {}, but its declaration gives {}", node.op(),
                     counted(node.results().size(), "result"),
                     counted(node.results().size() - count + computed->size(), "type"));
    for (size_t i = 0; i < count; ++i)
      own[i] = settleComputedType(node, (*computed)[i]);
  }
  return llvm::Error::success();
}

llvm::Error inferDeclared(const Node& node, llvm::MutableArrayRef<Type> types) {
  if (llvm::Error error = inferFromDeclaration(node, types))
    return error;
  llvm::SmallVector<Type, 4> byBody(types.size());
  if (!inferByBody(node, byBody))
    return llvm::Error::success();
  for (auto [type, more] : llvm::zip_equal(types, byBody)) {
    // Elements cannot be marked as presumed, so they stay only if nothing is.
    const Type settled = settleComputedType(node, more);
    const bool isSure = settled.hasRank && settled.presumedAxes == 0;
    type = combine(type, isSure ? more : settled, node.graph()->model().dims());
  }
  return llvm::Error::success();
}

llvm::Error inferResults(const Node& node, llvm::MutableArrayRef<Type> types) {
  if (llvm::Error error = check(node))
    return error;
  Model& model = node.graph()->model();
  if (types.size() == 1 && node.result()->constant) {
    types[0] = Type::of(*node.result()->constant, model.dims());
  } else if (node.schema->isDeclared) {
    return inferDeclared(node, types);
  } else if (llvm::Error error = model.dialect().inferResultTypes(node, types)) {
    return error;
  } else {
    for (Type& type : types)
      if (type.shape.size() > maxRank)
        type = Type::unranked(type.dtype);
  }
  return llvm::Error::success();
}

void refineSubgraphInputs(const Node& node, OnRefined onRefined) {
  if (node.schema->isDeclared)
    return;
  node.forEachSubgraph([&](Graph& subgraph) {
    // A node that would take over another's subgraph must leave no trace in it before it does.
    if (subgraph.owner() && subgraph.owner() != &node)
      return;
    Model& model = subgraph.model();
    llvm::SmallVector<Type, 8> types(subgraph.inputs().size());
    model.dialect().inferSubgraphInputs(node, subgraph, types);
    for (const auto& [input, type] : llvm::zip_equal(subgraph.inputs(), types))
      refine(*input, type, model.dims(), onRefined);
  });
}

/// All that `Dialect::infersLocally` lets inference see. What a node implies for symbols counts only if it is
/// sure to run, which depends on its graph and on whether it is read.
void takeFingerprint(const Node& node, Fingerprint& fingerprint) {
  const Value& result = *node.result();
  fingerprint.add(node.schema);
  fingerprint.add(node.graph());
  fingerprint.add(node.graph()->model().dims().assumptionCount() << 3 | uint64_t{node.isLive()} << 2 |
                  uint64_t{result.useCount() > 0} << 1 | uint64_t{result.isOmitted});
  fingerprint.add(result.type);
  for (const Use& use : node.operands())
    fingerprint.addOperand(use.value(), [&] { return node.schema->operandAt(use.position()); });
  for (const Attribute& attribute : node.attributes())
    fingerprint.addArgument(attribute.name, attribute.kind, attribute.value);
}

[[gnu::noinline]] llvm::Error inferAnew(Node& node, OnRefined onRefined, const Fingerprint& fingerprint) {
  if (!isInferable(node))
    return llvm::Error::success();
  Model& model = node.graph()->model();
  const DimTable::Progress before = model.dims().progress();
  llvm::SmallVector<Type, 4> types(node.results().size());
  if (llvm::Error error = inferResults(node, types))
    return error;
  if (fingerprint.isComplete() && model.dims().progress() == before) {
    if (!model.inferredTypes)
      model.inferredTypes = std::make_shared<Memo<Type>>();
    model.inferredTypes->remember(fingerprint, types.front());
  }
  refineSubgraphInputs(node, onRefined);
  for (size_t i = 0; i < types.size(); ++i)
    refine(*node.result(i), types[i], model.dims(), onRefined);
  return llvm::Error::success();
}

void inferGraph(const Graph& graph) {
  for (Node& node : graph.nodes()) {
    if (node.hasSubgraphs() && isInferable(node) && !llvm::errorToBool(check(node)))
      refineSubgraphInputs(node, nullptr);
    node.forEachSubgraph(inferGraph);
    llvm::consumeError(inferNode(node));
  }
}

} // namespace

Type supersede(const Type& inferred, Type earlier, DimTable& dims) {
  if (inferred == earlier)
    return inferred;
  for (const auto member : {&Type::shape, &Type::elements}) {
    llvm::SmallVector<Dim, 8> sizes((earlier.*member).array());
    for (auto [size, now] : llvm::zip(sizes, (inferred.*member).array()))
      if (now.isExpression())
        size = Dim();
    if (!llvm::equal(sizes, (earlier.*member).array()))
      earlier.*member = dims.shape(sizes);
  }
  return combine(inferred, earlier, dims);
}

llvm::Error checkSignature(const Node& node) {
  const OpSchema& schema = *node.schema;
  const size_t operandCount = node.operands().size();
  if (operandCount > 0 && !schema.operandAt(operandCount - 1))
    return failure("{} takes at most {}, not {}", node.op(), counted(schema.operandCount, "operand"),
                   operandCount);
  if (!schema.allowsResultCount(node.results().size()))
    return failure("{} cannot have {}", node.op(), counted(node.results().size(), "result"));

  for (const Parameter& parameter : schema.parameters) {
    if (parameter.presence != Presence::Required)
      continue;
    if (parameter.storage == Storage::Operand && !node.operand(parameter.position))
      return failure("{} needs the operand '{}'", node.op(), parameter.name);
    if (parameter.storage == Storage::Attribute && !parameter.hasDefault() &&
        !node.attribute(parameter.name) && !isComputed(node, parameter))
      return failure("{} needs the attribute '{}'", node.op(), parameter.name);
  }
  return llvm::Error::success();
}

llvm::Error checkOperandDTypes(const Node& node) {
  llvm::SmallDenseMap<unsigned, DType, 4> dtypeOfGroup;
  for (const Use& use : node.operands()) {
    const Parameter* parameter = node.schema->operandAt(use.position());
    const DType dtype = use.value() ? use.value()->type.dtype : DType::Unknown;
    if (!parameter || dtype == DType::Unknown)
      continue;
    if (!parameter->dtypes.contains(dtype))
      return failure("the operand '{}' of {} cannot be {}", parameter->name, node.op(), spelling(dtype));
    if (parameter->dtypeGroup == 0)
      continue;
    const DType tied = dtypeOfGroup.try_emplace(parameter->dtypeGroup, dtype).first->second;
    if (tied != dtype)
      return failure("the operand '{}' of {} is {}, but must be {} like an earlier one", parameter->name,
                     node.op(), spelling(dtype), spelling(tied));
  }
  return llvm::Error::success();
}

llvm::Error checkResultDTypes(const Node& node) {
  for (const Value& result : node.results()) {
    const ResultSchema* schema = node.schema->resultAt(result.position());
    const DType dtype = result.type.dtype;
    if (schema && dtype != DType::Unknown && !schema->dtypes.contains(dtype))
      return failure("the result '{}' of {} cannot be {}", schema->name, node.op(), spelling(dtype));
  }
  return llvm::Error::success();
}

llvm::Error checkNode(const Node& node) {
  llvm::SmallVector<Type, 4> types(node.results().size());
  return isInferable(node) ? inferResults(node, types) : llvm::Error::success();
}

bool isInferredLocally(const Node& node) {
  return node.schema && !node.schema->isDeclared && !node.hasSubgraphs() && node.results().size() == 1 &&
         !node.result()->constant && node.graph()->model().dialect().infersLocally();
}

[[gnu::flatten]] llvm::Error inferNode(Node& node, OnRefined onRefined) {
  Fingerprint fingerprint;
  if (isInferredLocally(node))
    takeFingerprint(node, fingerprint);
  else
    fingerprint.giveUp();
  Model& model = node.graph()->model();
  const Type* known = model.inferredTypes ? model.inferredTypes->find(fingerprint) : nullptr;
  if (!known)
    return inferAnew(node, onRefined, fingerprint);
  refine(*node.result(), *known, model.dims(), onRefined);
  return llvm::Error::success();
}

void inferTypes(Model& model) {
  model.recognizeOpsWithBodies();
  for (int round = 0; round < maxInferenceRounds; ++round) {
    const size_t assumptions = model.dims().assumptionCount();
    for (const Graph* graph : model.graphs())
      inferGraph(*graph);
    if (model.dims().assumptionCount() == assumptions)
      return;
  }
}

} // namespace rulec
