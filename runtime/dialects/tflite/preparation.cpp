#include "runtime/dialects/tflite/preparation.h"

#include "runtime/dialects/tflite/sizes.h"
#include "runtime/support/error.h"

namespace rulec::tflite_format {
namespace {

llvm::Expected<std::vector<Resizing>> resolveResizings(const Model& model, const prepare::Sizes& sizes) {
  const std::vector<Value*> inputs = resizableInputs(model);
  std::vector<Resizing> resizings;
  for (const auto& [name, extents] : sizes.shapes) {
    if (llvm::Error error = prepare::findInput(inputs, name).takeError())
      return error;
    // Several signatures may have an input of one name.
    for (Value* input : inputs) {
      if (input->name != name)
        continue;
      if (llvm::Error error = prepare::checkRank(*input, input->type, extents.size()))
        return error;
      resizings.push_back({input, extents});
    }
  }
  return resizings;
}

} // namespace

llvm::Error checkPreparation(const Model& model, const prepare::Preparation& preparation) {
  if (preparation.opset || preparation.freezes || preparation.trustsShapes || !preparation.sizes.dims.empty())
    return failure(
        "only an ONNX model can be frozen, converted or given sizes by the names of dims, and this one is {}",
        model.dialect().name());
  return resolveResizings(model, preparation.sizes).takeError();
}

llvm::Error applyPreparation(Model& model, const prepare::Preparation& preparation) {
  return resizeInputs(model, llvm::cantFail(resolveResizings(model, preparation.sizes)));
}

} // namespace rulec::tflite_format
