#include "runtime/dialects/onnx/dtypes.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::onnx_format {
namespace {

struct ElementType {
  DType dtype;
  llvm::StringLiteral name;
};

/// Indexed by `TensorProto.DataType`.
constexpr ElementType elementTypes[] = {
    {DType::Unknown, "undefined"},
    {DType::F32, "float"},
    {DType::U8, "uint8"},
    {DType::I8, "int8"},
    {DType::U16, "uint16"},
    {DType::I16, "int16"},
    {DType::I32, "int32"},
    {DType::I64, "int64"},
    {DType::String, "string"},
    {DType::Bool, "bool"},
    {DType::F16, "float16"},
    {DType::F64, "double"},
    {DType::U32, "uint32"},
    {DType::U64, "uint64"},
    {DType::C64, "complex64"},
    {DType::C128, "complex128"},
    {DType::BF16, "bfloat16"},
    {DType::F8E4M3FN, "float8e4m3fn"},
    {DType::F8E4M3FNUZ, "float8e4m3fnuz"},
    {DType::F8E5M2, "float8e5m2"},
    {DType::F8E5M2FNUZ, "float8e5m2fnuz"},
    {DType::U4, "uint4"},
    {DType::I4, "int4"},
    {DType::F4E2M1, "float4e2m1"},
    {DType::F8E8M0, "float8e8m0"},
    {DType::U2, "uint2"},
    {DType::I2, "int2"},
};

} // namespace

std::optional<DType> dtypeFromCode(int64_t code) {
  if (code < 0 || code >= std::ssize(elementTypes))
    return std::nullopt;
  return elementTypes[code].dtype;
}

int32_t codeOf(DType dtype) {
  for (const auto [code, type] : llvm::enumerate(elementTypes))
    if (type.dtype == dtype)
      return static_cast<int32_t>(code);
  return 0;
}

DType dtypeOfTypeString(llvm::StringRef type) {
  if (type.consume_front("tensor(") && type.consume_back(")"))
    for (const ElementType& candidate : elementTypes)
      if (candidate.name == type)
        return candidate.dtype;
  return DType::Opaque;
}

} // namespace rulec::onnx_format
