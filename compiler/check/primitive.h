// The table of built-in functions. One entry gives the checker a signature, the interpreter a thunk, and
// generated code a name to call, all derived from one C++ function, so the three cannot disagree.
#pragma once

#include "compiler/check/type.h"
#include "runtime/engine/interpreter/bytecode.h"

namespace rulec::check {

struct Primitive {
  enum class Cost : uint8_t {
    /// Pure and quick enough for a decision tree.
    Cheap,
    /// Pure, but its time may grow with the data.
    Costly,
    /// It has an effect, or opens a choice of its own, so each call must happen as written.
    Effect,
  };

  /// `len` is a function, `+` an operator, `.shape` a property, and `$unwrap` for the compiler's use.
  llvm::StringRef name;
  /// In `rulec::builtins`.
  llvm::StringRef cppName;
  /// Separated by spaces, if the parameters can be passed by name.
  llvm::StringRef parameterNames;
  Cost cost = Cost::Cheap;

  std::vector<Type> parameters;
  Type result;
  bool takesContext = false;
  bool canDecline = false;
  bytecode::Thunk thunk = nullptr;

  bool isGeneric() const;
  /// The result's type does not follow from the arguments, so the caller states it.
  bool needsResultType() const;
};

/// The overloads of a name.
llvm::ArrayRef<Primitive> primitivesNamed(llvm::StringRef name);

/// The names that start with `prefix`, without it. The empty prefix gives the functions.
std::vector<llvm::StringRef> primitiveNames(llvm::StringRef prefix = "");

} // namespace rulec::check
