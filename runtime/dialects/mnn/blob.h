// Between MNN's `Blob` and `Input` tables, and tensors and types.
#pragma once

#include "runtime/dialects/mnn/catalog.h"

namespace rulec::mnn_format {

/// Unknown for the members of `DataType` that the runtime holds as another.
DType dtypeOf(llvm::StringRef dataType);
llvm::Expected<llvm::StringRef> dataTypeOf(DType dtype);

/// `input` is an `Input` table.
Type declaredType(const Table& input, DimTable& table);

/// What a Const op holds. Nothing if its elements are packed, of another dtype or not as many as its dims
/// say. `stored` stands in for the elements if they are in the side file.
std::optional<Tensor> constantIn(const Table& blob, std::optional<llvm::StringRef> stored);

/// The elements of whichever vector is filled, since importers leave the dims and dtype of an attribute's
/// blob unset. An empty tensor if there are none, or `blob` is null.
Tensor elementsIn(const Table* blob);

/// Refers to the tensor's bytes.
llvm::Expected<Table*> toBlob(const Tensor& tensor, Arena& arena);

} // namespace rulec::mnn_format
