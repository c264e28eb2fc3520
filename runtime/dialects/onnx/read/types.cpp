#include "runtime/dialects/onnx/read/types.h"

#include "runtime/dialects/onnx/dialect/inference.h"
#include "runtime/dialects/onnx/dtypes.h"
#include "runtime/dialects/onnx/wire/fields.h"

namespace rulec::onnx_format {
namespace {

Dim sizeFrom(int64_t number) { return number < 0 ? Dim() : Dim::number(number); }

Dim readDim(llvm::StringRef proto, DimTable& dims) {
  Dim dim;
  for (const Field& field : Fields(proto)) {
    if (field.number == DimField::Value)
      dim = sizeFrom(field.integer);
    else if (field.number == DimField::Param)
      dim =
          field.bytes.empty() || field.bytes == "?" || field.bytes == "-1" ? Dim() : dims.symbol(field.bytes);
  }
  return dim.isUnknown() ? dims.anonymousSymbol() : dim;
}

DType readDType(llvm::StringRef message, uint32_t number) {
  return dtypeFromCode(integerField(message, number)).value_or(DType::Unknown);
}

} // namespace

Type readDeclaredType(llvm::StringRef valueInfo, Trust trust, DimTable& dims) {
  const llvm::StringRef type = bytesField(valueInfo, ValueInfoField::Type);
  if (type.empty() || trust == Trust::Nothing)
    return {};
  const std::optional<Field> tensor = findField(type, TypeField::Tensor);
  if (!tensor) {
    const Name description = describeType(type);
    return description ? Type::described(description) : Type();
  }

  const DType dtype = readDType(tensor->bytes, TensorTypeField::ElementType);
  const std::optional<Field> declaredShape = findField(tensor->bytes, TensorTypeField::Shape);
  if (!declaredShape || trust == Trust::DType)
    return Type::unranked(dtype);
  llvm::SmallVector<Dim, 8> shape;
  for (const Field& field : Fields(declaredShape->bytes))
    if (field.number == ShapeField::Dim)
      shape.push_back(trust >= Trust::Sizes ? readDim(field.bytes, dims) : Dim());
  return shape.empty() && trust != Trust::Everything ? Type::unranked(dtype)
                                                     : Type::ranked(dtype, shape, dims);
}

bool contradicts(llvm::StringRef valueInfo, const Type& type) {
  const llvm::StringRef tensor = bytesField(bytesField(valueInfo, ValueInfoField::Type), TypeField::Tensor);
  const std::optional<Field> shape = findField(tensor, TensorTypeField::Shape);
  if (!shape || !type.hasRank)
    return false;
  size_t rank = 0;
  for (const Field& dim : Fields(shape->bytes)) {
    if (dim.number != ShapeField::Dim)
      continue;
    const Dim known = rank < type.shape.size() ? type.shape[rank] : Dim();
    const std::optional<Field> declared = findField(dim.bytes, DimField::Value);
    if (declared && known.isNumber() && declared->integer >= 0 && declared->integer != known.value())
      return true;
    ++rank;
  }
  return rank != type.shape.size();
}

Type readSparseType(llvm::StringRef sparseTensor, DimTable& dims) {
  llvm::SmallVector<Dim, 8> shape;
  for (const Field& field : Fields(sparseTensor))
    if (field.number == SparseTensorField::Dims)
      forEachInteger(field, [&](int64_t extent) { shape.push_back(sizeFrom(extent)); });
  return Type::ranked(readDType(bytesField(sparseTensor, SparseTensorField::Values), TensorField::DataType),
                      shape, dims);
}

} // namespace rulec::onnx_format
