// How the command, the C++ API or Python takes part in a job.
#pragma once

#include "runtime/engine/driver/driver.h"
#include "runtime/job/message.h"
#include "runtime/job/validate/comparison.h"

#include <map>

namespace rulec {
class Transaction;
} // namespace rulec

namespace rulec::job {

/// What a job has done so far.
struct Report {
  struct Size {
    /// Those in subgraphs are included, and literals left out.
    size_t ops = 0;
    /// On disk; 0 without a file.
    uint64_t bytes = 0;
  };
  /// As it was read, and as it was written.
  Size before;
  Size after;
  /// For each rule that fired, how often.
  std::map<std::string, size_t> rewrites;
  /// With their notes.
  std::vector<Message> warnings;
  /// Set once validation has run the models.
  std::optional<validate::Comparison> comparison;
};

struct NamedRules {
  /// As the user would know them.
  std::string name;
  /// Null if they have nothing for the dialect. They must outlive the job and its model.
  const RuleSet* set;
};

/// A front supplies the rules, since the job knows no compiler. All else is for watching, and in the order of
/// the calls. An error that a front returns ends the job.
class Front {
public:
  virtual ~Front() = default;

  /// Once the model is read. If it is to be translated for the output, a second call asks for that dialect.
  virtual llvm::Expected<std::vector<NamedRules>> rulesFor(const Dialect& dialect) = 0;
  /// Null if the front supplies no functions for rules to call.
  virtual Host* host() { return nullptr; }

  /// The model has its types. The front may add observers, which watch until `afterRewriting`. Both are
  /// called again for a translation of the model. The rule sets are those of both dialects.
  virtual llvm::Error beforeRewriting(Model& /*model*/, llvm::ArrayRef<const RuleSet*> /*ruleSets*/,
                                      std::vector<Observer*>& /*observers*/) {
    return llvm::Error::success();
  }
  virtual void afterRewriting(llvm::ArrayRef<const RuleSet*> /*ruleSets*/, const RunOptions& /*run*/) {}
  virtual void compared(const validate::Comparison& /*comparison*/) {}

  /// In the place of writing, if there is no output.
  virtual llvm::Error takeResult(Model& /*model*/) { return llvm::Error::success(); }
  /// The transaction has the model's files, and the report is complete. What is added is written with them.
  virtual llvm::Error addFiles(const Model& /*model*/, Transaction& /*transaction*/) {
    return llvm::Error::success();
  }
  /// The last moment at which the job can fail with all files as they were.
  virtual llvm::Error beforeCommit() { return llvm::Error::success(); }

  // At any time.

  /// The message has just joined the report's warnings.
  virtual void warned(const Message& /*message*/) {}
  /// `read`, `compile`, `infer`, `rewrite`, `translate`, `validate` or `write`.
  virtual void endedPhase(llvm::StringRef /*name*/) {}
};

} // namespace rulec::job
