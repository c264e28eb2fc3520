#include "runtime/job/validate/validate.h"

#include "runtime/io/files/scratch_folder.h"
#include "runtime/ir/describe.h"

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

/// Does parts of a job again, and runs each on the one sample that shows a difference. If there is none,
/// since the result has no translation, it only translates each.
class Bisection {
public:
  Bisection(const Replay& job, Reference reference, Finding finding, const Settings& settings)
      : job_(job), reference_(std::move(reference)), finding_(std::move(finding)), settings_(settings) {}

  llvm::Expected<Validation> explain() {
    llvm::Expected<Validation> earliest = validateFirst(SIZE_MAX);
    if (!earliest)
      return earliest;
    const size_t total = earliest->rewriteCount;
    if (earliest->comparison.agrees())
      return Validation{total, std::move(finding_.comparison), std::nullopt, true};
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
    Limiter limiter(limit);
    llvm::Expected<std::unique_ptr<Model>> model = job_.redo(limiter);
    if (!model)
      return model.takeError();
    Validation validation{limiter.count(), {}, limiter.last(), false};
    llvm::Expected<Runner> candidate =
        makeRunner(std::move(model), finding_.pairing.second, settings_, &reference_.model());
    if (!candidate)
      validation.comparison = Comparison::ofFailure(candidate.takeError());
    else if (finding_.witness)
      reference_.compare(*finding_.witness, *candidate, validation.comparison);
    validation.comparison.signature = finding_.comparison.signature;
    return validation;
  }

  const Replay& job_;
  Reference reference_;
  Finding finding_;
  const Settings& settings_;
};

Reader withBodies(Reader read, const Replay& job) {
  return [read = std::move(read), &job] {
    llvm::Expected<std::unique_ptr<Model>> model = read();
    if (model)
      job.declareBodies(**model);
    return model;
  };
}

llvm::Expected<Finding> compareAsWritten(Model& result, const Format& format, const Replay& job,
                                         const Settings& settings) {
  ScratchFolder scratch;
  llvm::Expected<std::string> path = scratch.write(result, format);
  if (!path)
    return path.takeError();
  return compareModels(withBodies(job.read, job),
                       withBodies([&] { return format.read(*path, result.limits); }, job), settings);
}

} // namespace

std::string Validation::fault() const {
  if (!comparison.differs())
    return "cannot validate it: " + comparison.fault();
  // It may well be right, and only build an op that has no body.
  if (culprit && comparison.runs.empty())
    return fmt::format("after rule '{}' fires, {}", culprit->rule->name, comparison.fault());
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
  llvm::Expected<Finding> finding = compareAsWritten(result, format, job, settings);
  if (!finding)
    return finding.takeError();
  if (!finding->comparison.differs())
    return Validation{0, std::move(finding->comparison), std::nullopt, false};
  llvm::Expected<Runner> original = makeRunner(withBodies(job.read, job)(), finding->pairing.first, settings);
  if (!original)
    return original.takeError();
  return Bisection(job, Reference(std::move(*original), settings.tolerance), std::move(*finding), settings)
      .explain();
}

} // namespace rulec::validate
