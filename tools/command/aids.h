// The flags of `--apply` that watch a run: `--explain`, `--trace` and `--report`.
#pragma once

#include "compiler/compile.h"
#include "runtime/io/files/transaction.h"
#include "tools/command/options.h"
#include "tools/inspect/explain/explanation.h"
#include "tools/inspect/report/report.h"

namespace rulec::command {

/// Each step reports its own failure, and does nothing unless a flag asks for it.
class Aids {
public:
  Aids(const Options& options, const Environment& environment)
      : options_(options), environment_(environment), tracer_(environment.out) {}

  /// Before the run, with types inferred, and again before that on a translation. Adds those that the flags
  /// ask for to `observers`.
  ExitStatus attach(Model& model, uint64_t bytes, llvm::ArrayRef<const RuleSet*> ruleSets,
                    std::deque<Compilation>& compilations, std::vector<Observer*>& observers);
  void explain(llvm::ArrayRef<const RuleSet*> allSets, const RunOptions& run);
  /// `transaction` has the files of `model` already.
  llvm::Error addReport(const Model& model, Transaction& transaction);

private:
  struct Explained {
    const RuleInfo* rule;
    const Sources* sources;
    explain::Explanation explanation;
  };

  ExitStatus follow(llvm::StringRef name, Model& model, llvm::ArrayRef<const RuleSet*> ruleSets,
                    std::deque<Compilation>& compilations);
  Compilation& compileBuiltin(const Dialect& dialect);

  const Options& options_;
  const Environment& environment_;

  const Dialect* dialect_ = nullptr;
  std::map<const Dialect*, Compilation> builtins_;
  std::deque<Explained> explained_;
  trace::Tracer tracer_;
  html_report::Collector collector_;
  html_report::Snapshot before_;
};

} // namespace rulec::command
