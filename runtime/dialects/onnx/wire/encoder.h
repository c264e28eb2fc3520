#pragma once

#include "runtime/dialects/onnx/wire/wire.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/raw_ostream.h>

#include <vector>

namespace rulec::onnx_format {

/// Writes protobuf's wire format straight to a stream. A message starts with its length, so the same calls
/// are made twice: first to measure, and again after `startWriting`.
class Encoder {
public:
  void startWriting(llvm::raw_ostream& stream) {
    stream_ = &stream;
    nextLength_ = 0;
  }
  /// The bytes that were measured.
  uint64_t size() const { return size_; }

  /// Whole fields that are encoded already.
  void raw(llvm::StringRef fields) {
    if (stream_)
      *stream_ << fields;
    else
      size_ += fields.size();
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

  void message(uint32_t number, llvm::function_ref<void()> encodeFields) {
    tag(number, WireType::Bytes);
    if (stream_) {
      varint(lengths_[nextLength_++]);
      encodeFields();
      return;
    }
    const size_t index = lengths_.size();
    const uint64_t start = size_;
    lengths_.push_back(0);
    encodeFields();
    lengths_[index] = size_ - start;
    varint(lengths_[index]);
  }

  void copyOnly(llvm::StringRef message, std::initializer_list<uint32_t> numbers) {
    copy(message, numbers, true);
  }
  void copyExcept(llvm::StringRef message, std::initializer_list<uint32_t> numbers) {
    copy(message, numbers, false);
  }

private:
  void copy(llvm::StringRef message, std::initializer_list<uint32_t> numbers, bool wanted) {
    for (const Field& field : Fields(message))
      if (llvm::is_contained(numbers, field.number) == wanted)
        raw(field.encoded);
  }

  void tag(uint32_t number, WireType type) { varint(number << 3 | static_cast<uint32_t>(type)); }

  void varint(uint64_t value) {
    if (stream_)
      llvm::encodeULEB128(value, *stream_);
    else
      size_ += llvm::getULEB128Size(value);
  }

  llvm::raw_ostream* stream_ = nullptr;
  uint64_t size_ = 0;
  /// Of each message, in the order in which they start.
  std::vector<uint64_t> lengths_;
  size_t nextLength_ = 0;
};

inline std::string encodeToString(llvm::function_ref<void(Encoder&)> encode) {
  Encoder encoder;
  encode(encoder);
  std::string bytes;
  bytes.reserve(encoder.size());
  llvm::raw_string_ostream stream(bytes);
  encoder.startWriting(stream);
  encode(encoder);
  return bytes;
}

} // namespace rulec::onnx_format
