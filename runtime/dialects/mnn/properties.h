// What a value has besides its type: its memory format and its quantization.
#pragma once

#include "runtime/dialects/mnn/catalog.h"

namespace rulec::mnn_format {

llvm::ArrayRef<Parameter> properties();
/// Those of them that make up a `TensorQuantInfo`.
llvm::ArrayRef<Parameter> quantizationProperties();
/// The flags that inference raises.
llvm::ArrayRef<Parameter> derivedProperties();
void dropDerivedProperties(Value& value);

/// A member of `MNN_DATA_FORMAT`; empty if it is not known.
llvm::StringRef formatOf(const Value& value);
void setFormat(Value& value, llvm::StringRef format);

/// Whether the format holds whatever format a caller passes the inputs in.
bool hasFixedFormat(const Value& value);
void setFormatFixed(Value& value);

/// See fused_moves.h.
void setMayFuseWrongly(Value& value);

double scaleOf(const Value& value);
/// Whether the value is quantized, or may get the scale of another.
bool mayBeRounded(const Value& value);
/// Makes the scale NaN, which is never written.
void setScaleUnknown(Value& value);
bool isScaleUnknown(const Value& value);

/// Whether the readers of `old` would see the same quantization and format in `substitute`, as far as is
/// known.
bool propertiesAgree(const Value& old, const Value& substitute);

/// `info` is a `TensorQuantInfo`.
void readQuantization(const Table& info, Value& value);
/// Null if the value sets none of it.
llvm::Expected<const Table*> writeQuantization(const Value& value, Arena& arena);

} // namespace rulec::mnn_format
