// Derives a `Primitive` from the type of a C++ function.
#pragma once

#include "compiler/check/primitive.h"
#include "runtime/engine/builtins/builtins.h"
#include "runtime/engine/interpreter/thunks.h"

namespace rulec::check::binding {

using bytecode::Any;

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

template <typename Result, typename... Parameters> Primitive signature(bool takesContext) {
  Primitive primitive;
  primitive.parameters = {typeOf(Tag<Parameters>())...};
  primitive.result = typeOf(Tag<Result>());
  primitive.takesContext = takesContext;
  primitive.canDecline = bytecode::isFallible<Result>;
  return primitive;
}

template <typename Result, typename... Parameters>
Primitive describe(Result (* /*function*/)(Parameters...)) {
  return signature<Result, Parameters...>(false);
}

template <typename Result, typename... Parameters>
Primitive describe(Result (* /*function*/)(MatchContext&, Parameters...)) {
  return signature<Result, Parameters...>(true);
}

template <typename Pointer> Primitive describe() { return describe(Pointer()); }

} // namespace rulec::check::binding
