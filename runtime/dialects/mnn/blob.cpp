#include "runtime/dialects/mnn/blob.h"

#include "runtime/support/error.h"

namespace rulec::mnn_format {
namespace {

struct Element {
  DType dtype;
  llvm::StringRef dataType;
  llvm::StringRef field;
};

constexpr Element elements[] = {{DType::F32, "DT_FLOAT", "float32s"},
                                {DType::I32, "DT_INT32", "int32s"},
                                {DType::I8, "DT_INT8", "int8s"},
                                {DType::U8, "DT_UINT8", "uint8s"}};

/// Null if there is none.
const Element* elementOf(DType dtype) {
  const auto* found = llvm::find_if(elements, [&](const Element& element) { return element.dtype == dtype; });
  return found == std::end(elements) ? nullptr : found;
}

std::optional<Tensor> shaped(const Table& blob, DType dtype, llvm::StringRef bytes) {
  const auto dims = blob.scalars("dims").integers();
  if (Tensor::byteSize(dtype, dims) != bytes.size())
    return std::nullopt;
  return Tensor::view(dtype, dims, bytes);
}

} // namespace

DType dtypeOf(llvm::StringRef dataType) {
  for (const Element& element : elements)
    if (element.dataType == dataType)
      return element.dtype;
  return DType::Unknown;
}

llvm::Expected<llvm::StringRef> dataTypeOf(DType dtype) {
  if (const Element* element = elementOf(dtype))
    return element->dataType;
  return failure("its dtype must be f32, i32, i8 or u8");
}

Type declaredType(const Table& input, DimTable& table) {
  const DType dtype = dtypeOf(memberIn(input, "dtype"));
  llvm::SmallVector<Dim> dims;
  for (const int64_t size : input.scalars("dims").integers())
    dims.push_back(size > 0 ? Dim::number(size) : Dim());
  // Converters write no dims for an unknown rank as for a scalar.
  return dims.empty() ? Type::unranked(dtype) : Type::ranked(dtype, dims, table);
}

std::optional<Tensor> constantIn(const Table& blob, std::optional<llvm::StringRef> stored) {
  const Element* element = elementOf(dtypeOf(memberIn(blob, "dataType")));
  const llvm::StringRef format = memberIn(blob, "dataFormat");
  if (!element || (format != "NCHW" && format != "NHWC"))
    return std::nullopt;
  return shaped(blob, element->dtype, stored.value_or(blob.bytes(element->field)));
}

Tensor elementsIn(const Table* blob) {
  for (const Element& element : elements) {
    const flatbuffer::Scalars filled = blob ? blob->scalars(element.field) : flatbuffer::Scalars();
    if (!filled.empty())
      return shaped(*blob, element.dtype, filled.bytes)
          .value_or(Tensor::view(element.dtype, {static_cast<int64_t>(filled.size())}, filled.bytes));
  }
  return Tensor::view(DType::F32, {0}, "");
}

llvm::Expected<Table*> toBlob(const Tensor& tensor, Arena& arena) {
  llvm::Expected<llvm::StringRef> dataType = dataTypeOf(tensor.dtype());
  if (!dataType)
    return dataType.takeError();
  if (!llvm::all_of(tensor.shape(), llvm::isInt<32>))
    return failure("its dims must fit 32 bits");
  Table& blob = Table::create(layoutOf("Blob"), arena);
  blob.setIntegers("dims", tensor.shape(), arena);
  setMember(blob, "dataType", *dataType);
  blob.setBytes(elementOf(tensor.dtype())->field, tensor.bytes());
  return &blob;
}

} // namespace rulec::mnn_format
