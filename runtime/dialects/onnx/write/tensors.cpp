#include "runtime/dialects/onnx/write/tensors.h"

#include "runtime/dialects/onnx/dtypes.h"
#include "runtime/dialects/onnx/wire/fields.h"
#include "runtime/tensor/strings.h"

namespace rulec::onnx_format {
namespace {

/// Smaller tensors stay inside, where ONNX's shape inference can read them.
constexpr size_t smallestSpilledBytes = 1024;

/// Runtimes map a large tensor if it starts on a page.
uint64_t alignmentFor(size_t bytes) { return bytes >= size_t{1} << 16 ? 4096 : 64; }

void encodeEntry(Encoder& out, llvm::StringRef key, llvm::StringRef value) {
  out.message(TensorField::ExternalData, [&] {
    out.bytes(EntryField::Key, key);
    out.bytes(EntryField::Value, value);
  });
}

void encodeElements(Encoder& out, const Tensor& tensor, DataFile* dataFile) {
  if (dataFile) {
    encodeEntry(out, "location", dataFile->location());
    encodeEntry(out, "offset", std::to_string(dataFile->place(tensor.bytes())));
    encodeEntry(out, "length", std::to_string(tensor.bytes().size()));
    out.integer(TensorField::DataLocation, externalLocation);
  } else if (tensor.dtype() == DType::String) {
    forEachStringElement(tensor,
                         [&](llvm::StringRef element) { out.borrowBytes(TensorField::StringData, element); });
  } else {
    out.borrowBytes(TensorField::RawData, tensor.bytes());
  }
}

bool concernsElements(uint32_t number) {
  return llvm::is_contained<uint32_t>({TensorField::FloatData, TensorField::Int32Data,
                                       TensorField::StringData, TensorField::Int64Data, TensorField::RawData,
                                       TensorField::DoubleData, TensorField::Uint64Data,
                                       TensorField::ExternalData, TensorField::DataLocation},
                                      number);
}

} // namespace

bool DataFile::takes(const Tensor& tensor, llvm::StringRef original) const {
  if (tensor.dtype() == DType::String || tensor.bytes().empty())
    return false;
  return isExternal(original) ||
         (tensor.bytes().size() >= smallestSpilledBytes && (original.empty() || spill_ == Spill::AllTensors));
}

uint64_t DataFile::place(llvm::StringRef bytes) {
  const auto [entry, isNew] =
      offsets_.try_emplace({bytes.data(), bytes.size()}, llvm::alignTo(size_, alignmentFor(bytes.size())));
  if (isNew)
    size_ = entry->second + bytes.size();
  return entry->second;
}

void DataFile::write(llvm::raw_ostream& stream) const {
  uint64_t written = 0;
  for (const auto& [bytes, offset] : offsets_) {
    stream.write_zeros(offset - written).write(bytes.first, bytes.second);
    written = offset + bytes.second;
  }
}

void encodeTensor(Encoder& out, const Tensor& tensor, std::optional<llvm::StringRef> name,
                  llvm::StringRef original, DataFile* dataFile) {
  if (dataFile && !dataFile->takes(tensor, original))
    dataFile = nullptr;
  const bool keepsElements = !original.empty() && !dataFile && !isExternal(original);

  if (original.empty()) {
    for (const int64_t extent : tensor.shape())
      out.integer(TensorField::Dims, extent);
    out.integer(TensorField::DataType, codeOf(tensor.dtype()));
    if (name)
      out.bytes(TensorField::Name, *name);
  }
  for (const Field& field : Fields(original)) {
    if (name && field.number == TensorField::Name)
      out.bytes(TensorField::Name, *name);
    else if (keepsElements || !concernsElements(field.number))
      out.borrow(field.encoded);
  }
  if (!keepsElements)
    encodeElements(out, tensor, dataFile);
}

void encodeSparseTensor(Encoder& out, llvm::StringRef name, llvm::StringRef original) {
  out.message(SparseTensorField::Values, [&] {
    out.bytes(TensorField::Name, name);
    out.copyExcept(bytesField(original, SparseTensorField::Values), {TensorField::Name});
  });
  out.copyExcept(original, {SparseTensorField::Values});
}

} // namespace rulec::onnx_format
