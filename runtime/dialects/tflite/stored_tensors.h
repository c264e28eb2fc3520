// The numbers of the stored tensors that rules cannot read.
#pragma once

#include "runtime/dialects/tflite/catalog.h"

namespace rulec::tflite_format {

/// A sparse tensor with its zeros, or one that has a scale for each block as the floats that it stands for.
/// Nothing for any other, or if its description does not fit its bytes.
std::optional<Tensor> storedTensorOf(const Value& input, const Catalog& catalog);

} // namespace rulec::tflite_format
