// What a value has besides its type: its memory format and its quantization.
#pragma once

#include "runtime/formats/mnn/catalog.h"

namespace rulec::mnn_format {

llvm::ArrayRef<Parameter> properties();

/// A member of `MNN_DATA_FORMAT`; empty if it is not known.
llvm::StringRef formatOf(const Value& value);
void setFormat(Value& value, llvm::StringRef format);

/// Equal quantization, and formats that are not known to differ.
bool propertiesAgree(const Value& a, const Value& b);

/// `info` is a `TensorQuantInfo`.
void readQuantization(const Table& info, Value& value);
/// Null if the value sets none of it.
llvm::Expected<const Table*> writeQuantization(const Value& value, Arena& arena);

} // namespace rulec::mnn_format
