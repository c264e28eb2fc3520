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

/// Copies `message`, but lets `encode` give the contents of each field that has `number`.
void copyEditing(Encoder& out, llvm::StringRef message, uint32_t number,
                 llvm::function_ref<void(llvm::StringRef)> encode) {
  for (const Field& field : Fields(message))
    if (field.number == number)
      out.message(number, [&] { encode(field.bytes); });
    else
      out.raw(field.encoded);
}

void copyTypeWithoutSizeNames(Encoder& out, llvm::StringRef type) {
  const auto copyInner = [&](llvm::StringRef inner) { copyTypeWithoutSizeNames(out, inner); };
  const auto copyDim = [&](llvm::StringRef dim) { out.copyExcept(dim, {DimField::Param}); };
  const auto copyShape = [&](llvm::StringRef shape) { copyEditing(out, shape, ShapeField::Dim, copyDim); };
  for (const Field& field : Fields(type)) {
    if (field.number == TypeField::Tensor || field.number == TypeField::SparseTensor)
      out.message(field.number, [&] { copyEditing(out, field.bytes, TensorTypeField::Shape, copyShape); });
    else if (field.number == TypeField::Sequence || field.number == TypeField::Optional)
      out.message(field.number, [&] { copyEditing(out, field.bytes, WrapperTypeField::Element, copyInner); });
    else if (field.number == TypeField::Map)
      out.message(field.number, [&] { copyEditing(out, field.bytes, MapTypeField::Value, copyInner); });
    else
      out.raw(field.encoded);
  }
}

} // namespace

void encodeValueInfoWithoutSizeNames(Encoder& out, llvm::StringRef name, llvm::StringRef declared) {
  out.bytes(ValueInfoField::Name, name);
  if (const std::optional<Field> type = findField(declared, ValueInfoField::Type))
    out.message(ValueInfoField::Type, [&] { copyTypeWithoutSizeNames(out, type->bytes); });
  out.copyExcept(declared, {ValueInfoField::Name, ValueInfoField::Type});
}

void encodeTypeField(Encoder& out, const Type& type, const DimTable& dims) {
  out.message(ValueInfoField::Type, [&] { encodeType(out, type, dims); });
}

void encodeValueInfo(Encoder& out, llvm::StringRef name, llvm::StringRef declared, const Type& type,
                     const DimTable& dims) {
  out.bytes(ValueInfoField::Name, name);
  if (type.dtype == DType::Unknown)
    return out.copyExcept(declared, {ValueInfoField::Name});
  encodeTypeField(out, type, dims);
  out.copyExcept(declared, {ValueInfoField::Name, ValueInfoField::Type});
}

} // namespace rulec::onnx_format
