#pragma once

#include "runtime/ir/model.h"

namespace rulec {

class Fingerprint;

/// Whether it is a result of the node that a body is given. The body may ask about it, but not compute with
/// it.
inline bool isResultOfCall(const Value& value) { return !value.producer()->op() && value.producer()->schema; }

/// Makes a node from arguments as a rule or a `.graph` file writes them, in whatever form the graph's opset
/// needs: named arguments become attributes or constant operands, and tensors become constants of the dtype
/// that the schema demands or ties them to.
class NodeBuilder {
public:
  NodeBuilder(Graph& graph, Name op) : graph_(&graph), op_(op) {}
  /// Makes it as good as new, but keeps its memory.
  void startOver(Graph& graph, Name op) {
    graph_ = &graph;
    op_ = op;
    expectedDType_ = DType::Unknown;
    ignoresSchema_ = false;
    positional_.clear();
    named_.clear();
  }

  /// The next positional operand; null or `Model::gap` leaves it out.
  void addOperand(Value* value) { positional_.push_back(valueArgument({}, value)); }
  /// The tensor must live until `build`.
  void addOperand(const Tensor& tensor) {
    positional_.push_back({{}, false, ArgumentKind::Tensor, toWord(&tensor)});
  }

  /// What the word points at must live until `build`. A later argument of the same name overrides an
  /// earlier one.
  void setArgument(Name name, ArgumentKind kind, Word value);
  /// An operand by its name. If this version of the op has an attribute instead, the value must be constant.
  void setArgument(Name name, Value* value) { named_.push_back(valueArgument(name, value)); }

  /// Settles the dtype of constants that the schema ties only to the first result.
  void expectDType(DType dtype) { expectedDType_ = dtype; }

  /// Takes the arguments as they are and checks nothing, as the reader of a file does.
  void ignoreSchema() { ignoresSchema_ = true; }

  struct Failure {
    enum class Kind : uint8_t {
      /// The op, an argument or a dtype does not exist at this opset, or a needed dtype is unknown.
      Unavailable,
      /// The node could not be valid at any opset.
      Invalid,
    };
    Kind kind = Kind::Unavailable;
    std::string message;
  };

  /// A node with inferred types that is not live yet, like the constants made for it. Null on failure.
  /// An op without a schema takes its arguments as they are.
  Node* build(size_t resultCount, Failure& failure);
  /// Likewise without checks and results, to ask about an op that does not have all its arguments yet.
  Node* sketch(Failure& failure) { return assemble(0, /*isChecked=*/false, failure); }
  /// The constants that were made for the node.
  llvm::ArrayRef<Node*> constants() const { return constants_; }

private:
  /// The work of one call to `assemble`.
  class Assembly;

  Node* assemble(size_t resultCount, bool isChecked, Failure& failure);

  // node_recipes.cpp
  void takeFingerprint(Fingerprint& fingerprint) const;
  NodeRecipe recipeOf(const Node& node) const;
  Node& follow(const NodeRecipe& recipe);
  Value* addConstant(const Tensor& tensor);
  Node* buildAnew(size_t resultCount, Failure& failure, const Fingerprint& fingerprint);

  struct Argument {
    Name name;
    /// Either an operand, or a word of `kind`.
    bool isValue;
    ArgumentKind kind;
    Word word;
  };

  Argument valueArgument(Name name, Value* value) const {
    return {name, true, ArgumentKind::Tensor, toWord(value == graph_->model().gap() ? nullptr : value)};
  }

  Graph* graph_;
  Name op_;
  DType expectedDType_ = DType::Unknown;
  bool ignoresSchema_ = false;
  llvm::SmallVector<Argument, 4> positional_;
  llvm::SmallVector<Argument, 4> named_;
  llvm::SmallVector<Node*, 2> constants_;
};

} // namespace rulec
