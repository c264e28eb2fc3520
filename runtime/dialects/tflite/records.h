// What is kept of a file beyond the IR.
#pragma once

#include "runtime/dialects/tflite/catalog.h"

#include <llvm/Support/MemoryBuffer.h>

namespace rulec::tflite_format {

struct TensorRecord {
  const Table* table = nullptr;
  /// Its position in its subgraph.
  size_t index = 0;
  /// What its buffer holds.
  llvm::StringRef data;
  /// The file lists it as an input. The IR has more inputs: state, and stored tensors that rules cannot read.
  bool isInput = false;
  /// Something other than an operand names it by its index, or nothing names it at all.
  bool mustStay = false;

  /// Whether the buffer holds its numbers for good, and not compressed.
  bool holdsOwnBytes() const {
    return !table->integer("is_variable") && !table->integer("external_buffer") &&
           !table->integer("compression_type");
  }

  /// Nothing unless the buffer holds just the elements.
  std::optional<Tensor> elements(const Catalog& catalog) const {
    const DType dtype = catalog.typeOf(table->integer("type")).dtype;
    const llvm::SmallVector<int64_t> shape = table->scalars("shape").integers();
    if (!holdsOwnBytes() || table->has("sparsity") || Tensor::byteSize(dtype, shape) != data.size())
      return std::nullopt;
    return Tensor::view(dtype, shape, data);
  }
};

struct OpRecord {
  const Table* table = nullptr;
  size_t index = 0;
  const Table* code = nullptr;
};

struct GraphRecord {
  const Table* table = nullptr;
  std::vector<TensorRecord> tensors;
  std::vector<OpRecord> ops;
  /// An input has been given other sizes, so the shapes of the tensors are those of the values.
  bool isResized = false;
};

struct FileRecord : FormatRecord {
  std::string path;
  std::unique_ptr<llvm::MemoryBuffer> file;
  const Table* root = nullptr;
  /// What each buffer holds, inside the FlatBuffer or after it.
  std::vector<llvm::StringRef> buffers;
  /// Where the FlatBuffer ends, and what its buffers and ops refer to by offset.
  size_t end = 0;
  std::vector<llvm::StringRef> trailers;
  std::deque<GraphRecord> graphs;
};

/// A subgraph on its way into a file.
struct WrittenSubgraph {
  const Graph* graph = nullptr;
  const Table* table = nullptr;
  /// For each tensor, its index in the file that was read, or -1.
  std::vector<int64_t> tensorOrigins;
};

/// Each is null for what a rule built or a `.graph` file gave.
inline const TensorRecord* recordOf(const Value& value) {
  return static_cast<const TensorRecord*>(value.record);
}
inline const OpRecord* recordOf(const Node& node) { return static_cast<const OpRecord*>(node.record); }
inline const GraphRecord* recordOf(const Graph& graph) {
  return static_cast<const GraphRecord*>(graph.record);
}
inline FileRecord* recordOf(const Model& model) { return dynamic_cast<FileRecord*>(model.record.get()); }

/// Of the op itself, or of the one that a built op stands for.
inline const OpRecord* originRecordOf(const Node& node) {
  return recordOf(node.origin ? *node.origin : node);
}

/// The other inputs of the IR are state and stored tensors.
inline bool isListedInput(const Value* input) { return !recordOf(*input) || recordOf(*input)->isInput; }

/// The fields of a table that say where bytes lie after the FlatBuffer. An offset up to 1 means that none do.
struct TrailingFields {
  const char* offset;
  const char* size;

  bool areSet(const Table& table) const { return static_cast<uint64_t>(table.integer(offset)) > 1; }
};
inline constexpr TrailingFields trailingData = {"offset", "size"};
inline constexpr TrailingFields trailingOptions = {"large_custom_options_offset",
                                                   "large_custom_options_size"};

/// The fields of a tensor's quantization details that hold the indices of other tensors, or -1.
inline constexpr const char* detailTensorFields[] = {"scales", "zero_points"};

inline const Table* quantizationDetails(const Table& tensor) {
  const Table* quantization = tensor.table("quantization");
  return quantization ? quantization->table("details") : nullptr;
}

} // namespace rulec::tflite_format
