// The whole pipeline: text, syntax, check, plan, and then bytecode or C++.
#pragma once

#include "compiler/syntax/ast.h"
#include "runtime/engine/driver/rule_set.h"
#include "runtime/support/limits.h"

#include <llvm/ADT/StringMap.h>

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
  explicit CompiledRules(const Limits& ofCompilation);
  CompiledRules(CompiledRules&&) noexcept;
  ~CompiledRules();

  /// The graphs of tests are read, and so rewritten, under these.
  Limits limits;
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
  /// If not, the rules of optional passes are checked, but match nothing.
  bool plansOptionalPasses = true;
  /// For an editor: after errors, `results` still hold what the checker could make of the files, and no plan.
  bool keepsFaultyPrograms = false;
};

/// The file at `path`, or the `.rules` files under that folder. Fails if there is none.
llvm::Expected<std::vector<std::string>> ruleFilesAt(llvm::StringRef path);

/// One set of rule files, compiled together.
class Compilation {
public:
  explicit Compilation(const Limits& limits, CompileOptions options = {})
      : limits_(limits), options_(options) {}

  /// Adds a file, or the `.rules` files under a folder. Fails if there is none or it cannot be read.
  llvm::Error addPath(llvm::StringRef path);
  /// Adds a file that need not be on disk. Importing `path` gives this text too.
  const SourceFile& addText(llvm::StringRef path, llvm::StringRef text);
  /// Likewise, but the file is compiled only if it is imported.
  const SourceFile& provide(llvm::StringRef path, llvm::StringRef text);

  /// Reads the file that an `import` leads to.
  llvm::Expected<const SourceFile*> readImport(llvm::StringRef path);

  /// Compiles what was added. False, and no `results`, if `diagnostics` has errors.
  bool run();

  /// One for each dialect, in order of name.
  llvm::MutableArrayRef<CompiledRules> results() { return results_; }
  const Limits& limits() const { return limits_; }
  const CompileOptions& options() const { return options_; }
  const Sources& sources() const { return sources_; }
  Diagnostics& diagnostics() { return diagnostics_; }
  /// What was added, in order of path.
  llvm::ArrayRef<const SourceFile*> inputs() const { return inputs_; }
  struct Import {
    std::string path;
    /// It has another path if the same file was read by that one first.
    const SourceFile* source;
  };
  /// What `readImport` has given, once for each path, in the order of the calls.
  llvm::ArrayRef<Import> imports() const { return imports_; }
  /// Those of `inputs` and `imports`.
  std::vector<std::string> readPaths() const;
  /// Every file that was parsed, imports included.
  const std::deque<ast::File>& parsedFiles() const { return files_; }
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
  void addInput(const SourceFile& source);

  Limits limits_;
  CompileOptions options_;
  Sources sources_;
  Diagnostics diagnostics_{sources_};
  std::vector<const SourceFile*> inputs_;
  std::vector<Import> imports_;
  llvm::StringMap<const SourceFile*> importsByPath_;
  llvm::StringMap<const SourceFile*> provided_;
  std::deque<ast::File> files_;
  std::vector<CompiledRules> results_;
};

} // namespace rulec
