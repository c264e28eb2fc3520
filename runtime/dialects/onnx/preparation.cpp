#include "runtime/job/prepare/prepare.h"

#include "runtime/dialects/onnx/onnx.h"
#include "runtime/dialects/onnx/opset/convert.h"
#include "runtime/dialects/onnx/read/claims.h"
#include "runtime/dialects/onnx/records.h"
#include "runtime/dialects/onnx/versions.h"
#include "runtime/dialects/tflite/sizes.h"
#include "runtime/dialects/tflite/tflite.h"
#include "runtime/support/error.h"

namespace rulec::prepare {
namespace {

llvm::Error fixSizes(Model& model, const Sizes& sizes) {
  llvm::Expected<ResolvedSizes> resolved = resolveSizes(model, sizes);
  if (!resolved)
    return resolved.takeError();
  for (const auto& [input, type] : llvm::zip_equal(model.mainGraph().inputs(), resolved->inputTypes))
    input->type = type;
  // Nothing infers the results of an unknown op, so they must follow by name.
  for (const Node& node : model.mainGraph().nodes())
    for (Value& result : node.results())
      result.type = resolved->substitute(result.type, model.dims());
  if (onnx_format::ModelRecord* record = onnx_format::recordOf(model))
    record->hasStaleShapes = true;
  model.isModified = true;
  return llvm::Error::success();
}

bool isTFLite(const Model& model) {
  using tflite_format::Flavor;
  return llvm::is_contained(
      {&tflite_format::dialect(Flavor::TFLite), &tflite_format::dialect(Flavor::Circle)}, &model.dialect());
}

llvm::Expected<std::vector<tflite_format::Resizing>> resolveResizings(const Model& model,
                                                                      const Sizes& sizes) {
  const std::vector<Value*> inputs = tflite_format::resizableInputs(model);
  std::vector<tflite_format::Resizing> resizings;
  for (const auto& [name, extents] : sizes.shapes) {
    if (llvm::Error error = findInput(inputs, name).takeError())
      return error;
    // Several signatures may have an input of one name.
    for (Value* input : inputs) {
      if (input->name != name)
        continue;
      if (llvm::Error error = checkRank(*input, input->type, extents.size()))
        return error;
      resizings.push_back({input, extents});
    }
  }
  return resizings;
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

llvm::Error checkPreparation(const Model& model, const Preparation& preparation) {
  if (preparation.empty())
    return llvm::Error::success();
  if (isTFLite(model) && !preparation.opset && !preparation.freezes && !preparation.trustsShapes &&
      preparation.sizes.dims.empty())
    return resolveResizings(model, preparation.sizes).takeError();
  if (&model.dialect() != &onnx_format::dialect())
    return failure("only an ONNX model can be frozen, converted or given {}, and this one is {}",
                   isTFLite(model) ? "sizes by the names of dims" : "sizes", model.dialect().name());
  if (preparation.opset)
    if (llvm::Error error = onnx_format::checkOpsetExists(*preparation.opset))
      return error;
  return resolveSizes(model, preparation.sizes).takeError();
}

llvm::Error prepareModel(std::unique_ptr<Model>& model, const Preparation& preparation) {
  if (llvm::Error error = checkPreparation(*model, preparation))
    return error;
  if (isTFLite(*model))
    return tflite_format::resizeInputs(*model, llvm::cantFail(resolveResizings(*model, preparation.sizes)));
  if (preparation.trustsShapes)
    onnx_format::trustClaims(*model);
  if (!preparation.sizes.empty())
    if (llvm::Error error = fixSizes(*model, preparation.sizes))
      return error;
  if (preparation.freezes)
    freeze(model->mainGraph());
  // Last, since an older opset may need a size or a constant that the other steps have fixed.
  return preparation.opset ? onnx_format::convertOpset(*model, *preparation.opset) : llvm::Error::success();
}

} // namespace rulec::prepare
