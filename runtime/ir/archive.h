// Values as bytes that another process of the same program can read.
//
// The two archives are called alike, so one `transfer` function gives the layout of a type for both. It
// stands in the namespace of that type.
#pragma once

#include "runtime/ir/schema.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/EndianStream.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/raw_ostream.h>

#include <memory>
#include <string>
#include <utility>
#include <variant>

/// Defines the layout of a struct as its fields in order. It stops compiling when the struct gains a field,
/// so none can be forgotten.
#define RULEC_TRANSFER_FIELDS(Struct, ...)                                                                   \
  void transfer(auto& archive, ::rulec::MaybeConst<Struct> auto& whole) {                                    \
    auto& [__VA_ARGS__] = whole;                                                                             \
    archive(__VA_ARGS__);                                                                                    \
  }

namespace rulec {

template <typename T, typename Plain>
concept MaybeConst = std::same_as<const T, const Plain>;

/// Its word is the same in every process.
template <typename T>
concept PlainScalar = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, DTypeSet>;

template <typename T>
concept GrowingList = requires(T list) { list.emplace_back(); };

class ArchiveWriter {
public:
  void operator()(const auto&... values) { (write(values), ...); }

  /// A word that holds a `T`.
  template <typename T> void wordOf(Word word) { write(fromWord<T>(word)); }

  std::string take() { return std::move(bytes_); }

private:
  void write(const auto& value) { transfer(*this, value); }
  template <PlainScalar T> void write(const T& value) {
    llvm::encodeULEB128(static_cast<uint64_t>(toWord(value)), out_);
  }

  void write(llvm::StringRef text) {
    write(text.size());
    out_ << text;
  }
  void write(const std::string& text) { write(llvm::StringRef(text)); }
  void write(Name name) { write(name.str()); }
  void write(Text text) { write(text.str()); }

  void writeAll(const auto& list) {
    write(list.size());
    for (const auto& element : list)
      write(element);
  }
  template <GrowingList T> void write(const T& list) { writeAll(list); }
  template <typename T> void write(const List<T>& list) { writeAll(list); }
  /// These are most of an image. At their full width they load ten times as fast.
  void write(const std::vector<uint32_t>& numbers) {
    write(numbers.size());
    llvm::support::endian::write_array<uint32_t>(out_, numbers, llvm::endianness::little);
  }

  template <typename T> void write(const std::optional<T>& value) {
    write(value.has_value());
    if (value)
      write(*value);
  }
  template <typename... T> void write(const std::variant<T...>& value) {
    write(value.index());
    std::visit(*this, value);
  }

  void write(const Enumeration* enumeration) {
    write(enumeration != nullptr);
    if (enumeration)
      (*this)(enumeration->name, enumeration->members, enumeration->isDeclared);
  }
  /// What an arena holds is written where it is pointed at.
  void write(const std::shared_ptr<Arena>& /*arena*/) {}

  std::string bytes_;
  llvm::raw_string_ostream out_{bytes_};
};

std::string toBytes(const auto&... values) {
  ArchiveWriter writer;
  writer(values...);
  return writer.take();
}

/// It believes the bytes. Whoever takes them from a file must first make sure that a writer gave just these.
class ArchiveReader {
public:
  explicit ArchiveReader(llvm::StringRef bytes, llvm::ArrayRef<const Enumeration*> ofDialect = {})
      : next_(bytes.bytes_begin()), enumerations_(ofDialect) {}

  /// A `StringRef` becomes a view of the bytes. Texts and lists go to an arena, which every field for one
  /// gets.
  void operator()(auto&... values) { (read(values), ...); }

  template <typename T> void wordOf(Word& word) { word = toWord(take<T>()); }

  template <typename T> T take() {
    T value{};
    read(value);
    return value;
  }

private:
  void read(auto& value) { transfer(*this, value); }
  template <PlainScalar T> void read(T& value) {
    value = fromWord<T>(Word{*next_ < 0x80 ? *next_++ : llvm::decodeULEB128AndIncUnsafe(next_)});
  }

