// From the statements of a test or a `.graph` file to a model.
#pragma once

#include "compiler/syntax/ast.h"
#include "runtime/ir/model.h"

namespace rulec::graph_text {

/// The type that the text gives to the result of an op, before inference adds to it.
struct StatedType {
  const Value* value;
  Type type;
};

struct ReadOptions {
  /// The text is a whole `.graph` file, which `--print` may have made of any model.
  bool isFile = false;
  /// Ops that the dialect lacks. They must outlive the model.
  const std::deque<OpSchema>* declaredOps = nullptr;
  /// Likewise for properties, of which no two have one name.
  llvm::ArrayRef<Parameter> declaredProperties;

  /// The `opset`, `input` and `const` lines among these count too, unless the graph defines them anew.
  llvm::ArrayRef<ast::Statement> inherited;
  /// If not empty, the outputs of a graph that has no `output` line.
  llvm::ArrayRef<llvm::StringRef> inheritedOutputs;
  /// Where to report an inherited output that is not defined.
  Span inheritedAt;

  std::vector<StatedType>* statedTypes = nullptr;
};

/// A model with inferred types, which does not refer to `statements`. Null once mistakes have been reported.
std::unique_ptr<Model> readModel(const Dialect& dialect, llvm::ArrayRef<ast::Statement> statements,
                                 const Limits& limits, Diagnostics& diagnostics,
                                 const ReadOptions& options = {});

} // namespace rulec::graph_text
