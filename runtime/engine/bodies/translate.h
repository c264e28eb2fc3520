// Replaces ops by their bodies, which leaves a graph that any runtime of ONNX can run.
#pragma once

#include "runtime/ir/model.h"

namespace rulec::bodies {

/// An ONNX model that computes what a top-level graph of another dialect does, with the same inputs and
/// outputs. Its weights and names are views of the graph's model, which must outlive it. The error names an
/// op that has no body, or whose body declines.
llvm::Expected<std::unique_ptr<Model>> translate(const Graph& graph);

/// Replaces a node of an ONNX model by its body, at the model's opset.
llvm::Error expandInPlace(Node& node);

} // namespace rulec::bodies
