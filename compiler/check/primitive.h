// The instruction set, which primitives.def lists. One line there gives the checker a signature, the
// interpreter a thunk, and generated code a name to call, all derived from one C++ function, so the three
// cannot disagree.
#pragma once

#include "compiler/check/type.h"

namespace rulec::check {

/// What a call does, whatever the types of its arguments.
enum class Instruction : uint16_t {
#define INSTRUCTION(id, ...) id,
#include "runtime/engine/builtins/primitives.def"
};

/// An instruction at one signature.
enum class Overload : uint16_t {
#define OVERLOAD(id, ...) id,
#include "runtime/engine/builtins/primitives.def"
};

/// How rules write an instruction.
enum class Notation : uint8_t {
  /// `len(xs)`
  Function,
  /// `a + b` or `-a`
  Operator,
  /// `x.shape`
  Property,
  /// `xs[i]`
  Subscript,
  /// `opset`
  Name,
  /// `replace_input(x, y)`, as a line of `after`.
  Statement,
  /// As nothing: its operand stands where another type is wanted.
  Conversion,
  /// Not at all, or as a form that takes more than this one call.
  Internal,
};

/// All that is known of one overload.
struct Primitive {
  enum class Cost : uint8_t {
    /// Pure and quick enough for a decision tree.
    Cheap,
    /// Pure, but its time may grow with the data.
    Costly,
    /// It has an effect, or opens a choice of its own, so each call must happen as written.
    Effect,
  };

  Instruction instruction{};
  Overload overload{};
  Cost cost = Cost::Cheap;
  /// The enumerator of the overload.
  llvm::StringRef name;
  /// In `rulec::builtins`.
  llvm::StringRef cppName;
  /// Separated by spaces, if the parameters can be passed by name.
  llvm::StringRef parameterNames;

  std::vector<Type> parameters;
  Type result;
  bool takesContext = false;
  bool canDecline = false;

  bool isGeneric() const;
  /// The result's type does not follow from the arguments, so the caller states it.
  bool needsResultType() const;
};

const Primitive& primitiveFor(Overload overload);
llvm::ArrayRef<Primitive> overloadsOf(Instruction instruction);

/// Whether it compares its first two arguments, by equality, nearness or order.
bool isComparison(Instruction instruction);

Notation notationOf(Instruction instruction);
/// The name or sign that rules write; empty if the notation has none.
llvm::StringRef spellingOf(Instruction instruction);
/// From a name in a rule to what it means.
std::optional<Instruction> findInstruction(Notation notation, llvm::StringRef spelling);
std::vector<llvm::StringRef> spellingsOf(Notation notation);

} // namespace rulec::check
