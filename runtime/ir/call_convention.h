// For formats whose graphs hold more than tensors, such as tuples, or parameters that ops spell out.
#pragma once

#include "runtime/ir/graph.h"

namespace rulec {

/// The operands and attributes that the body of an op gets.
struct BodyArguments {
  llvm::SmallVector<Value*> operands;
  llvm::SmallVector<Attribute, 12> attributes;
};

/// A `Dialect` may derive from this too. Its ops then have no effects, so those whose results neither a body
/// nor an output reads need no bodies.
class CallConvention {
public:
  virtual ~CallConvention() = default;

  /// Puts the arguments of one of the dialect's ops, which start as the node's own, in their plainest form.
  /// An operand may become an attribute, or give way to those of its producer.
  virtual void simplify(const Node& node, BodyArguments& arguments, Arena& arena) const = 0;

  /// Whether the node may only spell something out for its readers, and then needs no body.
  virtual bool mayBeNotation(const Node& node) const = 0;

  /// The values that `value` groups, in order. Nothing for a tensor.
  virtual std::optional<llvm::SmallVector<Value*>> partsOf(const Value& value) const = 0;
};

/// Null if the model's dialect has none.
const CallConvention* conventionOf(const Model& model);

BodyArguments bodyArgumentsOf(const Node& node, Arena& arena);

/// The operands of `node`, with each group replaced by the tensors in it. Nothing if they are more than a
/// list may hold, since groups of groups multiply.
std::optional<llvm::SmallVector<Value*>> tensorsReadBy(const Node& node);

} // namespace rulec
