#include "compiler/validate/validate.h"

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

llvm::Expected<Validation> validateFirst(size_t limit, const Job& job, const Reference& reference) {
  llvm::Expected<std::unique_ptr<Model>> model = job.read();
  if (!model)
    return model.takeError();
  if (llvm::Error error = prepare::prepareModel(*model, job.preparation))
    return error;
  inferTypes(**model);
  Limiter limiter(limit);
  RunOptions run = job.run;
  run.observer = &limiter;
  if (llvm::Error error = applyRules(**model, job.ruleSets, run))
    return error;
  return Validation{limiter.count(), reference.compare(**model), limiter.last()};
}

/// `total` rewrites make the model differ.
llvm::Expected<Validation> bisect(size_t total, const Job& job, const Reference& reference) {
  size_t low = 0;
  size_t high = total;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    llvm::Expected<Validation> partial = validateFirst(middle, job, reference);
    if (!partial)
      return partial;
    if (partial->comparison.agrees())
      low = middle + 1;
    else
      high = middle;
  }
  llvm::Expected<Validation> first = validateFirst(high, job, reference);
  if (first)
    first->rewriteCount = total;
  return first;
}

llvm::Expected<Reference> recordOriginal(const Job& job, Settings settings) {
  llvm::append_range(settings.sizes.dims, job.preparation.sizes.dims);
  llvm::append_range(settings.sizes.shapes, job.preparation.sizes.shapes);
  llvm::Expected<std::unique_ptr<Model>> original = job.read();
  if (!original)
    return original.takeError();
  return Reference::record(**original, settings);
}

/// Where `second` has a number for a size that `first` leaves open, both must run on that.
Settings withSizesOf(const Model& second, const Model& first, const Settings& settings) {
  Settings narrowed = settings;
  for (const Value* input : second.mainGraph().inputs()) {
    if (!input->type.hasRank)
      continue;
    Tensor::Shape shape;
    for (const Dim dim : input->type.shape)
      shape.push_back(dim.isNumber() ? dim.value() : prepare::Sizes::open);
    narrowed.sizes.shapes.emplace_back(input->name, shape);
    // An input that does not fit is reported when `second` is run.
    if (llvm::errorToBool(prepare::resolveSizes(first, narrowed.sizes).takeError()))
      narrowed.sizes.shapes.pop_back();
  }
  return narrowed;
}

} // namespace

llvm::Expected<Comparison> compareModels(std::unique_ptr<Model> first, std::unique_ptr<Model> second,
                                         const Settings& settings) {
  llvm::Expected<Reference> reference = Reference::record(*first, withSizesOf(*second, *first, settings));
  if (!reference)
    return reference.takeError();
  return reference->compare(*second);
}

std::string Validation::fault() const {
  if (!culprit)
    return "before any rule fires, " + comparison.fault();
  return fmt::format("rule '{}' changes what the model computes: {}", culprit->rule->name,
                     comparison.fault());
}

std::string Validation::evidence() const {
  return fmt::format("rewrite {} of {} matched {}, and built {}", culprit->number, rewriteCount,
                     llvm::join(culprit->matched, ", "),
                     culprit->built.empty() ? "no op" : llvm::join(culprit->built, ", "));
}

llvm::Expected<Validation> validateJob(const Job& job, const Settings& settings) {
  llvm::Expected<Reference> reference = recordOriginal(job, settings);
  if (!reference)
    return reference.takeError();
  llvm::Expected<Validation> whole = validateFirst(SIZE_MAX, job, *reference);
  if (!whole || whole->comparison.agrees())
    return whole;
  return bisect(whole->rewriteCount, job, *reference);
}

} // namespace rulec::validate
