#include "runtime/dialects/onnx/write/types.h"

#include "runtime/dialects/onnx/dialect/inference.h"
#include "runtime/dialects/onnx/dtypes.h"
#include "runtime/dialects/onnx/wire/fields.h"

namespace rulec::onnx_format {
namespace {

void encodeDim(Encoder& out, Dim dim, const DimTable& dims) {
  if (dim.isNumber())
    out.integer(DimField::Value, dim.value());
  else if (const std::optional<llvm::StringRef> symbol = dims.symbolName(dim))
    out.bytes(DimField::Param, *symbol);
  else if (!dims.isAnonymous(dim))
    out.bytes(DimField::Param, dims.str(dim));
}

void encodeType(Encoder& out, const Type& type, const DimTable& dims) {
  if (type.dtype == DType::Opaque)
    return out.raw(encodeDescribedType(type.opaque));
  out.message(TypeField::Tensor, [&] {
    out.integer(TensorTypeField::ElementType, codeOf(type.dtype));
    if (type.hasRank)
      out.message(TensorTypeField::Shape, [&] {
        for (const Dim dim : type.shape)
          out.message(ShapeField::Dim, [&] { encodeDim(out, dim, dims); });
      });
  });
}

} // namespace

void encodeValueInfo(Encoder& out, llvm::StringRef name, llvm::StringRef declared, const Type& type,
                     const DimTable& dims) {
  out.bytes(ValueInfoField::Name, name);
  if (type.dtype == DType::Unknown)
    return out.copyExcept(declared, {ValueInfoField::Name});
  out.message(ValueInfoField::Type, [&] { encodeType(out, type, dims); });
  out.copyExcept(declared, {ValueInfoField::Name, ValueInfoField::Type});
}

} // namespace rulec::onnx_format
