// Derives a `Primitive` from the type of a C++ function.
#pragma once

#include "compiler/check/primitive.h"
#include "runtime/engine/builtins/builtins.h"

namespace rulec::check::binding {

/// A generic function is instantiated once, with these for its type parameters.
template <unsigned Index> struct Any {
  Word word;
};

/// The language's type for each C++ type.
template <typename T> struct Tag {};
inline Type typeOf(Tag<void>) { return Type::Unit; }
inline Type typeOf(Tag<bool>) { return Type::Bool; }
inline Type typeOf(Tag<int64_t>) { return Type::Int; }
inline Type typeOf(Tag<double>) { return Type::Float; }
inline Type typeOf(Tag<Text>) { return Type::Str; }
inline Type typeOf(Tag<DType>) { return Type::DType; }
inline Type typeOf(Tag<Dim>) { return Type::Dim; }
inline Type typeOf(Tag<const Tensor*>) { return Type::Tensor; }
inline Type typeOf(Tag<Value*>) { return Type::Value; }
inline Type typeOf(Tag<const rulec::Type*>) { return Type::ValueType; }
inline Type typeOf(Tag<builtins::Item>) { return Type::Item; }
inline Type typeOf(Tag<Name>) { return Type::Op; }
inline Type typeOf(Tag<const Attribute*>) { return Type::Attribute; }
inline Type typeOf(Tag<Graph*>) { return Type::Graph; }
inline Type typeOf(Tag<Node*>) { return Type::Node; }
inline Type typeOf(Tag<NodeBuilder*>) { return Type::NodeBuilder; }
inline Type typeOf(Tag<builtins::ListBuffer*>) { return Type::ListBuffer; }
inline Type typeOf(Tag<ArgumentKind>) { return Type::ArgumentKind; }
template <unsigned Index> Type typeOf(Tag<Any<Index>>) { return Type::variable(Index); }
template <typename T> Type typeOf(Tag<List<T>>) { return Type::list(typeOf(Tag<T>())); }
template <typename T> Type typeOf(Tag<builtins::Opt<T>>) { return Type::optional(typeOf(Tag<T>())); }
template <typename... Ts> Type typeOf(Tag<builtins::Tuple<Ts...>>) {
  return Type::tuple({typeOf(Tag<Ts>())...});
}
template <typename T> Type typeOf(Tag<std::optional<T>>) { return typeOf(Tag<T>()); }

template <typename T> constexpr bool isFallible = false;
template <typename T> constexpr bool isFallible<std::optional<T>> = true;

template <auto Function, bool TakesContext, typename Result, typename... Parameters>
bool thunk(MatchContext& cx, const Word* registers, const bytecode::Register* arguments, Word& result) {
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

template <typename Result, typename... Parameters>
Primitive signature(bool takesContext, bytecode::Thunk thunk) {
  Primitive primitive;
  primitive.parameters = {typeOf(Tag<Parameters>())...};
  primitive.result = typeOf(Tag<Result>());
  primitive.takesContext = takesContext;
  primitive.canDecline = isFallible<Result>;
  primitive.thunk = thunk;
  return primitive;
}

template <auto Function, typename Result, typename... Parameters>
Primitive describe(Result (*)(Parameters...)) {
  return signature<Result, Parameters...>(false, thunk<Function, false, Result, Parameters...>);
}

template <auto Function, typename Result, typename... Parameters>
Primitive describe(Result (*)(MatchContext&, Parameters...)) {
  return signature<Result, Parameters...>(true, thunk<Function, true, Result, Parameters...>);
}

template <auto Function> Primitive describe() { return describe<Function>(Function); }

} // namespace rulec::check::binding
