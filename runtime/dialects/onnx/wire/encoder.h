#pragma once

#include "runtime/dialects/onnx/wire/wire.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/raw_ostream.h>

#include <vector>

namespace rulec::onnx_format {

/// Gathers protobuf's wire format. Weights and other long fields are not copied but borrowed, and so must
/// outlive it.
class Encoder {
public:
  uint64_t size() const { return buffer_.size() + borrowedSize_; }
  void write(llvm::raw_ostream& stream) const;
  std::string str() const;

  /// Whole fields that are encoded already.
  void raw(llvm::StringRef fields) { buffer_.append(fields.begin(), fields.end()); }
  /// Like `raw`, but it may borrow them.
  void borrow(llvm::StringRef fields) {
    if (fields.size() < shortestLoan)
      return raw(fields);
    loans_.push_back({buffer_.size(), fields});
    borrowedSize_ += fields.size();
  }

  void integer(uint32_t number, int64_t value) {
    tag(number, WireType::Varint);
    varint(static_cast<uint64_t>(value));
  }

  void real(uint32_t number, float value) {
    char encoded[sizeof(value)];
    llvm::support::endian::write32le(encoded, llvm::bit_cast<uint32_t>(value));
    tag(number, WireType::Fixed32);
    raw({encoded, sizeof(encoded)});
  }

  void bytes(uint32_t number, llvm::StringRef value) {
    tag(number, WireType::Bytes);
    varint(value.size());
    raw(value);
  }
  void borrowBytes(uint32_t number, llvm::StringRef value) {
    message(number, [&] { borrow(value); });
  }

  /// A message starts with its length, which mostly takes one byte.
  template <typename Fn> void message(uint32_t number, Fn encodeFields) {
    tag(number, WireType::Bytes);
    const size_t place = buffer_.size();
    buffer_.push_back(0);
    const uint64_t start = size();
    encodeFields();
    if (const uint64_t length = size() - start; length < 0x80)
      buffer_[place] = static_cast<char>(length);
    else
      setLongLength(place, length);
  }

  // These borrow from `message`.
  void copyOnly(llvm::StringRef message, std::initializer_list<uint32_t> numbers) {
    copy(message, numbers, true);
  }
  void copyExcept(llvm::StringRef message, std::initializer_list<uint32_t> numbers) {
    copy(message, numbers, false);
  }

private:
  static constexpr size_t shortestLoan = 256;

  struct Loan {
    /// In `buffer_`.
    size_t place;
    llvm::StringRef bytes;
  };

  void copy(llvm::StringRef message, std::initializer_list<uint32_t> numbers, bool wanted);
  void setLongLength(size_t place, uint64_t length);

  void tag(uint32_t number, WireType type) { varint(number << 3 | static_cast<uint32_t>(type)); }
  void varint(uint64_t value) {
    if (value < 0x80)
      buffer_.push_back(static_cast<char>(value));
    else
      longVarint(value);
  }
  void longVarint(uint64_t value);

  llvm::SmallVector<char, 0> buffer_;
  std::vector<Loan> loans_;
  uint64_t borrowedSize_ = 0;
};

inline std::string encodeToString(llvm::function_ref<void(Encoder&)> encode) {
  Encoder encoder;
  encode(encoder);
  return encoder.str();
}

} // namespace rulec::onnx_format
