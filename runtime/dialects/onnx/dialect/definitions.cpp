#include "runtime/dialects/onnx/dialect/definitions.h"

#include "runtime/dialects/onnx/dialect/native_schema.h"
#include "runtime/dialects/onnx/dialect/protos.h"
#include "runtime/dialects/onnx/dtypes.h"
#include "runtime/dialects/onnx/onnx.h"
#include "runtime/ir/inference.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/movement.h"

#include <llvm/ADT/StringSet.h>

namespace rulec::onnx_format {
namespace {

using Tensors = std::vector<Tensor>;

/// The operands and results get names that only tell whether they are there.
onnx::NodeProto callOf(const Node& node, const onnx::OpSchema& schema) {
  onnx::NodeProto call;
  for (const Use& use : node.operands())
    call.add_input(use.value() ? "operand" : "");
  for (const Value& result : node.results())
    call.add_output(result.isOmitted ? "" : "result");
  for (const auto& [name, formal] : schema.attributes()) {
    const Attribute* given = node.attribute(Name(name));
    if (!given && !formal.default_value.has_type())
      continue;
    onnx::AttributeProto& attribute = *call.add_attribute();
    if (given)
      toProto(*given, attribute);
    else
      attribute = formal.default_value;
    attribute.set_name(name);
  }
  return call;
}

std::vector<onnx::TypeProto> operandTypes(const Node& node) {
  std::vector<onnx::TypeProto> types(node.operands().size());
  for (const Use& use : node.operands()) {
    if (!use.value())
      continue;
    const Tensor& operand = *use.value()->constant;
    onnx::TypeProto::Tensor& type = *types[use.position()].mutable_tensor_type();
    type.set_elem_type(codeOf(operand.dtype()));
    onnx::TensorShapeProto& shape = *type.mutable_shape();
    for (const int64_t size : operand.shape())
      shape.add_dim()->set_dim_value(size);
  }
  return types;
}

/// Fills in the attributes that `graph` takes from the call, and drops the operands that it leaves out.
void bind(onnx::GraphProto& graph, const onnx::FunctionBodyBuildContext& call,
          const llvm::StringSet<>& absent) {
  for (onnx::NodeProto& node : *graph.mutable_node()) {
    for (std::string& operand : *node.mutable_input())
      if (absent.contains(operand))
        operand.clear();
    auto formals = std::exchange(*node.mutable_attribute(), {});
    for (onnx::AttributeProto& formal : formals) {
      if (formal.has_g())
        bind(*formal.mutable_g(), call, absent);
      if (const auto* actual =
              formal.has_ref_attr_name() ? call.getAttribute(formal.ref_attr_name()) : &formal)
        (*node.add_attribute() = *actual).set_name(formal.name());
    }
  }
}

/// A model whose inputs are the operands that `node` has, and whose outputs are the results it asks for.
std::optional<onnx::ModelProto> expand(const Node& node, const onnx::OpSchema& schema) {
  const std::vector<onnx::TypeProto> types = operandTypes(node);
  const onnx::NodeProto caller = callOf(node, schema);
  const onnx::FunctionBodyBuildContextImpl call(caller, types);
  const auto opset = static_cast<int>(*node.graph()->opsets().versionOf(node.schema->domain));
  onnx::FunctionProto body;
  if (const onnx::FunctionProto* fixed = schema.HasFunction() ? schema.GetFunction(opset) : nullptr)
    body = *fixed;
  else if (!schema.BuildContextDependentFunction(call, body, opset))
    return std::nullopt;

  onnx::ModelProto model;
  model.set_ir_version(onnx::IR_VERSION);
  *model.mutable_opset_import() = body.opset_import();
  onnx::GraphProto& graph = *model.mutable_graph();
  *graph.mutable_node() = body.node();
  llvm::StringSet<> absent;
  for (const auto [position, formal] : llvm::enumerate(schema.inputs())) {
    if (!node.operand(position)) {
      absent.insert(formal.GetName());
      continue;
    }
    onnx::ValueInfoProto& input = *graph.add_input();
    input.set_name(formal.GetName());
    *input.mutable_type() = types[position];
  }
  for (const Value& result : node.results())
    if (!result.isOmitted)
      graph.add_output()->set_name(schema.outputs().at(result.position()).GetName());
  bind(graph, call, absent);
  return model;
}

void assign(Value& value, Tensor tensor, Model& model) {
  value.constant = model.save(std::move(tensor));
  value.type = Type::of(*value.constant, model.dims());
}

/// The inputs of `graph`, and what it captures, must have been assigned.
std::optional<Tensors> run(const Graph& graph, size_t maxBytes) {
  for (Node& node : graph.nodes()) {
    if (!node.isOp())
      continue;
    std::optional<Tensors> results;
    if (node.op().str() != "If")
      results = dialect().evaluate(node, maxBytes);
    else if (const Tensor& condition = *node.operand(0)->constant; condition.elementCount() == 1)
      results = run(*node.attribute(Name(kernels::allEqual(condition, 0.0) ? "else_branch" : "then_branch"))
                         ->as<Graph*>(),
                    maxBytes);
    if (!results)
      return std::nullopt;
    for (auto [value, tensor] : llvm::zip_equal(node.results(), *results))
      assign(value, std::move(tensor), graph.model());
  }
  // The model's own constants are views of bytes that go with it.
  Tensors outputs;
  for (const Use& output : graph.outputs().operands()) {
    const Tensor& tensor = *output.value()->constant;
    outputs.push_back(Tensor::copy(tensor.dtype(), tensor.shape(), tensor.bytes()));
  }
  return outputs;
}

/// ONNX's function builders take for granted that the node is valid.
bool isValid(const Node& node) {
  return !llvm::errorToBool(checkNode(node)) &&
         llvm::all_of(node.attributes(), [&](const Attribute& attribute) {
           return attribute.kind != ArgumentKind::Opaque && attribute.kind != ArgumentKind::Graph;
         });
}

} // namespace

std::optional<Tensors> evaluateDefinition(const Node& node, size_t maxBytes) {
  if (!node.schema->isDeterministic)
    return std::nullopt;
  const auto& native = *static_cast<const NativeSchema*>(node.schema->native);
  if (!native.isFunction || !isValid(node))
    return std::nullopt;
  std::optional<onnx::ModelProto> proto;
  try {
    proto = expand(node, native.build());
  } catch (const std::exception&) {
    return std::nullopt;
  }
  const Limits& limits = node.graph()->model().limits;
  const auto model =
      proto ? llvm::expectedToOptional(readBytes(proto->SerializeAsString(), limits)) : std::nullopt;
  if (!model)
    return std::nullopt;

  const Graph& body = (*model)->mainGraph();
  Value* const* input = body.inputs().begin();
  for (const Use& use : node.operands())
    if (use.value())
      assign(**input++, *use.value()->constant, **model);
  std::optional<Tensors> results = run(body, maxBytes);
  for (const Value& result : node.results())
    if (results && result.isOmitted)
      results->insert(results->begin() + static_cast<ptrdiff_t>(result.position()),
                      *kernels::zeroOf(DType::F32));
  return results;
}

} // namespace rulec::onnx_format
