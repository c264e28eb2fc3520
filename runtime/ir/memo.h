// Models repeat themselves: most of their nodes, and most of those that rules build, have the same op,
// arguments and operand types as an earlier one. What was worked out for that one serves again.
#pragma once

#include "runtime/ir/graph.h"

#include <llvm/ADT/DenseMap.h>

#include <bit>

namespace rulec {

/// Whether an operand is a constant of which only the type can matter to the types of results. Floats that
/// stand for sizes are single numbers, or have a parameter that reads them as a list.
inline bool isWeight(const Tensor& constant, const Parameter* parameter) {
  return isFloat(constant.dtype()) && parameter && parameter->kind == ArgumentKind::Tensor &&
         constant.elementCount() > 1;
}

/// All that an answer depends on, as a few words. Unlike a hash, it loses nothing.
class Fingerprint { // NOLINT(*-member-init): only the first `size_` words are read.
public:
  /// False if some part was too long or cannot be put in words, so that the answer must be worked out.
  bool isComplete() const { return size_ <= capacity; }
  void giveUp() { size_ = capacity + 1; }

  void add(uint64_t word) {
    // One that is too long wraps around, which costs less than a test.
    words_[size_++ % capacity] = word;
    hash_ = std::rotl(hash_, 7) + word;
  }
  void add(const void* identity) { add(reinterpret_cast<uintptr_t>(identity)); }

  /// The lists of a type are interned.
  void add(const Type& type) {
    add(type.scalars());
    add(type.shape.array().data());
    if (type.hasElements)
      add(type.elements.array().data());
  }

  /// `parameterOf` is asked only about a constant.
  template <typename ParameterOf> void addOperand(const Value* operand, ParameterOf parameterOf) {
    if (!operand)
      return add(Part::Absent);
    if (operand->constant)
      addConstant(*operand->constant, parameterOf());
    add(operand->type);
  }

  /// For an operand that is given by name.
  void addName(Name name) { add(uint64_t{name.id()} << 32 | static_cast<uint64_t>(Part::Name)); }

  void addArgument(Name name, ArgumentKind kind, Word word) {
    add(uint64_t{name.id()} << 32 | static_cast<uint64_t>(kind) << 8 | static_cast<uint64_t>(Part::Argument));
    if (isOneWord(kind)) {
      add(static_cast<uint64_t>(word));
    } else if (isList(kind) && isOneWord(elementKind(kind))) {
      const auto list = fromWord<List<uint64_t>>(word);
      add(list.size());
      for (const uint64_t element : list.array().take_front(capacity))
        add(element);
    } else {
      addLongArgument(kind, word);
    }
  }

private:
  template <typename> friend class Memo;

  static constexpr size_t capacity = 64;

  /// The low byte of the first word of a part. That of a type is its dtype, which is never as large.
  enum class Part : uint8_t { Absent = 0xf0, Weight, Tensor, Name, Argument };
  void add(Part part) { add(static_cast<uint64_t>(part)); }

  static bool isOneWord(ArgumentKind kind) {
    return kind <= ArgumentKind::Float || kind == ArgumentKind::DType;
  }

  void addConstant(const Tensor& constant, const Parameter* parameter);
  void addLongArgument(ArgumentKind kind, Word word);
  void addTensor(const Tensor& tensor);
  void addBytes(llvm::StringRef bytes);

  size_t size_ = 0;
  uint64_t hash_ = 0;
  uint64_t words_[capacity];
};

/// Answers by fingerprint. It forgets them all when it is full, so its size does not grow with the model.
template <typename Answer> class Memo {
public:
  /// Null if there is none. An answer lasts until the next is remembered.
  const Answer* find(const Fingerprint& fingerprint) const {
    if (!fingerprint.isComplete())
      return nullptr;
    const auto found = answers_.find(keyOf(fingerprint));
    return found == answers_.end() ? nullptr : &found->second;
  }

  /// The fingerprint must be complete.
  void remember(const Fingerprint& fingerprint, Answer answer) {
    if (answers_.size() == mostAnswers) {
      answers_.clear();
      words_.Reset();
    }
    Key key = keyOf(fingerprint);
    key.words = llvm::ArrayRef(key.words, key.size).copy(words_).data();
    answers_.try_emplace(key, std::move(answer));
  }

private:
  static constexpr unsigned mostAnswers = 3000;

  struct Key {
    const uint64_t* words;
    uint32_t size;
    uint32_t hash;
  };
  struct KeyInfo {
    static Key getEmptyKey() { return {nullptr, 0, 0}; }
    static Key getTombstoneKey() { return {nullptr, 0, 1}; }
    static unsigned getHashValue(const Key& key) { return key.hash; }
    static bool isEqual(const Key& a, const Key& b) {
      return a.hash == b.hash && std::equal(a.words, a.words + a.size, b.words, b.words + b.size);
    }
  };

  static Key keyOf(const Fingerprint& fingerprint) {
    return {fingerprint.words_, static_cast<uint32_t>(fingerprint.size_),
            static_cast<uint32_t>(fingerprint.hash_ * 0x9e37'79b9'7f4a'7c15 >> 32)};
  }

  llvm::DenseMap<Key, Answer, KeyInfo> answers_;
  Arena words_;
};

} // namespace rulec
