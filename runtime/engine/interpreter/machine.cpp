// The few built-in functions that matching is mostly made of are cases of the interpreter's switch, and
// inlined there. With a case for every one, compilers take each for rare, and make slower code of all.
#include "runtime/engine/interpreter/machine.h"

#include "runtime/engine/builtins/builtins.h"
#include "runtime/engine/interpreter/thunks.h"

#include <algorithm>
#include <array>

namespace rulec::bytecode {
namespace {

enum class OverloadNumber : uint16_t {
#define OVERLOAD(id, ...) id,
#include "runtime/engine/builtins/primitives.def"
};

// clang-format off
#define FOR_EACH_INLINED(X)                                                                                  \
  X(Op) X(OperandAt) X(Producer) X(ResultCount) X(ResultAt) X(DTypeOf) X(RankOf) X(ProvenSize) X(IsConst)    \
  X(MayHaveSizeIn) X(ListLength) X(ListAt) X(Step)
// clang-format on

/// These have the first opcodes for calls, which keeps the switch dense. All overloads follow in order.
constexpr std::array inlined{
#define ELEMENT(id) OverloadNumber::id,
    FOR_EACH_INLINED(ELEMENT)
#undef ELEMENT
};

constexpr Cell cellOf(Opcode opcode) { return static_cast<Cell>(opcode); }
constexpr Cell firstThunk = cellOf(Opcode::FirstCall) + inlined.size();

constexpr Cell cellOf(OverloadNumber overload) {
  const auto* found = std::ranges::find(inlined, overload);
  return found == inlined.end() ? firstThunk + static_cast<Cell>(overload)
                                : cellOf(Opcode::FirstCall) + (found - inlined.begin());
}

using namespace builtins;
using namespace variables;

constexpr std::array thunks{
#define OVERLOAD(id, cost, parameterNames, ...) &ThunkFor<builtins::__VA_ARGS__>::run,
#include "runtime/engine/builtins/primitives.def"
};

template <OverloadNumber Overload> constexpr auto thunkOf = thunks[static_cast<size_t>(Overload)];

/// Reads the next fields of an instruction, and moves past them.
template <size_t Count> LLVM_ATTRIBUTE_ALWAYS_INLINE std::array<Cell, Count> take(const Cell*& next) {
  const auto read = [&]<size_t... I>(std::index_sequence<I...>) { return std::array{next[I]...}; };
  const std::array<Cell, Count> fields = read(std::make_index_sequence<Count>());
  next += Count;
  return fields;
}

Word listOf(Arena& arena, const Word* registers, llvm::ArrayRef<Register> elements) {
  return toWord(
      List<Word>::generate(arena, elements.size(), [&](size_t i) { return registers[elements[i]]; }));
}

/// A link holds the place of the fields of an `Invoke`, or null for a call from outside.
[[gnu::flatten]] std::optional<Word> execute(MatchContext& cx, const Cell* code, Address start,
                                             Word* registers, const CaseTable* cases,
                                             llvm::SmallVectorImpl<unsigned>* candidates) {
  const Cell* next = code + start;
  while (true) {
    switch (const Cell opcode = *next++; opcode) {
    case cellOf(Opcode::Invoke): {
      const Word caller = toWord(next);
      const auto [result, otherwise, address, link, count] = take<5>(next);
      registers[link] = caller;
      for (Cell i = 0; i < count; ++i)
        registers[link + 1 + i] = registers[next[i]];
      next = code + address;
      break;
    }
    case cellOf(Opcode::Return): {
      const auto [ownLink, value] = take<2>(next);
      next = fromWord<const Cell*>(registers[ownLink]);
      if (!next)
        return registers[value];
      const auto [result, otherwise, address, link, count] = take<5>(next);
      registers[result] = registers[value];
      next += count;
      break;
    }
    case cellOf(Opcode::Decline): {
      next = fromWord<const Cell*>(registers[*next]);
      if (!next)
        return std::nullopt;
      const auto [result, otherwise] = take<2>(next);
      next = code + otherwise;
      break;
    }
    case cellOf(Opcode::Copy): {
      const auto [to, from] = take<2>(next);
      registers[to] = registers[from];
      break;
    }
    case cellOf(Opcode::MakeList): {
      const auto [result, count] = take<2>(next);
      registers[result] = listOf(cx.scratch(), registers, {next, count});
      next += count;
      break;
    }
    case cellOf(Opcode::Jump):
      next = code + *next;
      break;
    case cellOf(Opcode::JumpUnlessEqual): {
      const auto [a, b, target] = take<3>(next);
      if (registers[a] != registers[b])
        next = code + target;
      break;
    }
    case cellOf(Opcode::Switch): {
      const auto [subject, number, otherwise] = take<3>(next);
      next = code + cases->targetOf(number, registers[subject], otherwise);
      break;
    }
    case cellOf(Opcode::Next): {
      const auto [element, list, index, end] = take<4>(next);
      const auto elements = fromWord<List<Word>>(registers[list]);
      const auto position = fromWord<size_t>(registers[index]);
      if (position == elements.size()) {
        next = code + end;
        break;
      }
      registers[element] = elements[position];
      registers[index] = toWord(position + 1);
      break;
    }
    case cellOf(Opcode::Propose):
      candidates->push_back(*next++);
      break;
#define CASE(id)                                                                                             \
  case cellOf(OverloadNumber::id):                                                                           \
    next = thunkOf<OverloadNumber::id>(cx, registers, code, next);                                           \
    break;
      FOR_EACH_INLINED(CASE)
#undef CASE
#undef FOR_EACH_INLINED
    default:
      next = thunks[opcode - firstThunk](cx, registers, code, next);
    }
  }
}

} // namespace

Opcode callOf(uint32_t overload) { return Opcode{cellOf(static_cast<OverloadNumber>(overload))}; }

Machine::Machine(const Program& program)
    : code_(program.code.data()), cases_(program.cases), registers_(program.registers.size()) {
  std::ranges::transform(program.registers, registers_.begin(), &Constant::word);
  for (const ConstantList& each : program.lists)
    registers_[each.list] = listOf(lists_, registers_.data(), each.elements);
}

std::optional<Word> Machine::run(MatchContext& cx, Address start) {
  return execute(cx, code_, start, registers_.data(), &cases_, candidates);
}

std::optional<Word> callBuiltin(MatchContext& cx, uint32_t overload, llvm::ArrayRef<Word> arguments) {
  constexpr Register link = 0;
  constexpr Register result = 1;
  llvm::SmallVector<Word, 8> registers(2);
  // The code declines at its start, and is entered after that.
  llvm::SmallVector<Cell, 16> code{cellOf(Opcode::Decline), link};
  const Address start = code.size();
  code.append({cellOf(callOf(overload)), result, result, 0});
  for (const Word argument : arguments) {
    code.push_back(registers.size());
    registers.push_back(argument);
  }
  code.append({cellOf(Opcode::Return), link, result});
  return execute(cx, code.data(), start, registers.data(), nullptr, nullptr);
}

} // namespace rulec::bytecode
