// Copies nodes for a rewrite that is being put together. Private to this folder.
#pragma once

#include "runtime/engine/rewrite/match_context.h"

namespace rulec {
class FunctionBinder;
} // namespace rulec

namespace rulec::builtins {

/// A copy in the graph being rewritten is staged. One in a staged subgraph is appended to that.
class Copier {
public:
  explicit Copier(MatchContext& cx);

  /// The nodes are those of `body`, the function that `call` calls.
  void setCall(const Node& call, const Graph& body);
  /// The nodes ran many times, and the copy stands for one of those.
  void setRepeated() { isRepeated_ = true; }
  /// Null for an operand that a call leaves out.
  void substitute(const Value* original, Value* copy) { copies_[original] = copy; }
  /// What is neither copied nor substituted is a capture, and stays itself.
  Value* copyOf(Value* original) const { return copies_.lookup_or(original, original); }

  /// Each fails if the copy would not mean the same.
  bool copyNode(const Node& node, Graph& to);
  /// Copies all but the inputs, and gives the outputs.
  std::optional<List<Value*>> copyNodes(const Graph& from, Graph& to);

private:
  Node& copyConstant(const Node& node, Graph& to);
  Node* copyOp(const Node& node, Graph& to);
  bool copySubgraph(Attribute& attribute, Graph& parent);
  Type typeForCopy(const Value& original) const;

  MatchContext& cx_;
  Model& model_;
  const Node* call_ = nullptr;
  const Graph* callee_ = nullptr;
  FunctionBinder* binder_ = nullptr;
  bool isRepeated_ = false;
  llvm::DenseMap<const Value*, Value*> copies_;
};

/// Whether a subgraph in `parent` would still be nested no deeper than a reader accepts.
bool hasRoomForSubgraph(const Graph& parent);

} // namespace rulec::builtins
