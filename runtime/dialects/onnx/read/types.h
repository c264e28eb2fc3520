#pragma once

#include "runtime/ir/type.h"

namespace rulec::onnx_format {

/// How much of a declared type to believe. Tools that edit models often leave stale sizes behind.
enum class Trust : uint8_t { Nothing, DType, DTypeAndRank, Sizes, Everything };

/// The type in a `ValueInfoProto`. Short of `Trust::Everything`, rank 0 is not believed, because exporters
/// also write it where they do not know the rank.
Type readDeclaredType(llvm::StringRef valueInfo, Trust trust, DimTable& dims);

/// Whether a `ValueInfoProto` gives another rank than `type` has, or another number for a size.
bool contradicts(llvm::StringRef valueInfo, const Type& type);

/// The dense type of a `SparseTensorProto`.
Type readSparseType(llvm::StringRef sparseTensor, DimTable& dims);

} // namespace rulec::onnx_format
