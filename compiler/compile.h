// The whole pipeline: text, syntax, check, plan, and then bytecode or C++.
#pragma once

#include "compiler/syntax/ast.h"
#include "runtime/driver/rule_set.h"

namespace rulec {

class Dialect;

namespace check {
struct Program;
}
namespace plan {
struct Plan;
}

/// The rules of one dialect, at each stage.
struct CompiledRules {
  CompiledRules();
  CompiledRules(CompiledRules&&) noexcept;
  ~CompiledRules();

  const Dialect* dialect = nullptr;
  /// The files that were asked for and name this dialect. What they import is not among them.
  std::vector<const ast::File*> files;
  std::unique_ptr<check::Program> program;
  std::unique_ptr<plan::Plan> plan;
  /// Runs the plan in the interpreter. It does not refer to the rest, so it may be moved out.
  std::unique_ptr<RuleSet> ruleSet;
};

struct CompileOptions {
  /// If set, files of other dialects are skipped without being parsed.
  const Dialect* dialect = nullptr;
  /// Applying rules has no need of their tests.
  bool parseTests = true;
};

/// One set of rule files, compiled together.
class Compilation {
public:
  explicit Compilation(CompileOptions options = {}) : options_(options) {}

  /// Adds a file, or the `.rules` files under a folder. Fails if there is none or it cannot be read.
  llvm::Error addPath(llvm::StringRef path);
  void addText(llvm::StringRef path, llvm::StringRef text);

  /// Compiles what was added. False, and no `results`, if `diagnostics` has errors.
  bool run();

  /// One for each dialect, in order of name.
  llvm::MutableArrayRef<CompiledRules> results() { return results_; }
  Sources& sources() { return sources_; }
  Diagnostics& diagnostics() { return diagnostics_; }
  /// Every file that was parsed, imports included.
  std::vector<std::string> parsedPaths() const;

  /// Writes a matcher for each dialect as the text of `NAME.h` and of `partCount` sources. The header
  /// declares `const rulec::RuleSet* rulec::rules::NAME(llvm::StringRef dialect)`, which is null for other
  /// dialects.
  struct GeneratedCode {
    std::string header;
    std::vector<std::string> sources;
  };
  GeneratedCode emitCpp(llvm::StringRef name, unsigned partCount = 1) const;

private:
  CompileOptions options_;
  Sources sources_;
  Diagnostics diagnostics_{sources_};
  std::vector<const SourceFile*> inputs_;
  std::deque<ast::File> files_;
  std::vector<CompiledRules> results_;
};

} // namespace rulec
