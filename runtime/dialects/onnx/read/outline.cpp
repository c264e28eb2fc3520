#include "runtime/dialects/onnx/read/outline.h"

#include "runtime/dialects/onnx/wire/fields.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::onnx_format {
namespace {

Named named(const Field& field, uint32_t nameField) {
  return {bytesField(field.bytes, nameField), field.bytes};
}

void appendCaptures(const GraphOutline& graph, llvm::SmallVectorImpl<llvm::StringRef>& captures) {
  llvm::DenseSet<llvm::StringRef> known;
  for (const Named& input : graph.inputs)
    known.insert(input.name);
  for (const Stored& stored : llvm::concat<const Stored>(graph.initializers, graph.sparseInitializers))
    known.insert(stored.name);

  std::vector<llvm::StringRef> reads;
  for (const char* field : graph.nodes) {
    const NodeOutline node(field);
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

NodeOutline::NodeOutline(const char* nodeField) {
  for (const Field& field : Fields(bytesOfFieldAt(nodeField))) {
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

llvm::SmallVector<llvm::StringRef, 4> NodeOutline::captures() const {
  llvm::SmallVector<llvm::StringRef, 4> names;
  for (const llvm::StringRef attribute : attributes)
    for (const Field& field : Fields(attribute))
      if (field.number == AttributeField::Graph || field.number == AttributeField::Graphs)
        appendCaptures(GraphOutline::ofGraph(field.bytes), names);
  return names;
}

llvm::SmallVector<llvm::StringRef, 4> NodeOutline::reads() const {
  llvm::SmallVector<llvm::StringRef, 4> names = inputs;
  names.append(captures());
  return names;
}

GraphOutline GraphOutline::ofGraph(llvm::StringRef graphProto) {
  GraphOutline graph;
  graph.proto = graphProto;
  for (const Field& field : Fields(graphProto)) {
    switch (field.number) {
    case GraphField::Node:
      graph.nodes.push_back(field.encoded.data());
      break;
    case GraphField::Name:
      graph.name = field.bytes;
      break;
    case GraphField::Initializer:
      graph.initializers.push_back({bytesField(field.bytes, TensorField::Name), field.encoded.data()});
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
          {bytesField(bytesField(field.bytes, SparseTensorField::Values), TensorField::Name),
           field.encoded.data()});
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
      graph.nodes.push_back(field.encoded.data());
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
