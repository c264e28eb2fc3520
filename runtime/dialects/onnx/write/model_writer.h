// Encodes a model that `prepareForWriting` has accepted.
#pragma once

#include "runtime/dialects/onnx/records.h"
#include "runtime/dialects/onnx/write/namesakes.h"
#include "runtime/dialects/onnx/write/tensors.h"

namespace rulec::onnx_format {

/// Each `encode` gives the fields of one message, and the same ones each time it is called.
class ModelWriter {
public:
  /// Without a `dataFile`, all tensors are inside.
  ModelWriter(const Model& model, Encoder& out, DataFile* dataFile)
      : model_(model), record_(recordOf(model)), out_(out), dataFile_(dataFile), namesakes_(model) {}

  void encodeModel();

private:
  /// An empty record for what was not read from an ONNX file.
  template <typename T> const auto& recordFor(const T& element) const {
    static const std::remove_cvref_t<decltype(*recordOf(element))> none;
    return record_ && element.record ? *recordOf(element) : none;
  }

  void encodeOpsets(uint32_t number, const Opsets& opsets, llvm::StringRef original);
  void encodeFunction(const Graph& body);
  void encodeGraph(const Graph& graph, llvm::StringRef fallbackName);
  void encodeNodes(uint32_t number, const Graph& graph);
  std::vector<Initializer> initializersOf(const Graph& graph) const;
  /// Unknown where the declared type stands.
  Type typeToWrite(llvm::StringRef declared, const Type& known) const;
  void encodeDeclaration(uint32_t number, const Graph& graph, llvm::StringRef name, llvm::StringRef declared,
                         const Type& type);
  void encodeInputs(const Graph& graph, llvm::ArrayRef<Initializer> initializers);
  void encodeOutputs(const Graph& graph);
  void encodeValueInfos(uint32_t number, const Graph& graph);
  void encodeQuantizationAnnotations(const Graph& graph);

  // These are in node_writer.cpp.
  void encodeOp(const Node& node);
  void encodeConstantOp(const Node& node);
  void encodeOperandsAndResults(const Node& node, llvm::StringRef original);
  void encodeKeptFields(const Node& node, llvm::StringRef original);
  void encodeAttribute(const Attribute& attribute, llvm::StringRef original);
  void encodeElement(ArgumentKind kind, Word element, uint32_t number, Name attribute,
                     llvm::StringRef original);

  const Model& model_;
  const ModelRecord* record_;
  Encoder& out_;
  DataFile* dataFile_;
  NamesakeNames namesakes_;
};

} // namespace rulec::onnx_format
