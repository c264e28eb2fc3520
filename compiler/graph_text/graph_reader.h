// The reader's inside: reader.cpp has its statements, and read_call.cpp its ops.
#pragma once

#include "compiler/graph_text/reader.h"
#include "runtime/engine/rewrite/node_builder.h"

#include <llvm/ADT/MapVector.h>

namespace rulec::graph_text {

/// Fills one graph, and is the scope of its names.
class GraphReader {
public:
  GraphReader(Graph& graph, const GraphReader* outer, Diagnostics& diagnostics, const ReadOptions& options)
      : graph_(graph), model_(graph.model()), outer_(outer), diagnostics_(diagnostics), options_(options) {}

  /// False if a mistake, here or further up, leaves a name without a value.
  bool read(llvm::ArrayRef<const ast::Statement*> statements);

private:
  struct Definition {
    /// Null if its line has a mistake, so that its readers are passed over in silence.
    Value* value;
    Span span;
  };

  /// `name`, `name: type` or `_`
  struct Target {
    /// Empty for `_`.
    llvm::StringRef name;
    Span span;
    std::optional<Type> type;
    Span typeSpan;
    bool isBroken = false;
  };

  Target readTarget(const ast::Expr& expr);
  void define(const Target& target, Value* value);
  const Definition* find(llvm::StringRef name) const;
  Value* lookUp(llvm::StringRef name, Span span);
  void applyType(const Target& target, Value& value);

  void readInput(const ast::Statement& statement);
  void readConstant(const ast::Statement& statement);
  void readAssignment(const ast::Statement& statement);
  void readProperty(const ast::MemberExpr& target, const ast::Expr& expr);
  void readBare(const ast::Expr& expr);
  void readFunction(const ast::Expr& expr);
  std::vector<Value*> readOutputs(llvm::ArrayRef<const ast::Statement*> lines);
  std::vector<Value*> implicitOutputs();
  Value* addConstant(Tensor tensor);

  /// Appends the op to the graph. Null once a mistake has been reported, as for `readValue`.
  Node* readCall(const ast::Expr& expr, size_t resultCount, DType expectedDType = DType::Unknown);
  /// The op inside `verbatim(...)`, or null.
  const ast::Expr* verbatimOpOf(const ast::Expr& expr) const;
  /// Holds null for an op that nobody describes.
  std::optional<const OpSchema*> findSchema(const ast::Identifier& op);
  void importDomain(const OpSchema& schema);
  Value* readValue(const ast::Expr& expr);
  bool addOperand(NodeBuilder& builder, const ast::Expr& expr);
  bool addNamedArgument(NodeBuilder& builder, const OpSchema* schema, const ast::Argument& argument);

  Graph& graph_;
  Model& model_;
  const GraphReader* outer_;
  Diagnostics& diagnostics_;
  const ReadOptions& options_;
  llvm::MapVector<llvm::StringRef, Definition> definitions_;
};

} // namespace rulec::graph_text
