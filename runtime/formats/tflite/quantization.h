// A tensor's quantization as the properties of its value.
#pragma once

#include "runtime/formats/tflite/catalog.h"

namespace rulec::tflite_format {

llvm::ArrayRef<Parameter> quantizationProperties();

/// Whether it is quantized by more than the properties can tell, such as a scale for each block.
bool hasOpaqueQuantization(const Value& value);
bool isQuantized(const Value& value);
bool isQuantizedPerAxis(const Value& value);

void readQuantization(const Table& tensor, Value& value, Arena& arena);

/// Changes what `tensor` says only where the properties differ from it.
llvm::Error writeQuantization(const Value& value, Table& tensor, Arena& arena);

} // namespace rulec::tflite_format
