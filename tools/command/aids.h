// The flags of `--apply` that watch a run: `--explain`, `--trace` and `--report`.
#pragma once

#include "compiler/compile.h"
#include "runtime/io/files/transaction.h"
#include "tools/command/options.h"
#include "tools/inspect/explain/explanation.h"
#include "tools/inspect/report/report.h"

namespace rulec::command {

/// Each step reports its own failure, and does nothing unless a flag asks for it.
class Aids final : private Observer {
public:
  Aids(const Options& options, const Environment& environment)
      : options_(options), environment_(environment), tracer_(environment.out) {}

  /// Before the run, with types inferred. Joins the observer that `run` has.
  ExitStatus attach(Model& model, uint64_t bytes, llvm::ArrayRef<const RuleSet*> ruleSets,
                    std::deque<Compilation>& compilations, RunOptions& run);
  void explain(llvm::ArrayRef<const RuleSet*> ruleSets, const RunOptions& run);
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

  bool allow(const RewriteEvent& event) override;
  void applied(const RewriteEvent& event) override;
  void erasing(const Node& node) override;
  void rejected(const RuleInfo& rule, const Node& root, llvm::StringRef reason) override;

  const Options& options_;
  const Environment& environment_;
  std::vector<Observer*> observers_;

  std::optional<Compilation> builtin_;
  std::deque<Explained> explained_;
  trace::Tracer tracer_;
  html_report::Collector collector_;
  html_report::Snapshot before_;
};

} // namespace rulec::command
