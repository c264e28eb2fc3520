#include "runtime/dialects/onnx/read/outline.h"

#include "runtime/dialects/onnx/wire/fields.h"

namespace rulec::onnx_format {
namespace {

Named named(const Field& field, uint32_t nameField) {
  return {bytesField(field.bytes, nameField), field.bytes};
}

void appendCaptures(const GraphOutline& graph, llvm::SmallVectorImpl<llvm::StringRef>& captures) {
  llvm::DenseSet<llvm::StringRef> known;
  for (const std::vector<Named>* values : {&graph.inputs, &graph.initializers, &graph.sparseInitializers})
    for (const Named& value : *values)
      known.insert(value.name);

  std::vector<llvm::StringRef> reads;
  for (const llvm::StringRef proto : graph.nodes) {
    const NodeOutline node(proto);
    known.insert_range(node.outputs);
    llvm::append_range(reads, node.reads());
  }
  for (const Named& output : graph.outputs)
    reads.push_back(output.name);

  for (const llvm::StringRef name : reads)
    if (known.insert(name).second)
      captures.push_back(name);
}

} // namespace

NodeOutline::NodeOutline(llvm::StringRef nodeProto) {
  for (const Field& field : Fields(nodeProto)) {
    switch (field.number) {
    case NodeField::Input:
      inputs.push_back(field.bytes);
      break;
    case NodeField::Output:
      outputs.push_back(field.bytes);
      break;
    case NodeField::Attribute:
      attributes.push_back(field.bytes);
      break;
    case NodeField::Name:
      name = field.bytes;
      break;
    case NodeField::OpType:
      op.type = field.bytes;
      break;
    case NodeField::Domain:
      op.domain = field.bytes;
      break;
    case NodeField::Overload:
      op.overload = field.bytes;
      break;
    default:
      break;
    }
  }
}

llvm::SmallVector<llvm::StringRef, 4> NodeOutline::reads() const {
  llvm::SmallVector<llvm::StringRef, 4> names = inputs;
  for (const llvm::StringRef attribute : attributes)
    for (const Field& field : Fields(attribute))
      if (field.number == AttributeField::Graph || field.number == AttributeField::Graphs)
        appendCaptures(GraphOutline::ofGraph(field.bytes), names);
  return names;
}

GraphOutline GraphOutline::ofGraph(llvm::StringRef graphProto) {
  GraphOutline graph;
  graph.proto = graphProto;
  for (const Field& field : Fields(graphProto)) {
    switch (field.number) {
    case GraphField::Node:
      graph.nodes.push_back(field.bytes);
      break;
    case GraphField::Name:
      graph.name = field.bytes;
      break;
    case GraphField::Initializer:
      graph.initializers.push_back(named(field, TensorField::Name));
      break;
    case GraphField::Input:
      graph.inputs.push_back(named(field, ValueInfoField::Name));
      break;
    case GraphField::Output:
      graph.outputs.push_back(named(field, ValueInfoField::Name));
      break;
    case GraphField::ValueInfo:
      graph.valueInfos.push_back(named(field, ValueInfoField::Name));
      break;
    case GraphField::Annotation:
      graph.annotations.push_back(named(field, AnnotationField::TensorName));
      break;
    case GraphField::SparseInitializer:
      graph.sparseInitializers.push_back(
          {bytesField(bytesField(field.bytes, SparseTensorField::Values), TensorField::Name), field.bytes});
      break;
    default:
      break;
    }
  }
  return graph;
}

GraphOutline GraphOutline::ofFunction(llvm::StringRef functionProto) {
  GraphOutline graph;
  graph.proto = functionProto;
  for (const Field& field : Fields(functionProto)) {
    switch (field.number) {
    case FunctionField::Node:
      graph.nodes.push_back(field.bytes);
      break;
    case FunctionField::Input:
      graph.inputs.push_back({field.bytes, {}});
      break;
    case FunctionField::Output:
      graph.outputs.push_back({field.bytes, {}});
      break;
    case FunctionField::ValueInfo:
      graph.valueInfos.push_back(named(field, ValueInfoField::Name));
      break;
    default:
      break;
    }
  }
  return graph;
}

} // namespace rulec::onnx_format
