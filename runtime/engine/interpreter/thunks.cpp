#include "runtime/engine/interpreter/thunks.h"

#include "runtime/engine/builtins/builtins.h"

namespace rulec::bytecode {
namespace {

template <auto Function, bool TakesContext, typename Result, typename... Parameters>
bool thunk(MatchContext& cx, const Word* registers, const Register* arguments, Word& result) {
  auto call = [&]<size_t... I>(std::index_sequence<I...>) {
    if constexpr (TakesContext)
      return Function(cx, fromWord<Parameters>(registers[arguments[I]])...);
    else
      return Function(fromWord<Parameters>(registers[arguments[I]])...);
  };
  constexpr std::index_sequence_for<Parameters...> indices;
  if constexpr (std::is_void_v<Result>) {
    call(indices);
  } else if constexpr (isFallible<Result>) {
    const Result value = call(indices);
    if (!value)
      return false;
    result = toWord(*value);
  } else {
    result = toWord(call(indices));
  }
  return true;
}

template <auto Function, typename Result, typename... Parameters>
constexpr Thunk thunkFor(Result (* /*signature*/)(Parameters...)) {
  return thunk<Function, false, Result, Parameters...>;
}

template <auto Function, typename Result, typename... Parameters>
constexpr Thunk thunkFor(Result (* /*signature*/)(MatchContext&, Parameters...)) {
  return thunk<Function, true, Result, Parameters...>;
}

template <auto Function> constexpr Thunk thunkFor() { return thunkFor<Function>(Function); }

} // namespace

Thunk thunkOf(uint32_t overload) {
  using namespace builtins;
  using namespace variables;
  static constexpr Thunk thunks[] = {
#define OVERLOAD(id, cost, parameterNames, ...) thunkFor<builtins::__VA_ARGS__>(),
#include "runtime/engine/builtins/primitives.def"
  };
  return thunks[overload];
}

} // namespace rulec::bytecode
