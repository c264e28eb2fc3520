// Protobuf's wire format, read in place. Protobuf's own parser would copy every weight.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/LEB128.h>

#include <iterator>
#include <optional>

namespace rulec::onnx_format {

enum class WireType : uint8_t { Varint = 0, Fixed64 = 1, Bytes = 2, Fixed32 = 5 };

struct Field {
  uint32_t number = 0;
  WireType type = WireType::Varint;
  /// The value of a varint.
  int64_t integer = 0;
  /// Without the tag and the length. A single number reads like a packed list of one.
  llvm::StringRef bytes;
  /// The whole field.
  llvm::StringRef encoded;
};

enum class Decoded : uint8_t { Whole, CutShort, Malformed };

/// Protobuf reads no more, and LLVM would go on shifting past 64 bits.
inline constexpr size_t longestVarint = 10;

inline Decoded takeVarint(llvm::StringRef& rest, uint64_t& value) {
  if (!rest.empty() && rest.bytes().begin()[0] < 0x80) {
    value = rest.bytes().begin()[0];
    rest = rest.drop_front();
    return Decoded::Whole;
  }
  if (rest.size() >= 2 && rest.bytes().begin()[1] < 0x80) {
    value = (rest.bytes().begin()[0] & 0x7f) | rest.bytes().begin()[1] << 7;
    rest = rest.drop_front(2);
    return Decoded::Whole;
  }
  unsigned length = 0;
  const char* error = nullptr;
  value =
      llvm::decodeULEB128(rest.bytes_begin(), &length, rest.take_front(longestVarint).bytes_end(), &error);
  if (error)
    return length >= rest.size() ? Decoded::CutShort : Decoded::Malformed;
  rest = rest.drop_front(length);
  return Decoded::Whole;
}

Decoded takeAnyField(llvm::StringRef& rest, Field& field);

/// Moves `rest` past its first field, if that is whole.
inline Decoded takeField(llvm::StringRef& rest, Field& field) {
  // Most fields are short strings or small numbers, whose tag takes one byte, and their length or value one.
  const uint8_t* bytes = rest.bytes_begin();
  if (rest.size() < 2 || (bytes[0] | bytes[1]) >= 0x80 || bytes[0] >> 3 == 0)
    return takeAnyField(rest, field);
  const uint32_t number = bytes[0] >> 3;
  const auto type = static_cast<WireType>(bytes[0] & 7);
  const size_t length = bytes[1];
  if (type == WireType::Bytes && length <= rest.size() - 2)
    field = {number, type, 0, {rest.data() + 2, length}, {rest.data(), 2 + length}};
  else if (type == WireType::Varint)
    field = {number, type, bytes[1], {rest.data() + 1, 1}, {rest.data(), 2}};
  else
    return takeAnyField(rest, field);
  rest = rest.drop_front(field.encoded.size());
  return Decoded::Whole;
}

/// The bytes of the field that starts there, in a message that has been validated.
inline llvm::StringRef bytesOfFieldAt(const char* start) {
  const auto* cursor = reinterpret_cast<const uint8_t*>(start);
  llvm::decodeULEB128AndIncUnsafe(cursor);
  const uint64_t length = llvm::decodeULEB128AndIncUnsafe(cursor);
  return {reinterpret_cast<const char*>(cursor), length};
}

/// The fields of a message, as a range. It ends early at a malformed one, which `validateModel` rules out.
class Fields {
public:
  explicit Fields(llvm::StringRef message) : rest_(message) { ++*this; }

  Fields begin() const { return *this; }
  static std::default_sentinel_t end() { return {}; }
  const Field& operator*() const { return field_; }
  Fields& operator++() {
    isDone_ = rest_.empty() || takeField(rest_, field_) != Decoded::Whole;
    return *this;
  }
  bool operator==(std::default_sentinel_t) const { return isDone_; }

private:
  llvm::StringRef rest_;
  Field field_;
  bool isDone_ = false;
};

/// The last field with this number, which is the one that counts.
std::optional<Field> findField(llvm::StringRef message, uint32_t number);

/// Empty if the field is absent.
inline llvm::StringRef bytesField(llvm::StringRef message, uint32_t number) {
  return findField(message, number).value_or(Field()).bytes;
}

/// Zero if the field is absent.
inline int64_t integerField(llvm::StringRef message, uint32_t number) {
  return findField(message, number).value_or(Field()).integer;
}

/// Visits the integers of a field, be it packed or a single one.
template <typename Fn> void forEachInteger(const Field& field, Fn visit) {
  llvm::StringRef rest = field.bytes;
  for (uint64_t value = 0; !rest.empty() && takeVarint(rest, value) == Decoded::Whole;)
    visit(static_cast<int64_t>(value));
}

} // namespace rulec::onnx_format
