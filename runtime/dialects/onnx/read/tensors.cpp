#include "runtime/dialects/onnx/read/tensors.h"

#include "runtime/dialects/onnx/dtypes.h"
#include "runtime/dialects/onnx/wire/fields.h"
#include "runtime/io/files/files.h"
#include "runtime/support/error.h"
#include "runtime/tensor/strings.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace rulec::onnx_format {
namespace {

namespace path = llvm::sys::path;

struct Header {
  DType dtype = DType::Unknown;
  Tensor::Shape shape;
  /// For strings, their number.
  size_t size = 0;
};

llvm::Error checkSize(const Header& header, uint64_t actual) {
  if (actual == header.size)
    return llvm::Error::success();
  return failure("it holds {} {}, but {}[{}] takes {}", actual,
                 header.dtype == DType::String ? "strings" : "bytes", spelling(header.dtype),
                 fmt::join(header.shape, ", "), header.size);
}

llvm::Expected<Tensor> viewRawData(const Header& header, llvm::StringRef bytes) {
  if (llvm::Error error = checkSize(header, bytes.size()))
    return error;
  return Tensor::view(header.dtype, header.shape, bytes);
}

llvm::Expected<Tensor> readStrings(llvm::StringRef proto, const Header& header) {
  std::string bytes;
  size_t count = 0;
  for (const Field& field : Fields(proto)) {
    if (field.number == TensorField::StringData) {
      appendStringElement(bytes, field.bytes);
      ++count;
    }
  }
  if (llvm::Error error = checkSize(header, count))
    return error;
  return Tensor::copy(DType::String, header.shape, bytes);
}

/// A packed list of floats is laid out like raw data.
llvm::Expected<Tensor> readFloats(llvm::StringRef proto, uint32_t number, const Header& header) {
  llvm::SmallVector<llvm::StringRef, 1> runs;
  for (const Field& field : Fields(proto))
    if (field.number == number)
      runs.push_back(field.bytes);
  if (runs.size() == 1)
    return viewRawData(header, runs.front());
  const std::string joined = llvm::join(runs, "");
  if (llvm::Error error = checkSize(header, joined.size()))
    return error;
  return Tensor::copy(header.dtype, header.shape, joined);
}

/// Each integer holds the bits of one element or, where those are narrower than a byte, one packed byte.
llvm::Expected<Tensor> readIntegers(llvm::StringRef proto, uint32_t number, const Header& header) {
  const size_t width = llvm::divideCeil(bitWidth(header.dtype), 8);
  std::string bytes;
  for (const Field& field : Fields(proto))
    if (field.number == number)
      forEachInteger(field, [&](int64_t bits) {
        if (header.dtype == DType::Bool)
          bits = bits != 0;
        bytes.append(reinterpret_cast<const char*>(&bits), width);
      });
  if (llvm::Error error = checkSize(header, bytes.size()))
    return error;
  return Tensor::copy(header.dtype, header.shape, bytes);
}

llvm::Expected<llvm::StringRef> dataFileAt(llvm::StringRef location, ModelRecord& record) {
  if (location.empty())
    return failure("its external data has no location");
  if (!record.folder)
    return failure("its data is in the file {:?}, but the model was not read from a folder", location);
  if (location.contains('\0'))
    return failure("its data file {:?} has no valid name", location);

  llvm::SmallString<256> file(path::is_absolute(location) ? "" : *record.folder);
  path::append(file, location);
  path::remove_dots(file);
  if (const auto found = record.dataFiles.find(file); found != record.dataFiles.end())
    return found->second.bytes();
  auto mapped = mapDataFile(file, record.path.empty() ? *record.folder + "/model" : record.path,
                            record.allowsOutsideData);
  if (!mapped)
    return failure("cannot read its data file {:?}: {}", location, llvm::toString(mapped.takeError()));
  return (record.dataFiles[file] = std::move(*mapped)).bytes();
}

llvm::Expected<Tensor> readExternal(llvm::StringRef proto, const Header& header, ModelRecord& record) {
  llvm::StringRef location;
  uint64_t offset = 0;
  uint64_t length = 0;
  for (const Field& field : Fields(proto)) {
    if (field.number != TensorField::ExternalData)
      continue;
    const llvm::StringRef key = bytesField(field.bytes, EntryField::Key);
    const llvm::StringRef value = bytesField(field.bytes, EntryField::Value);
    if (key == "location")
      location = value;
    else if ((key == "offset" && value.getAsInteger(10, offset)) ||
             (key == "length" && value.getAsInteger(10, length)))
      return failure("the {} of its external data, {:?}, is not a number of bytes", key, value);
  }
  // To ONNX Runtime a length of 0 says as little as none.
  if (length == 0)
    length = header.size;

  llvm::Expected<llvm::StringRef> file = dataFileAt(location, record);
  if (!file)
    return file.takeError();
  if (length > file->substr(offset).size())
    return failure("its data file {:?} is too short: it has {} bytes, but {} are needed at offset {}",
                   location, file->size(), length, offset);
  return viewRawData(header, file->substr(offset, length));
}

} // namespace

llvm::Expected<Tensor> readTensor(llvm::StringRef proto, ModelRecord& record) {
  Header header;
  int64_t code = 0;
  bool isElsewhere = false;
  std::optional<llvm::StringRef> raw;
  for (const Field& field : Fields(proto)) {
    if (field.number == TensorField::Dims)
      forEachInteger(field, [&](int64_t extent) { header.shape.push_back(extent); });
    else if (field.number == TensorField::DataType)
      code = field.integer;
    else if (field.number == TensorField::RawData)
      raw = field.bytes;
    else if (field.number == TensorField::DataLocation)
      isElsewhere = field.integer == externalLocation;
    else if (field.number == TensorField::Segment)
      return failure("it is stored in segments, which is not supported");
  }

  header.dtype = dtypeFromCode(code).value_or(DType::Unknown);
  if (header.dtype == DType::Unknown)
    return failure("its element type, {}, is unknown", code);
  const std::optional<size_t> size =
      Tensor::byteSize(header.dtype == DType::String ? DType::U8 : header.dtype, header.shape);
  if (!size)
    return failure("no tensor can have the shape [{}]", fmt::join(header.shape, ", "));
  header.size = *size;

  if (header.dtype == DType::String)
    return readStrings(proto, header);
  if (isElsewhere)
    return readExternal(proto, header, record);
  if (raw && !raw->empty())
    return viewRawData(header, *raw);
  switch (header.dtype) {
  case DType::F32:
  case DType::C64:
    return readFloats(proto, TensorField::FloatData, header);
  case DType::F64:
  case DType::C128:
    return readFloats(proto, TensorField::DoubleData, header);
  case DType::I64:
    return readIntegers(proto, TensorField::Int64Data, header);
  case DType::U32:
  case DType::U64:
    return readIntegers(proto, TensorField::Uint64Data, header);
  default:
    return readIntegers(proto, TensorField::Int32Data, header);
  }
}

} // namespace rulec::onnx_format
