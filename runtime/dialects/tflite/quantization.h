// A tensor's quantization as the properties of its value.
#pragma once

#include "runtime/dialects/tflite/catalog.h"

namespace rulec::tflite_format {

llvm::ArrayRef<Parameter> quantizationProperties();

/// Whether it is quantized by more than the properties can tell, such as a scale for each block.
bool hasOpaqueQuantization(const Value& value);
bool isQuantized(const Value& value);
bool isQuantizedPerAxis(const Value& value);
/// False if it has several scales, and its axis is sure not to have that many elements.
bool scalesFitAxis(const Value& value);

/// What the properties hold. Both lists are empty if a value is not quantized.
struct Quantization {
  List<double> scale;
  List<int64_t> zeroPoint;
  int64_t axis = 0;

  static Quantization of(const Value& value);
  void giveTo(Value& value) const;
  /// Whether each stored number means the same under both.
  bool operator==(const Quantization& other) const;
};

void readQuantization(const Table& tensor, Value& value, Arena& arena);

/// Changes what `tensor` says only where the properties differ from it.
llvm::Error writeQuantization(const Value& value, Table& tensor, Arena& arena);

} // namespace rulec::tflite_format
