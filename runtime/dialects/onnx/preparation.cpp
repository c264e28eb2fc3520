#include "runtime/dialects/onnx/preparation.h"

#include "runtime/dialects/onnx/opset/convert.h"
#include "runtime/dialects/onnx/read/claims.h"
#include "runtime/dialects/onnx/records.h"
#include "runtime/dialects/onnx/versions.h"

namespace rulec::onnx_format {
namespace {

llvm::Error fixSizes(Model& model, const prepare::Sizes& sizes) {
  llvm::Expected<prepare::ResolvedSizes> resolved = prepare::resolveSizes(model, sizes);
  if (!resolved)
    return resolved.takeError();
  for (const auto& [input, type] : llvm::zip_equal(model.mainGraph().inputs(), resolved->inputTypes))
    input->type = type;
  // Nothing infers the results of an unknown op, so they must follow by name.
  for (const Node& node : model.mainGraph().nodes())
    for (Value& result : node.results())
      result.type = resolved->substitute(result.type, model.dims());
  if (ModelRecord* record = recordOf(model))
    record->hasStaleShapes = true;
  model.isModified = true;
  return llvm::Error::success();
}

void freeze(Graph& graph) {
  for (Value* input : graph.inputs().vec()) {
    Node& old = *input->producer();
    if (!old.inputDefault())
      continue;
    Node& constant = graph.model().createConstant(graph, *old.inputDefault());
    constant.record = old.record;
    constant.result()->name = input->name;
    constant.result()->record = input->record;
    graph.insertBefore(old, constant);
    input->moveUsesTo(*constant.result());
    graph.erase(old);
    graph.model().isModified = true;
  }
}

} // namespace

llvm::Error checkPreparation(const Model& model, const prepare::Preparation& preparation) {
  if (preparation.opset)
    if (llvm::Error error = checkOpsetExists(*preparation.opset))
      return error;
  return prepare::resolveSizes(model, preparation.sizes).takeError();
}

llvm::Error applyPreparation(Model& model, const prepare::Preparation& preparation) {
  if (preparation.trustsShapes)
    trustClaims(model);
  if (!preparation.sizes.empty())
    if (llvm::Error error = fixSizes(model, preparation.sizes))
      return error;
  if (preparation.freezes)
    freeze(model.mainGraph());
  // Last, since an older opset may need a size or a constant that the other steps have fixed.
  return preparation.opset ? convertOpset(model, *preparation.opset) : llvm::Error::success();
}

} // namespace rulec::onnx_format
