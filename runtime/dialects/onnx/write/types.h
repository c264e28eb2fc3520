#pragma once

#include "runtime/dialects/onnx/wire/encoder.h"
#include "runtime/ir/graph.h"

namespace rulec::onnx_format {

/// The fields of a `ValueInfoProto`: those of `declared`, which may be empty, under `name`. Unless `type`
/// is unknown, it takes the place of the declared one.
void encodeValueInfo(Encoder& out, llvm::StringRef name, llvm::StringRef declared, const Type& type,
                     const DimTable& dims);

/// Likewise with the type in `declared`, in which each size that has a name becomes unknown.
void encodeValueInfoWithoutSizeNames(Encoder& out, llvm::StringRef name, llvm::StringRef declared);

/// What `encodeValueInfo` gives after the name, where nothing was declared.
void encodeTypeField(Encoder& out, const Type& type, const DimTable& dims);

} // namespace rulec::onnx_format
