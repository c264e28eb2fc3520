// The ops of PNNX. They are PyTorch's modules and functions, under PyTorch's names for their arguments.
#pragma once

#include "runtime/ir/schema.h"

namespace rulec::pnnx {

/// Ops with one signature. In `ops`, `#` stands for 1, 2 and 3. The words of `signature`, operands first:
///
///   input, *tensors   an operand; any number of them
///   query|input       an operand that pnnx writes under either name
///   @weight           a weight. In its name, `#` stands for each layer and direction of a recurrent op.
///   dim:int           a parameter: bool, int, float or str, or a list such as ints
///   -> a b?           the results, if there is not just one
///
/// A word that ends in `?` may be absent. One that ends in `=TEXT` may too, and files then say `name=TEXT`.
///
/// An op may compute any parameter of a function, as against one of a module in `nn`. The operand that then
/// stands in for it may be listed under the parameter's name. If it is not, it follows those that are listed.
struct Family {
  llvm::StringRef ops;
  llvm::StringRef signature;
};

llvm::ArrayRef<Family> families();

/// How files spell a parameter of a schema.
struct Spelling {
  /// The parameter's name, except for an operand that stands in for a parameter and so needs another.
  llvm::StringRef key;
  /// The value that says it is absent; empty if it is just left out.
  llvm::StringRef whenAbsent;

  /// For a weight: a parameter with the same key tells whether it is there.
  bool hasFlag = false;
  /// For an operand: what else pnnx may call it.
  llvm::StringRef otherKey;
};

/// What the `native` of each of the dialect's schemas points at.
struct NativeOp {
  /// One for each parameter.
  std::vector<Spelling> spellings;
};

/// Where any number of operands come first, the last one stands in for a parameter if the attribute with this
/// prefix and the parameter's name is true. Files have no such attribute.
inline constexpr llvm::StringRef lastOperandFlag = "last_is_";

/// `schema` must be the dialect's, and `parameter` one of its own.
inline const Spelling& spellingOf(const OpSchema& schema, const Parameter& parameter) {
  return static_cast<const NativeOp*>(schema.native)->spellings[&parameter - schema.parameters.data()];
}

} // namespace rulec::pnnx
