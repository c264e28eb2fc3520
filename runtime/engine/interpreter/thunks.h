// How bytecode calls the built-in functions.
#pragma once

#include "runtime/engine/interpreter/bytecode.h"

#include <optional>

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

/// Overloads are numbered in the order of primitives.def.
Thunk thunkOf(uint32_t overload);

} // namespace rulec::bytecode
