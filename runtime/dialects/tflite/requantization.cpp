#include "runtime/dialects/tflite/requantization.h"

#include "runtime/dialects/tflite/quantization.h"
#include "runtime/dialects/tflite/records.h"
#include "runtime/support/error.h"

#include <cmath>

namespace rulec::tflite_format {
namespace {

bool hasNewScales(const Value& value) {
  const TensorRecord* record = recordOf(value);
  if (!record)
    return false;
  const auto scales = fromWord<List<Word>>(toWord(Quantization::of(value).scale));
  const Table* stored = record->table->table("quantization");
  if (!stored)
    return !scales.empty();
  const flatbuffer::Scalars old = stored->scalars("scale");
  return old.size() != scales.size() || llvm::any_of(llvm::enumerate(scales.array()), [&](const auto& scale) {
           return old.word(scale.index()) != scale.value();
         });
}

} // namespace

llvm::Error checkRequantization(const Value& before, const Value& after) {
  if (hasOpaqueQuantization(before) || hasOpaqueQuantization(after))
    return failure("opaque quantization comes from a file, and stays as it is");
  const DType dtype = after.type.dtype;
  if (isQuantized(before) && !isQuantized(after) && !isFloat(dtype))
    return failure("it is {} and would lose its scale", spelling(dtype));
  if (!isQuantized(before) && isQuantized(after) && !isInteger(dtype))
    return failure("only integers can get a scale");

  const Quantization old = Quantization::of(before);
  const Quantization now = Quantization::of(after);
  if (!llvm::all_of(now.scale.array(), [](double scale) { return scale > 0 && std::isfinite(scale); }))
    return failure("a scale must be positive and finite");
  // What the model lacked before is taken as it is.
  const bool keepsCounts =
      now.scale.size() == old.scale.size() && now.zeroPoint.size() == old.zeroPoint.size();
  if (now.scale.size() != now.zeroPoint.size() && !keepsCounts)
    return failure("it needs a `zero_point` for each `scale`");
  if (!scalesFitAxis(after))
    return failure("its `quantized_dimension` must be an axis with one element for each scale");
  return llvm::Error::success();
}

bool touchesNewScales(const Node& node) {
  return llvm::any_of(node.results(), hasNewScales) || llvm::any_of(node.operands(), [](const Use& use) {
           return use.value() && hasNewScales(*use.value());
         });
}

} // namespace rulec::tflite_format
