#pragma once

#include "runtime/formats/onnx/read/outline.h"
#include "runtime/formats/onnx/records.h"

namespace rulec::onnx_format {

/// Fills a top-level graph, and the subgraphs in it. `record` is to become the model's.
llvm::Error readGraph(const GraphOutline& outline, Graph& graph, ModelRecord& record);

} // namespace rulec::onnx_format
