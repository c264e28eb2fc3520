#include "runtime/job/validate/validate.h"

#include "runtime/io/files/scratch_folder.h"
#include "runtime/ir/describe.h"
#include "runtime/ir/inference.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::validate {
namespace {

/// Allows only the first rewrites of a run. The driver is deterministic, so they are the same each time.
class Limiter final : public Observer {
public:
  explicit Limiter(size_t limit) : limit_(limit) {}

  bool allow(const RewriteEvent& event) override {
    if (count_ == limit_)
      return false;
    if (++count_ == limit_)
      remember(event);
    return true;
  }

  size_t count() const { return count_; }
  /// The rewrite that reached the limit.
  const std::optional<WrongRewrite>& last() const { return last_; }

private:
  void remember(const RewriteEvent& event) {
    WrongRewrite& last = last_.emplace(WrongRewrite{&event.rule, count_, {}, {}});
    for (const Node* node : event.matched)
      if (node->isOp())
        last.matched.push_back(rulec::describe(*node));
    for (const Node* node : event.built)
      if (node->isOp())
        last.built.push_back(node->op().str().str());
  }

  size_t limit_;
  size_t count_ = 0;
  std::optional<WrongRewrite> last_;
};

/// Does parts of a job again, and runs each on the one sample that shows a difference.
class Bisection {
public:
  Bisection(const Replay& job, Reference reference, Sample witness, std::stop_token stop)
      : job_(job), reference_(std::move(reference)), witness_(std::move(witness)), stop_(std::move(stop)) {}

  /// `written` is the comparison that found the sample.
  llvm::Expected<Validation> explain(Comparison written) {
    llvm::Expected<Validation> earliest = validateFirst(SIZE_MAX);
    if (!earliest)
      return earliest;
    const size_t total = earliest->rewriteCount;
    if (earliest->comparison.agrees())
      return Validation{total, std::move(written), std::nullopt, true};
    size_t low = 0;
    size_t high = total;
    while (low < high) {
      const size_t middle = low + (high - low) / 2;
      llvm::Expected<Validation> partial = validateFirst(middle);
      if (!partial)
        return partial;
      if (partial->comparison.agrees())
        low = middle + 1;
      else
        high = middle;
    }
    earliest = validateFirst(high);
    if (earliest)
      earliest->rewriteCount = total;
    return earliest;
  }

private:
  llvm::Expected<Validation> validateFirst(size_t limit) {
    llvm::Expected<std::unique_ptr<Model>> model = job_.read();
    if (!model)
      return model.takeError();
    if (llvm::Error error = prepare::prepareModel(**model, job_.preparation))
      return error;
    inferTypes(**model);
    Limiter limiter(limit);
    RunOptions run = job_.run;
    run.observer = &limiter;
    if (llvm::Error error = applyRules(**model, job_.ruleSets, run))
      return error;
    llvm::Expected<Runner> candidate = makeRunner(std::move(model), stop_);
    if (!candidate)
      return candidate.takeError();
    Validation validation{limiter.count(), {}, limiter.last(), false};
    reference_.compare(witness_, *candidate, validation.comparison);
    return validation;
  }

  const Replay& job_;
  Reference reference_;
  Sample witness_;
  std::stop_token stop_;
};

llvm::Expected<Finding> compareAsWritten(Model& result, const Format& format, const Reader& original,
                                         const Settings& settings) {
  ScratchFolder scratch;
  llvm::Expected<std::string> path = scratch.write(result, format);
  if (!path)
    return path.takeError();
  return compareModels(original, [&] { return format.read(*path, result.limits); }, settings);
}

} // namespace

std::string Validation::fault() const {
  if (!comparison.differs())
    return "cannot validate it: " + comparison.fault();
  if (culprit)
    return fmt::format("rule '{}' changes what the model computes: {}", culprit->rule->name,
                       comparison.fault());
  return (differsOnlyAsWritten ? "once it is written, " : "before any rule fires, ") + comparison.fault();
}

std::string Validation::evidence() const {
  return fmt::format("rewrite {} of {} matched {}, and built {}", culprit->number, rewriteCount,
                     llvm::join(culprit->matched, ", "),
                     culprit->built.empty() ? "no op" : llvm::join(culprit->built, ", "));
}

llvm::Expected<Validation> validateResult(Model& result, const Format& format, const Replay& job,
                                          const Settings& settings) {
  llvm::Expected<Finding> finding = compareAsWritten(result, format, job.read, settings);
  if (!finding)
    return finding.takeError();
  if (!finding->witness) {
    const bool isUnreadable = finding->comparison.differs();
    return Validation{0, std::move(finding->comparison), std::nullopt, isUnreadable};
  }
  llvm::Expected<Runner> original = makeRunner(job.read(), settings.stop);
  if (!original)
    return original.takeError();
  return Bisection(job, Reference(std::move(*original), settings.tolerance), std::move(*finding->witness),
                   settings.stop)
      .explain(std::move(finding->comparison));
}

} // namespace rulec::validate
