#include "runtime/dialects/onnx/wire/encoder.h"

#include <llvm/Support/LEB128.h>

namespace rulec::onnx_format {

void Encoder::write(llvm::raw_ostream& stream) const {
  size_t written = 0;
  for (const auto& [place, bytes] : loans_) {
    stream.write(buffer_.data() + written, place - written) << bytes;
    written = place;
  }
  stream.write(buffer_.data() + written, buffer_.size() - written);
}

std::string Encoder::str() const {
  std::string bytes;
  bytes.reserve(size());
  llvm::raw_string_ostream stream(bytes);
  write(stream);
  return bytes;
}

void Encoder::copy(llvm::StringRef message, std::initializer_list<uint32_t> numbers, bool wanted) {
  for (const Field& field : Fields(message))
    if (llvm::is_contained(numbers, field.number) == wanted)
      borrow(field.encoded);
}

void Encoder::setLongLength(size_t place, uint64_t length) {
  const size_t more = llvm::getULEB128Size(length) - 1;
  buffer_.insert(buffer_.begin() + place, more, 0);
  llvm::encodeULEB128(length, reinterpret_cast<uint8_t*>(&buffer_[place]));
  for (auto loan = loans_.rbegin(); loan != loans_.rend() && loan->place > place; ++loan)
    loan->place += more;
}

void Encoder::longVarint(uint64_t value) {
  uint8_t encoded[longestVarint];
  buffer_.append(encoded, encoded + llvm::encodeULEB128(value, encoded));
}

} // namespace rulec::onnx_format
