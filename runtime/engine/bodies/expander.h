// Runs the body of an op, which stages the ONNX nodes that it stands for.
#pragma once

#include "runtime/engine/rewrite/match_context.h"
#include "runtime/engine/rewrite/rewrite_listener.h"
#include "runtime/ir/op_body.h"

namespace rulec::bodies {

/// Whether the op has a body that gives more than types.
bool hasBody(const Model& model, Name op);

/// What `body` gives for `node`, if that read `operands`, which are values of the model of `cx`. There is one
/// word for each result.
std::optional<llvm::ArrayRef<Word>> run(MatchContext& cx, const OpBody& body, const Node& node,
                                        llvm::ArrayRef<Value*> operands);
/// Likewise the values, by the first body that gives any.
std::optional<List<Value*>> expand(MatchContext& cx, const Node& node, llvm::ArrayRef<Value*> operands);

/// Likewise in the node's own model, which is ONNX's. Bodies are written for the default opset, so this
/// declines if one of their ops may mean something else at the model's.
std::optional<List<Value*>> expandAtOwnOpset(MatchContext& cx, const Node& node);

/// Why no body takes the node, in words that follow "the body". Nothing if one does.
std::optional<std::string> whyDeclined(const Node& node);

/// An ONNX model without ops, in which bodies can speak of the sizes and the properties that `source` has.
/// The source must have bodies.
std::unique_ptr<Model> createOnnxModel(const Model& source);

/// A context in which only bodies run, so that nothing is committed.
class Expander : private NoRewrites {
public:
  Expander() : cx(*this) {}

  /// After a body has declined for these operands: why, in words that follow "the body".
  std::string whyDeclined(const Node& node) const;

  /// Why the last op that a body built was not valid, if any was not.
  std::string fault;
  MatchContext cx;

private:
  void rejected(Fault /*fault*/, llvm::StringRef reason) override { fault = reason; }
};

/// Where the ops of a model are expanded only to be looked at.
class Workshop {
public:
  explicit Workshop(const Model& source) : model_(createOnnxModel(source)) {}

  /// The context of the model's workshop, in which all that was staged before is gone.
  static MatchContext& open(Model& source) { return expanderOf(source).cx; }
  static Expander& expanderOf(Model& source);

private:
  std::unique_ptr<Model> model_;
  Expander expander_;
};

/// Values in the model of `cx` that stand for the operands of `node`, with their constants and properties.
llvm::SmallVector<Value*> imitateOperands(MatchContext& cx, const Node& node, TypeOfOperand typeOf = nullptr);

/// Whether the node only stands for one of another model. No op has an empty name.
inline bool isImitation(const Node& node) { return node.isOp() && !node.op(); }

} // namespace rulec::bodies
