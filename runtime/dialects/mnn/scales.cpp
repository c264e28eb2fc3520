#include "runtime/dialects/mnn/scales.h"

#include "runtime/dialects/mnn/properties.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace rulec::mnn_format {
namespace {

/// These write their result with a kernel that no scale passes. Most others end in a move of data.
constexpr llvm::StringRef computingOps[] = {
    "BinaryOp", "Convolution", "ConvolutionDepthwise", "Eltwise", "Sigmoid", "TanH", "UnaryOp"};

using Values = llvm::SmallVector<Value*, 8>;

void appendValuesOf(const Node& node, Values& values) {
  for (const Use& use : node.operands())
    if (use.value())
      values.push_back(use.value());
  llvm::append_range(values, llvm::make_pointer_range(node.results()));
}

bool passesScales(const Node& node) {
  return node.isOp() && !llvm::is_contained(computingOps, node.op().str());
}

/// If one of `values` may be rounded, so may all of them, and all that they pass a scale to. The search stops
/// at values that are marked already, which keeps its cost linear over a whole model.
void spreadAmong(Values values) {
  if (llvm::none_of(values, [](const Value* value) { return mayBeRounded(*value); }))
    return;
  llvm::SmallPtrSet<const Node*, 8> crossed;
  const auto cross = [&](const Node& node) {
    if (passesScales(node) && crossed.insert(&node).second)
      appendValuesOf(node, values);
  };
  while (!values.empty()) {
    Value& value = *values.pop_back_val();
    if (mayBeRounded(value))
      continue;
    setScaleUnknown(value);
    cross(*value.producer());
    for (const Use& use : value.uses())
      cross(*use.user());
  }
}

} // namespace

void spreadScales(const Node& node) {
  Values values;
  if (passesScales(node))
    appendValuesOf(node, values);
  spreadAmong(std::move(values));
}

void spreadScales(const Model& model) {
  Values passedInCalls;
  for (const Graph* graph : model.graphs()) {
    for (const Node& node : graph->nodes()) {
      spreadScales(node);
      if (node.op().str() == "If" || node.op().str() == "While")
        appendValuesOf(node, passedInCalls);
    }
    if (graph != &model.mainGraph()) {
      llvm::append_range(passedInCalls, graph->inputs());
      appendValuesOf(graph->outputs(), passedInCalls);
    }
  }
  spreadAmong(std::move(passedInCalls));
}

} // namespace rulec::mnn_format
