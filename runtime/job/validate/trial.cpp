#include "runtime/job/validate/trial.h"

#include "runtime/job/validate/digest.h"
#include "runtime/kernels/reader.h"
#include "runtime/support/error.h"

#include <llvm/ADT/Hashing.h>

#include <cmath>

namespace rulec::validate {
namespace {

size_t countNaNs(const Tensor& tensor) {
  size_t count = 0;
  if (isFloat(tensor.dtype()))
    kernels::forEachBlock<double>(tensor, [&](llvm::MutableArrayRef<double> block) {
      count += llvm::count_if(block, [](double element) { return std::isnan(element); });
      return true;
    });
  return count;
}

} // namespace

Trial::Outcome Trial::attempt(llvm::Expected<execute::Feed> feed) {
  if (!feed)
    return refuse(llvm::toString(feed.takeError()));
  if (witness_)
    return {};
  uint64_t digest = 0;
  for (const auto& [name, tensor] : *feed)
    digest = llvm::hash_combine(digest, name, digestOf(tensor));
  const auto [known, isNew] = outcomes_.try_emplace(digest);
  if (!isNew)
    return {known->second.runs, known->second.givesNaN, false};

  llvm::Expected<Sample> sample = reference_.sample(*feed);
  known->second = sample ? judge(std::move(*sample))
                         : refuse(fmt::format("it does not run on {}: {}", describe(*feed),
                                              llvm::toString(sample.takeError())));
  return known->second;
}

Trial::Outcome Trial::judge(Sample sample) {
  Outcome outcome{.runs = true};
  std::vector<std::string> blankOutputs;
  const std::vector<std::string> names = execute::outputNamesOf(reference_.model());
  for (const auto& [name, output] : llvm::zip_equal(names, sample.outputs)) {
    const size_t count = countNaNs(output);
    outcome.givesNaN |= count > 0;
    if (count == output.elementCount())
      blankOutputs.push_back(name);
  }
  Comparison extended = comparison_;
  if (!reference_.compare(sample, candidate_, extended))
    return refuse(fmt::format(
        "the other model does not run on {}, since the runtime takes dims of one name to be equal",
        describe(sample.feed)));
  if (extended.differs() && !reference_.repeats(sample))
    return refuse(fmt::format("it gives other outputs each time it runs on {}", describe(sample.feed)));
  extended.sawOnlyNaN = outcome.givesNaN && (!hasRun() || comparison_.sawOnlyNaN);
  comparison_ = std::move(extended);
  if (comparison_.differs())
    witness_ = std::move(sample);
  else
    for (Coverage& coverage : coverages_)
      outcome.advances |= coverage.add(sample.feed, blankOutputs);
  return outcome;
}

Trial::Outcome Trial::refuse(std::string reason) {
  if (refusal_.empty())
    refusal_ = std::move(reason);
  return {};
}

Comparison Trial::comparison() const {
  Comparison comparison = comparison_;
  for (const Coverage& coverage : coverages_)
    if (comparison.agrees())
      comparison.gap = coverage.gap();
  return comparison;
}

} // namespace rulec::validate
