// What is kept of a file beyond the IR. The record of a node is its `Op` table.
#pragma once

#include "runtime/dialects/mnn/side_file.h"

#include <deque>

namespace rulec::mnn_format {

/// What `Net` and `SubGraphProto` call their lists of ops and of tensor names.
struct GraphFields {
  const char* ops;
  const char* names;
};
inline constexpr GraphFields netFields = {"oplists", "tensorName"};
inline constexpr GraphFields subgraphFields = {"nodes", "tensors"};

struct TensorRecord {
  /// Its position among the names of its graph.
  size_t index = 0;
  /// No op reads or writes it, so it has no value.
  bool isUnused = true;
};

struct GraphRecord {
  const Table* table = nullptr;
  std::vector<TensorRecord> tensors;
};

struct FileRecord : FormatRecord {
  std::unique_ptr<llvm::MemoryBuffer> file;
  SideFile sideFile;
  std::deque<GraphRecord> graphs;
};

/// Each is null for what a rule built or a `.graph` file gave.
inline const FileRecord* recordOf(const Model& model) {
  return dynamic_cast<const FileRecord*>(model.record.get());
}
inline const GraphRecord* recordOf(const Graph& graph) {
  return static_cast<const GraphRecord*>(graph.record);
}
inline const Table* recordOf(const Node& node) { return static_cast<const Table*>(node.record); }
inline const TensorRecord* recordOf(const Value& value) {
  return static_cast<const TensorRecord*>(value.record);
}

} // namespace rulec::mnn_format
