#include "runtime/engine/interpreter/image.h"

#include "runtime/engine/interpreter/thunks.h"

#include <llvm/Support/LEB128.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

namespace rulec::bytecode {
namespace {

class ImageWriter {
public:
  template <typename T> void number(T value) { llvm::encodeULEB128(static_cast<uint64_t>(value), out_); }
  void text(llvm::StringRef value) {
    number(value.size());
    out_ << value;
  }
  void name(Name value) { text(value.str()); }
  template <typename T> void size(const std::vector<T>& list) { number(list.size()); }

  void word(Word value, Constant::Kind kind) {
    if (kind == Constant::Name)
      name(fromWord<Name>(value));
    else if (kind == Constant::Text)
      text(fromWord<Text>(value).str());
    else if (kind == Constant::Plain)
      number(value);
  }

  std::string take() { return std::move(bytes_); }

private:
  std::string bytes_;
  llvm::raw_string_ostream out_{bytes_};
};

class ImageReader {
public:
  ImageReader(llvm::StringRef image, Arena& arena) : next_(image.bytes_begin()), arena_(arena) {}

  template <typename T> void number(T& value) { value = static_cast<T>(takeNumber()); }
  void text(std::string& value) { value = takeText(); }
  void name(Name& value) { value = Name(takeText()); }
  template <typename T> void size(std::vector<T>& list) { list.resize(takeNumber()); }

  void word(Word& value, Constant::Kind kind) {
    value = kind == Constant::Name        ? toWord(Name(takeText()))
            : kind == Constant::Text      ? toWord(Text::copy(arena_, takeText()))
            : kind == Constant::EmptyList ? toWord(List<Word>())
                                          : Word{takeNumber()};
  }

private:
  uint64_t takeNumber() { return llvm::decodeULEB128AndIncUnsafe(next_); }
  llvm::StringRef takeText() {
    const size_t length = takeNumber();
    return {reinterpret_cast<const char*>(std::exchange(next_, next_ + length)), length};
  }

  const uint8_t* next_;
  Arena& arena_;
};

/// The layout of an image, for both directions.
void transfer(auto& image, auto& bodies) {
  const auto each = [&](auto& list, auto transferOne) {
    image.size(list);
    for (auto& element : list)
      transferOne(element);
  };
  const auto numbers = [&](auto&... fields) { (image.number(fields), ...); };
  const auto constant = [&](auto& one) {
    image.number(one.kind);
    image.word(one.word, one.kind);
  };

  each(bodies.items, [&](auto& item) {
    image.name(item.op);
    image.number(item.givesOnlyTypes);
    for (auto* text : {&item.text, &item.documentation, &item.place})
      image.text(*text);
  });
  auto& program = bodies.program;
  each(program.code, [&](auto& step) { numbers(step.opcode, step.a, step.b, step.c, step.target); });
  each(program.operands, numbers);
  each(program.cases, [&](auto& branch) {
    constant(branch.value);
    numbers(branch.target);
  });
  each(program.registers, constant);
  each(program.nodeFunctions, [&](auto& entry) { numbers(entry.address, entry.root); });
}

} // namespace

std::string saveImage(const Bodies& bodies) {
  ImageWriter writer;
  transfer(writer, bodies);
  return writer.take();
}

Bodies loadImage(llvm::StringRef image) {
  Bodies bodies;
  Program& program = bodies.program;
  program.arena = std::make_shared<Arena>();
  ImageReader reader(image, *program.arena);
  transfer(reader, bodies);
  for (Instruction& step : program.code) {
    if (step.opcode == Opcode::Call)
      step.thunk = thunkOf(step.c);
    // Names have other ids in this process.
    else if (step.opcode == Opcode::Switch)
      std::ranges::sort(llvm::MutableArrayRef(program.cases).slice(step.b, step.c), {}, &Case::key);
  }
  return bodies;
}

} // namespace rulec::bytecode
