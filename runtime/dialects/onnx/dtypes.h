// ONNX's numbers and names for element types.
#pragma once

#include "runtime/tensor/dtype.h"

namespace rulec::onnx_format {

/// 0, ONNX's "undefined", is `DType::Unknown`. Nothing for a number that ONNX does not assign.
std::optional<DType> dtypeFromCode(int64_t code);
/// 0 for a dtype that ONNX lacks.
int32_t codeOf(DType dtype);
/// The dtype of a type string such as `tensor(float)`; `DType::Opaque` for what is not a tensor.
DType dtypeOfTypeString(llvm::StringRef type);

} // namespace rulec::onnx_format
