#pragma once

#include "runtime/support/name.h"

#include <llvm/ADT/StringRef.h>

#include <bit>
#include <concepts>
#include <cstdint>
#include <string>

namespace rulec {

/// A `StringRef` in one word, for the names of which a graph has millions. The size takes the upper bits,
/// which addresses leave unused. The rare text that does not fit is interned.
class ShortView {
public:
  template <std::convertible_to<llvm::StringRef> String> ShortView& operator=(const String& string) {
    const llvm::StringRef text = string;
    const auto address = std::bit_cast<uint64_t>(text.data());
    const bool fits = text.size() < interned && address <= addressMask;
    bits_ = fits ? text.size() << addressBits | address : interned << addressBits | Name(text).id();
    return *this;
  }

  operator llvm::StringRef() const { return ref(); }
  llvm::StringRef ref() const {
    const uint64_t size = bits_ >> addressBits;
    if (size == interned) [[unlikely]]
      return std::bit_cast<Name>(static_cast<uint32_t>(bits_)).str();
    return {std::bit_cast<const char*>(bits_ & addressMask), size};
  }
  std::string str() const { return ref().str(); }
  size_t size() const { return ref().size(); }
  bool empty() const { return ref().empty(); }

  bool operator==(llvm::StringRef other) const { return ref() == other; }
  bool operator==(const ShortView& other) const { return ref() == other.ref(); }

private:
  static constexpr unsigned addressBits = 48;
  static constexpr uint64_t addressMask = (uint64_t{1} << addressBits) - 1;
  /// In place of the size.
  static constexpr uint64_t interned = UINT16_MAX;

  uint64_t bits_ = 0;
};

} // namespace rulec
