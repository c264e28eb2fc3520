// Encodes a model that `prepareForWriting` has accepted.
#pragma once

#include "runtime/dialects/onnx/records.h"
#include "runtime/dialects/onnx/write/namesakes.h"
#include "runtime/dialects/onnx/write/tensors.h"

namespace rulec::onnx_format {

/// Each `encode` gives the fields of one message. They borrow from the model.
class ModelWriter {
public:
  /// Without a `dataFile`, all tensors are inside.
  ModelWriter(const Model& model, Encoder& out, DataFile* dataFile)
      : model_(model), record_(recordOf(model)), out_(out), dataFile_(dataFile), namesakes_(model) {}

  void encodeModel();

private:
  /// What follows the nodes of a graph. It is gathered on the way, since a walk of a large graph is slow.
  struct Remainder {
    std::vector<Initializer> initializers;
    /// The values that keep their `value_info`, and those that get one.
    std::vector<const Value*> declared;
    std::vector<const Value*> inferred;
    std::vector<const Value*> quantized;
  };

  /// An empty record for what was not read from an ONNX file.
  NodeRecord recordFor(const Node& node) const { return record_ ? recordOf(node) : NodeRecord(); }
  template <typename T> const auto& recordFor(const T& element) const {
    static const std::remove_cvref_t<decltype(*recordOf(element))> none;
    return record_ && element.record ? *recordOf(element) : none;
  }

  void encodeOpsets(uint32_t number, const Opsets& opsets, llvm::StringRef original);
  void encodeFunction(const Graph& body);
  void encodeGraph(const Graph& graph, llvm::StringRef fallbackName);
  Remainder encodeNodes(uint32_t number, const Graph& graph);
  void gather(const Node& node, const NodeRecord& record, Remainder& remainder) const;
  void encodeInitializers(const Graph& graph, std::vector<Initializer>& initializers);
  bool writesInferredTypes(const Graph& graph) const;
  /// Unknown where the declared type stands.
  Type typeToWrite(llvm::StringRef declared, const Type& known) const;
  void encodeDeclaration(uint32_t number, const Graph& graph, llvm::StringRef name, llvm::StringRef declared,
                         const Type& type);
  void encodeInputs(const Graph& graph, llvm::ArrayRef<Initializer> initializers);
  void encodeOutputs(const Graph& graph);
  void encodeValueInfos(uint32_t number, const Graph& graph, Remainder& remainder);
  llvm::StringRef typeFieldOf(const Type& type);
  void encodeQuantizationAnnotations(llvm::ArrayRef<const Value*> values);

  // These are in node_writer.cpp.
  void encodeOp(const Node& node, llvm::StringRef original);
  void encodeConstantOp(const Node& node);
  void encodeOperandsAndResults(const Node& node, size_t operandCount, size_t resultCount);
  void encodeKeptFields(const Node& node, llvm::StringRef original, llvm::StringRef rest);
  void encodeAttribute(const Attribute& attribute, llvm::StringRef original);
  void encodeElement(ArgumentKind kind, Word element, uint32_t number, Name attribute,
                     llvm::StringRef original);

  const Model& model_;
  const ModelRecord* record_;
  Encoder& out_;
  DataFile* dataFile_;
  NamesakeNames namesakes_;
  /// A graph has far fewer types than values. They go by dtype, description and interned shape.
  llvm::DenseMap<std::tuple<DType, uint32_t, const Dim*>, std::string> typeFields_;
};

} // namespace rulec::onnx_format
