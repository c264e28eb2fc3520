// A pattern to search a model for: the `before` of a rule that has no `after`.
#pragma once

#include "compiler/plan/plan.h"
#include "compiler/syntax/ast.h"
#include "runtime/ir/model.h"

namespace rulec::find {

struct Binding {
  llvm::StringRef name;
  check::Type type;
  Word word{};
};

/// Valid only while it is being visited.
struct Match {
  /// In the order of their graph.
  llvm::ArrayRef<Node*> nodes;
  llvm::ArrayRef<Binding> bindings;
};

class Query {
public:
  /// `text` is what follows `before` in a rule, with any `let` and `when`. Lone statements need no braces.
  Query(llvm::StringRef text, const Dialect& dialect, const Limits& limits);

  bool isValid() const { return !plan_.matches.empty(); }
  void printErrors(llvm::raw_ostream& out) const;

  /// How many ways to match are tried at one node. Patterns with several roots can have billions.
  static constexpr size_t maxWaysPerNode = 1000;
  struct Outcome {
    size_t matches = 0;
    bool isComplete = true;
  };
  /// Visits each set of nodes that matches, once.
  Outcome search(Model& model, llvm::function_ref<void(const Match&)> visit) const;
  void printNearestMisses(llvm::raw_ostream& out, Model& model) const;

private:
  void print(llvm::raw_ostream& out, Diagnostic diagnostic) const;

  Sources sources_;
  Diagnostics diagnostics_{sources_};
  /// The text as it was typed, and where it stands in the rule that is made of it.
  llvm::StringRef typed_;
  llvm::StringRef embedded_;
  ast::File file_;
  check::Program program_;
  plan::Plan plan_;
};

/// The text of `--find`: the nodes' statements, and then each binding.
void printMatch(llvm::raw_ostream& out, const Match& match);
/// One JSON object, on one line.
void printMatchAsJson(llvm::raw_ostream& out, const Match& match);

} // namespace rulec::find
