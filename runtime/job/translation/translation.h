// A model of any dialect as one of ONNX, to be written or run.
#pragma once

#include "runtime/ir/model.h"

namespace rulec::translation {

/// Each op of the graph gives way to its body, and the error names one that has none. The result has its
/// types, and the graph's inputs and outputs. It shares the weights of the graph's model, which must outlive
/// it.
llvm::Expected<std::unique_ptr<Model>> translate(const Graph& graph);

/// Makes `source` last as long as its translation.
void keepSource(Model& translation, std::unique_ptr<Model> source);

bool isTranslation(const Model& model);

/// For each output of a model: how far apart its neighbouring values are, if the model is a translation and
/// that output is quantized; else 0.
std::vector<double> quantizationStepsOf(const Model& model);

} // namespace rulec::translation
