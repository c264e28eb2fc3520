// Named arguments: one way to read a parameter, whether the op's version stores it as an attribute, as a
// constant operand, or not at all.
#pragma once

#include "runtime/ir/graph.h"

namespace rulec {

/// The same numbers as a word of another kind; nothing if that would not be exact. Bools, ints and floats
/// convert to each other, as do their lists; a scalar is a tensor of one element, and a list one of rank 1.
/// An empty list fits any list. Lists are allocated in `arena`, and tensors, which are loose, in `model`.
std::optional<Word> convertArgument(ArgumentKind from, Word word, ArgumentKind to, Model& model,
                                    Arena& arena);

/// A float, or a list of floats, as the model's format would store it in an attribute. Other kinds stay.
Word roundAttribute(ArgumentKind kind, Word word, const Model& model, Arena& arena);

/// Whether the node itself gives the argument, constant or not.
bool hasArgument(const Node& node, Name name);
/// Whether an operand stands in for an attribute of the node's schema.
bool isComputed(const Node& node, const Parameter& attribute);

/// The argument as a word of `kind`, or its default if it is absent. Nothing if it has no default, is an
/// operand that is not constant, or does not convert to `kind` exactly. Also reads the attributes of an op
/// without a schema. Lists are allocated in `arena`; a tensor lives as long as the model.
std::optional<Word> readArgument(const Node& node, Name name, ArgumentKind kind, Arena& arena);

template <WordSized T>
std::optional<T> readArgumentAs(const Node& node, Name name, ArgumentKind kind, Arena& arena) {
  const std::optional<Word> word = readArgument(node, name, kind, arena);
  return word ? std::optional(fromWord<T>(*word)) : std::nullopt;
}

/// What `parameter` would be if the node left it out.
std::optional<Word> defaultOf(const Node& node, const Parameter& parameter, Arena& arena);

/// Whether `word`, which is of `kind`, equals what `parameter` would be if the node left it out.
bool equalsDefault(const Node& node, const Parameter& parameter, ArgumentKind kind, Word word, Arena& arena);

/// Whether the node leaves the parameter out, or gives a constant equal to its default.
bool isAtDefault(const Node& node, const Parameter& parameter, Arena& arena);

/// Whether two nodes have the same op, number of results and attributes, with defaults filled in, and
/// operands that `sameOperand` accepts. An operand at its default equals an absent one. Subgraphs compare by
/// identity.
bool sameOperation(const Node& a, const Node& b, Arena& arena,
                   llvm::function_ref<bool(const Value*, const Value*)> sameOperand);

} // namespace rulec