  void read(llvm::StringRef& text) {
    const auto length = take<size_t>();
    text = {reinterpret_cast<const char*>(std::exchange(next_, next_ + length)), length};
  }
  void read(std::string& text) { text = take<llvm::StringRef>(); }
  void read(Name& name) { name = Name(take<llvm::StringRef>()); }
  void read(Text& text) { text = Text::copy(*arena_, take<llvm::StringRef>()); }

  template <GrowingList T> void read(T& list) {
    list.resize(take<size_t>());
    for (auto& element : list)
      read(element);
  }
  void read(std::vector<uint32_t>& numbers) {
    const auto count = take<size_t>();
    const auto* first = reinterpret_cast<const llvm::support::ulittle32_t*>(next_);
    numbers.assign(first, first + count);
    next_ += count * sizeof(uint32_t);
  }
  template <typename T> void read(List<T>& list) {
    list = List<T>::generate(*arena_, take<size_t>(), [&](size_t /*index*/) { return take<T>(); });
  }

  template <typename T> void read(std::optional<T>& value) {
    if (take<bool>())
      value = take<T>();
  }
  template <typename... T> void read(std::variant<T...>& value) {
    const auto held = take<size_t>();
    size_t index = 0;
    ((index++ == held ? read(value.template emplace<T>()) : void()), ...);
  }

  void read(const Enumeration*& enumeration) {
    if (!take<bool>())
      return;
    const auto name = take<llvm::StringRef>();
    const auto members = take<std::vector<llvm::StringRef>>();
    const auto hasName = [&](const Enumeration* each) { return each->name == name; };
    enumeration = take<bool>() ? &declareEnumeration(name, members) : *llvm::find_if(enumerations_, hasName);
  }
  void read(std::shared_ptr<Arena>& arena) { arena = arena_; }

  const uint8_t* next_;
  llvm::ArrayRef<const Enumeration*> enumerations_;
  std::shared_ptr<Arena> arena_ = std::make_shared<Arena>();
};

// Schemas. Their pointers to code are left out, for whoever loads them to set.

/// A default is a literal, so it holds no tensor and no graph.
void transferDefault(auto& archive, ArgumentKind kind, auto& word) {
  if (kind == ArgumentKind::Str)
    archive.template wordOf<Text>(word);
  else if (kind == ArgumentKind::Strs)
    archive.template wordOf<List<Text>>(word);
  else if (isList(kind))
    archive.template wordOf<List<Word>>(word);
  else
    archive(word);
}

template <MaybeConst<Parameter> P> void transfer(auto& archive, P& parameter) {
  auto& [name, alias, storage, kind, enumeration, presence, fixedDefault, computedDefault, position, dtypes,
         dtypeGroup, isOneElementVector, isNeverEmpty, standIn] = parameter;
  // NOLINTNEXTLINE(misc-const-correctness): a reader sets it.
  bool hasDefault = fixedDefault.has_value();
  archive(name, alias, storage, kind, enumeration, presence, hasDefault, position, dtypes, dtypeGroup,
          isOneElementVector, isNeverEmpty, standIn);
  if (!hasDefault)
    return;
  if constexpr (!std::is_const_v<P>)
    fixedDefault.emplace();
  transferDefault(archive, kind, *fixedDefault);
}

void transfer(auto& archive, MaybeConst<ResultSchema> auto& result) {
  auto& [name, presence, dtypes, dtypeGroup, dtypeOfOperand, shapeOfOperand, fixedDType, computeTypes,
         hostFunctions] = result;
  archive(name, presence, dtypes, dtypeGroup, dtypeOfOperand, shapeOfOperand, fixedDType, hostFunctions);
}

template <MaybeConst<OpSchema> S> void transfer(auto& archive, S& schema) {
  auto& [name, domain, sinceOpset, parameters, operandCount, results, isCommutative, isDeterministic,
         hasSideEffects, isDeclared, bodies, documentation, native] = schema;
  archive(name, domain, sinceOpset, parameters, operandCount, results, isCommutative, isDeterministic,
          hasSideEffects, isDeclared);
  // The schema outlives the image.
  if constexpr (std::is_const_v<S>)
    archive(documentation);
  else
    documentation = archive.template take<Text>().str();
}

} // namespace rulec
