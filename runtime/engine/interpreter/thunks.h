// How bytecode calls the built-in functions.
#pragma once

#include "runtime/engine/interpreter/bytecode.h"

#include <llvm/Support/Compiler.h>

#include <optional>
#include <utility>

namespace rulec {
class MatchContext;
} // namespace rulec

namespace rulec::bytecode {

/// A generic function is instantiated once, with these for its type parameters.
template <unsigned Index> struct Any {
  Word word;
};

/// The type variables of primitives.def.
namespace variables {
using T = Any<0>;
using U = Any<1>;
using V = Any<2>;
using W = Any<3>;
} // namespace variables

template <typename T> constexpr bool isFallible = false;
template <typename T> constexpr bool isFallible<std::optional<T>> = true;

template <auto Function, bool TakesContext, typename Result, typename... Parameters> class Thunk {
public:
  /// Carries out the call whose fields start at `fields`, and gives the instruction that comes next.
  static const Cell* run(MatchContext& cx, Word* registers, const Cell* code, const Cell* fields) {
    enum : uint8_t { Target, Expected, Otherwise, Arguments };
    constexpr std::index_sequence_for<Parameters...> indices;
    const Cell* next = fields + Arguments + sizeof...(Parameters);
    if constexpr (std::is_void_v<Result>) {
      call(cx, registers, fields + Arguments, indices);
      return next;
    } else {
      // NOLINTNEXTLINE(misc-const-correctness): GCC keeps a constant `optional` in memory.
      Result value = call(cx, registers, fields + Arguments, indices);
      Word word{};
      if constexpr (isFallible<Result>) {
        if (LLVM_UNLIKELY(!value))
          return code + fields[Otherwise];
        word = toWord(*value);
      } else {
        word = toWord(value);
      }
      registers[fields[Target]] = word;
      return LLVM_LIKELY(registers[fields[Expected]] == word) ? next : code + fields[Otherwise];
    }
  }

private:
  template <size_t... I>
  static Result call([[maybe_unused]] MatchContext& cx, [[maybe_unused]] const Word* registers,
                     [[maybe_unused]] const Register* arguments, std::index_sequence<I...> /*indices*/) {
    if constexpr (TakesContext)
      return Function(cx, fromWord<Parameters>(registers[arguments[I]])...);
    else
      return Function(fromWord<Parameters>(registers[arguments[I]])...);
  }
};

template <auto Function, typename Result, typename... Parameters>
Thunk<Function, false, Result, Parameters...> deduceThunk(Result (*signature)(Parameters...));
template <auto Function, typename Result, typename... Parameters>
Thunk<Function, true, Result, Parameters...> deduceThunk(Result (*signature)(MatchContext&, Parameters...));

template <auto Function> using ThunkFor = decltype(deduceThunk<Function>(Function));

} // namespace rulec::bytecode
