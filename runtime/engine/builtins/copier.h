// Copies nodes for a rewrite that is being put together. Private to this folder.
#pragma once

#include "runtime/engine/rewrite/match_context.h"

namespace rulec {
class FunctionBinder;
class SubgraphRecorder;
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
  void substitute(const Value* original, Value* copy) { copies_.values[original] = copy; }
  /// What is neither copied nor substituted is a capture, and stays itself.
  Value* copyOf(Value* original) const { return copies_.values.lookup_or(original, original); }
  Copies takeCopies() { return std::move(copies_); }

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
  SubgraphRecorder* recorder_;
  bool isRepeated_ = false;
  Copies copies_;
};

/// Null unless the model's format keeps records of subgraphs.
SubgraphRecorder* subgraphRecorderOf(const Model& model);

/// Gives `copy`, which lies in a subgraph, what the file says of `original`.
void shareRecords(const Value& original, Value& copy);

/// A symbol in the body of a loop may stand for another size in each turn, so copies must not share it.
Type withoutSymbols(Type type, DimTable& dims);

/// Whether a subgraph in `parent` would still be nested no deeper than a reader accepts.
bool hasRoomForSubgraph(const Graph& parent);

} // namespace rulec::builtins
