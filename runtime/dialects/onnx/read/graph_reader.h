#pragma once

#include "runtime/dialects/onnx/read/outline.h"
#include "runtime/dialects/onnx/records.h"

namespace rulec::onnx_format {

/// Fills a top-level graph, and the subgraphs in it. `record` is to become the model's.
llvm::Error readGraph(const GraphOutline& outline, Graph& graph, ModelRecord& record);

} // namespace rulec::onnx_format
