// Every value of the rule language fits one machine word. That lets typed, generated C++ and the
// interpreter's untyped registers call the very same built-in functions.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace rulec {

/// The bits of a value whose type is known from elsewhere.
enum class Word : uint64_t {};

template <typename T>
concept WordSized = std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof(Word); // NOLINT(*-sizeof-*)

template <WordSized T> Word toWord(T value) {
  Word word{};
  std::memcpy(&word, static_cast<const void*>(&value), sizeof(T)); // NOLINT(*-sizeof-*)
  return word;
}

template <WordSized T> T fromWord(Word word) {
  T value{};
  std::memcpy(static_cast<void*>(&value), &word, sizeof(T)); // NOLINT(*-sizeof-*)
  return value;
}

} // namespace rulec
