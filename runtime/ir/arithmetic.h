// How the functions of arithmetic treat last digits. Every dialect has them, under names of its own.
#pragma once

#include "runtime/ir/influence.h"
#include "runtime/tensor/tensor.h"

namespace rulec::arithmetic {

/// Of a call, which may be a node or a part of a formula.
struct Argument {
  size_t position = 0;
  /// The other of two arguments, if it is constant.
  const Tensor* other = nullptr;
  /// The constants that the other arguments are, or are made of.
  llvm::ArrayRef<const Tensor*> storedBeside;
  /// Whether both arguments are one value.
  bool isRepeated = false;
};

using Rule = Influence (*)(const Argument& argument);

/// Names are in lower case, with `_` between words.
void forEachFunction(llvm::function_ref<void(llvm::StringRef name, Rule rule)> visit);
/// A function that is not known carries its arguments.
Rule ruleOf(llvm::StringRef name);

/// For a call of two arguments, of which the other is `number` if it is constant.
Influence beside(std::optional<double> number, Rule rule, size_t position = 0);

Influence sum(const Argument& argument);
Influence difference(const Argument& argument);
Influence product(const Argument& argument);
Influence quotient(const Argument& argument);
Influence power(const Argument& argument);

/// Whether it looks at `Argument::storedBeside`, which takes a search to fill in.
inline bool weighsStored(Rule rule) { return rule == sum || rule == difference; }

} // namespace rulec::arithmetic
