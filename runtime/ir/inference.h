// Keeps the types of values up to date.
#pragma once

#include "runtime/ir/model.h"

namespace rulec {

/// What a node tells about a symbol also holds for the nodes before it, so inference goes round again.
inline constexpr int maxInferenceRounds = 4;

/// The checks of `inferNode`, for callers that tell them apart. The node must have a schema.
llvm::Error checkSignature(const Node& node);
llvm::Error checkOperandDTypes(const Node& node);
/// `inferNode` leaves this one out, since knowing the dtype of a result does no harm.
llvm::Error checkResultDTypes(const Node& node);

/// Checks `node` against its schema (numbers of operands and results, required attributes, dtypes), then
/// combines what can be inferred with the types its results have, calling `onRefined` for each value that
/// changes. The inputs of its subgraphs are refined too, but not their nodes. The node need not be live.
/// On failure the types stay as they were.
llvm::Error inferNode(Node& node, llvm::function_ref<void(Value&)> onRefined = nullptr);

/// Whether the type of the node's one result follows from its arguments and the types of its values alone.
bool isInferredLocally(const Node& node);

/// Fails where `inferNode` would, and leaves all types alone.
llvm::Error checkNode(const Node& node);

/// Infers every node, subgraphs included. Nodes that fail are left as the file declares them, since
/// runtimes accept more than schemas do.
void inferTypes(Model& model);

/// Like `combine`, after a rewrite. An expression now beats a number, which may have followed from a node
/// that is gone. So types stay what they would be if the model were read anew, and a second run finds nothing
/// more.
Type supersede(const Type& inferred, Type earlier, DimTable& dims);

} // namespace rulec
