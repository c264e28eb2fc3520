#include "runtime/job/validate/npz.h"

#include "runtime/io/files/files.h"
#include "runtime/io/zip/zip.h"
#include "runtime/kernels/reader.h"
#include "runtime/support/error.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/EndianStream.h>
#include <llvm/Support/Regex.h>

namespace rulec::validate {
namespace {

constexpr llvm::StringLiteral npyMagic = "\x93NUMPY";
constexpr size_t codePointSize = 4;

/// What the header of a `.npy` file says.
struct ArrayLayout {
  DType dtype = DType::Unknown;
  /// NumPy's letter for the kind of element.
  char kind = 0;
  bool isBigEndian = false;
  bool isColumnMajor = false;
  size_t elementSize = 0;
  Tensor::Shape shape;
};

DType dtypeOf(char kind, size_t size) {
  if (kind == 'U' || kind == 'S')
    return DType::String;
  if (kind == 'b')
    return size == 1 ? DType::Bool : DType::Unknown;
  return parseDType(fmt::format("{}{}", kind, size * 8)).value_or(DType::Unknown);
}

llvm::Expected<ArrayLayout> parseHeader(llvm::StringRef header) {
  llvm::SmallVector<llvm::StringRef> descr;
  llvm::SmallVector<llvm::StringRef> shape;
  if (header.contains("'|O'"))
    return failure("it holds Python objects; save an array of numbers or strings");
  if (!llvm::Regex("'descr': *'([<>|=])([a-zA-Z])([0-9]{1,9})'").match(header, &descr))
    return failure("its elements are neither numbers nor strings");
  if (!llvm::Regex("'shape': *\\(([^)]*)\\)").match(header, &shape))
    return failure("its header has no shape");

  ArrayLayout layout;
  layout.isBigEndian = descr[1] == ">";
  layout.kind = descr[2].front();
  layout.elementSize = std::stoul(descr[3].str()) * (layout.kind == 'U' ? codePointSize : 1);
  layout.isColumnMajor = llvm::Regex("'fortran_order': *True").match(header);
  layout.dtype = dtypeOf(layout.kind, layout.elementSize);
  if (layout.dtype == DType::Unknown || layout.elementSize == 0)
    return failure("no model takes its dtype, {}{}", descr[2], descr[3]);
  for (const llvm::StringRef extent : llvm::split(shape[1], ','))
    if (!extent.trim().empty() && extent.trim().getAsInteger(10, layout.shape.emplace_back()))
      return failure("its shape, ({}), is not made of sizes", shape[1]);
  return layout;
}

std::string toRowMajor(llvm::StringRef elements, const ArrayLayout& layout) {
  if (!layout.isColumnMajor || elements.empty())
    return elements.str();
  Tensor::Shape strides;
  int64_t stride = 1;
  for (const int64_t extent : layout.shape)
    strides.push_back(std::exchange(stride, stride * extent));
  std::string bytes;
  for (kernels::Cursor cursor(layout.shape, strides); bytes.size() < elements.size();)
    bytes += elements.substr(cursor.next(1).start * layout.elementSize, layout.elementSize);
  return bytes;
}

void toLittleEndian(std::string& bytes, const ArrayLayout& layout) {
  if (!layout.isBigEndian || layout.kind == 'S')
    return;
  const size_t width = layout.kind == 'U' ? codePointSize : layout.elementSize / (layout.kind == 'c' ? 2 : 1);
  for (size_t start = 0; start < bytes.size(); start += width)
    std::reverse(bytes.data() + start, bytes.data() + start + width);
}

/// NumPy pads strings with zeros to one width.
llvm::Expected<Tensor> toStrings(llvm::StringRef elements, const ArrayLayout& layout) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  for (; !elements.empty(); elements = elements.drop_front(layout.elementSize)) {
    const llvm::StringRef padded = elements.take_front(layout.elementSize);
    std::string text = layout.kind == 'S' ? padded.str() : "";
    if (layout.kind == 'U' && !llvm::convertUTF32ToUTF8String({padded.data(), padded.size()}, text))
      return failure("one of its strings is not Unicode");
    const llvm::StringRef element = llvm::StringRef(text).rtrim('\0');
    llvm::support::endian::write<uint64_t>(stream, element.size(), llvm::endianness::little);
    stream << element;
  }
  return Tensor::copy(DType::String, layout.shape, bytes);
}

llvm::Expected<Tensor> parseNpy(llvm::StringRef file) {
  // The version, in two bytes, and the length of the header, in two or four.
  if (!file.consume_front(npyMagic) || file.size() < 6)
    return failure("it is not in NumPy's format");
  const bool isFirstVersion = file.front() == 1;
  const size_t headerSize = isFirstVersion ? llvm::support::endian::read16le(file.data() + 2)
                                           : llvm::support::endian::read32le(file.data() + 2);
  file = file.drop_front(isFirstVersion ? 4 : 6);
  llvm::Expected<ArrayLayout> layout = parseHeader(file.take_front(headerSize));
  if (!layout)
    return layout.takeError();

  const llvm::StringRef elements = file.substr(headerSize);
  const std::optional<size_t> count = Tensor::byteSize(DType::U8, layout->shape);
  if (!count || llvm::SaturatingMultiply(*count, layout->elementSize) != elements.size())
    return failure("its {} bytes do not fit the shape [{}]", elements.size(), fmt::join(layout->shape, ", "));
  std::string bytes = toRowMajor(elements, *layout);
  toLittleEndian(bytes, *layout);
  if (layout->dtype == DType::String)
    return toStrings(bytes, *layout);
  return Tensor::copy(layout->dtype, layout->shape, bytes);
}

} // namespace

llvm::Expected<execute::Feed> readNpz(llvm::StringRef path) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> file = mapFile(path);
  if (!file)
    return file.takeError();
  if ((*file)->getBuffer().starts_with(npyMagic))
    return failure("it is one array without a name; write it with numpy.savez(FILE, NAME=array)");
  llvm::Expected<std::vector<zip::Member>> members = zip::unzip((*file)->getBuffer());
  if (!members)
    return members.takeError();

  execute::Feed feed;
  for (const zip::Member& member : *members) {
    llvm::StringRef name = member.name;
    name.consume_back(".npy");
    llvm::Expected<Tensor> tensor = parseNpy(member.bytes);
    if (!tensor)
      return failure("the array {:?}: {}", name, llvm::toString(tensor.takeError()));
    feed.emplace_back(name, std::move(*tensor));
  }
  return feed;
}

} // namespace rulec::validate
