#include "runtime/dialects/onnx/wire/wire.h"

namespace rulec::onnx_format {

Decoded takeAnyField(llvm::StringRef& rest, Field& field) {
  llvm::StringRef cursor = rest;
  uint64_t tag = 0;
  if (const Decoded status = takeVarint(cursor, tag); status != Decoded::Whole)
    return status;
  if (tag > UINT32_MAX || tag >> 3 == 0)
    return Decoded::Malformed;
  field.number = tag >> 3;
  field.type = static_cast<WireType>(tag & 7);

  uint64_t length = 0;
  uint64_t integer = 0;
  Decoded status = Decoded::Whole;
  switch (field.type) {
  case WireType::Varint: {
    llvm::StringRef after = cursor;
    status = takeVarint(after, integer);
    length = cursor.size() - after.size();
    break;
  }
  case WireType::Bytes:
    status = takeVarint(cursor, length);
    break;
  case WireType::Fixed64:
    length = 8;
    break;
  case WireType::Fixed32:
    length = 4;
    break;
  default:
    return Decoded::Malformed;
  }
  if (status != Decoded::Whole)
    return status;
  if (length > cursor.size())
    return Decoded::CutShort;

  field.integer = static_cast<int64_t>(integer);
  field.bytes = cursor.take_front(length);
  field.encoded = rest.drop_back(cursor.size() - length);
  rest = cursor.drop_front(length);
  return Decoded::Whole;
}

std::optional<Field> findField(llvm::StringRef message, uint32_t number) {
  std::optional<Field> found;
  for (const Field& field : Fields(message))
    if (field.number == number)
      found = field;
  return found;
}

} // namespace rulec::onnx_format
