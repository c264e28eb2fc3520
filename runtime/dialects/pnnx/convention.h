// What bodies see of a graph in which Python's numbers, lists and tuples are values too.
#pragma once

#include "runtime/ir/call_convention.h"

namespace rulec::pnnx {

/// A computed parameter whose value is known becomes the attribute, and an operand that is `None` is left
/// out. Where a list is usual, one number is a list of one, and a word such as `same` is a `str`.
/// An op that takes a list of indices gets the text and the operands of the expression that makes it.
void simplifyArguments(const Node& node, BodyArguments& arguments, Arena& arena);

/// Whether it is an expression that gives a list, or a word such as `None`.
bool mayGiveNoTensor(const Node& node);

/// The elements of a tuple, or of a list of tensors.
std::optional<llvm::SmallVector<Value*>> elementsOfGroup(const Value& value);

/// Whether the value is a Python list, which rules see as a vector if it holds integers.
bool isPythonList(const Value& value);

} // namespace rulec::pnnx
