// What the reader keeps for the writer. Most of it is views of encoded messages, from which the writer copies
// every field that the IR does not model. All are views of one buffer, so their addresses give the file's
// order.
#pragma once

#include "runtime/dialects/onnx/op_identity.h"
#include "runtime/dialects/onnx/wire/wire.h"
#include "runtime/io/files/files.h"
#include "runtime/ir/functions.h"
#include "runtime/ir/subgraph_records.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/MemoryBuffer.h>

#include <deque>
#include <string>

namespace rulec::onnx_format {

/// Before this IR version, every initializer had to be listed as an input too.
inline constexpr int64_t irVersionWithPlainInitializers = 4;

struct NodeRecord {
  /// The `NodeProto` of an op, or the `TensorProto` of a constant or of an input's default.
  llvm::StringRef proto;
  /// The `ValueInfoProto` that lists an input or a constant among the graph's inputs.
  llvm::StringRef declaration;
  /// `proto` is a `SparseTensorProto` instead. Unless it is an input's default, the node is a Constant op.
  bool isSparse = false;
};

/// For most nodes the file itself is the record, which takes no memory: `Node::record` points at the field
/// that holds their `proto`. For the others it points at one of these.
struct SavedNodeRecord {
  /// No field starts so.
  char zero = 0;
  NodeRecord record;
};

struct ValueRecord {
  /// A `ValueInfoProto` from the graph's `value_info`.
  llvm::StringRef info;
  /// The fields of a `TensorAnnotation`, but for the value's name.
  llvm::StringRef quantization;
};

struct Initializer {
  llvm::StringRef name;
  const Tensor* tensor = nullptr;
  /// Empty for a new one.
  NodeRecord record;
};

struct GraphRecord {
  /// A `GraphProto` or a `FunctionProto`.
  llvm::StringRef proto;
  /// A `ValueInfoProto` for each output; none for a function.
  std::vector<llvm::StringRef> outputs;
  /// The initializers that quantization annotations name. No node need read them, so the IR may drop them.
  std::vector<Initializer> quantizationParameters;
  /// It was copied out of a branch, a function or a turn of a loop. Where it is now, the file's names of
  /// sizes and of quantization parameters may mean something else.
  bool hasMoved = false;
};

struct ModelRecord final : FormatRecord, FunctionBinder, SubgraphRecorder {
  Binding bind(Attribute& attribute, const OpSchema* schema, const Node& call, const Graph& body) override;
  const void* recordForMovedCopy(const Graph& original) override;
  const void* recordForSelection(const Graph& original, llvm::ArrayRef<size_t> positions) override;

  /// The `ModelProto`.
  std::unique_ptr<llvm::MemoryBuffer> bytes;
  /// The file that was parsed into `bytes`, if it was text.
  std::unique_ptr<llvm::MemoryBuffer> text;
  /// Absolute; empty for a model that was read from memory.
  std::string path;
  /// Where external data lies, if the model may have any.
  std::optional<std::string> folder;
  bool allowsOutsideData = false;
  /// By their paths.
  llvm::StringMap<InputFile> dataFiles;

  /// The user has fixed sizes of the inputs, so what is inferred beats the shapes that the file declares.
  bool hasStaleShapes = false;

  int64_t irVersion = 0;
  OpTable ops;
  std::deque<GraphRecord> graphs;
};

/// Null unless the model was read from an ONNX file. Only then may the other records be asked for.
inline ModelRecord* recordOf(const Model& model) { return dynamic_cast<ModelRecord*>(model.record.get()); }

inline const GraphRecord* recordOf(const Graph& graph) {
  return static_cast<const GraphRecord*>(graph.record);
}
/// Empty for a new node.
inline NodeRecord recordOf(const Node& node) {
  const auto* start = static_cast<const char*>(node.record);
  if (!start)
    return {};
  return *start == 0 ? static_cast<const SavedNodeRecord*>(node.record)->record
                     : NodeRecord{bytesOfFieldAt(start), {}, false};
}
inline const ValueRecord* recordOf(const Value& value) {
  return static_cast<const ValueRecord*>(value.record);
}

} // namespace rulec::onnx_format
