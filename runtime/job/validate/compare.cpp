#include "runtime/job/validate/compare.h"

#include "runtime/job/translation/translation.h"
#include "runtime/job/validate/changes.h"
#include "runtime/job/validate/divisors.h"
#include "runtime/job/validate/loops.h"
#include "runtime/job/validate/search.h"
#include "runtime/support/error.h"

namespace rulec::validate {
namespace {

/// Those of `first`. One with a default counts only if `second` has it too, and has not frozen it.
FreeInputs freeInputsOf(const Model& first, const Model& second) {
  FreeInputs inputs;
  for (const Value* input : first.mainGraph().inputs())
    if (!input->producer()->inputDefault())
      inputs[input->name];
  for (const Value* input : second.mainGraph().inputs()) {
    Tensor::Shape& shape = inputs[input->name];
    for (const Dim dim : input->type.shape)
      shape.push_back(dim.isNumber() ? dim.value() : prepare::Sizes::open);
  }
  return inputs;
}

/// Where the second model has a number for a size that `first` leaves open, both must run on that. An input
/// that does not fit is reported when the second is run.
prepare::Sizes withFixedSizes(prepare::Sizes sizes, const Model& first, const FreeInputs& inputs) {
  for (const Value* input : first.mainGraph().inputs())
    if (const auto found = inputs.find(input->name); found != inputs.end() && !found->second.empty())
      addShapeIfItFits(sizes, first, input->name, found->second);
  return sizes;
}

llvm::Expected<std::vector<Coverage>> watchChanges(const Reader& first, const Reader& second,
                                                   const Pairing& pairing, const FreeInputs& inputs,
                                                   const Settings& settings) {
  std::vector<Runner> copies;
  for (const auto& [read, graph] : {std::pair(&first, pairing.first), std::pair(&second, pairing.second)}) {
    llvm::Expected<std::unique_ptr<Model>> model = makeRunnable((*read)(), graph, settings.sizes);
    llvm::Expected<Runner> copy =
        model ? Runner::create(std::move(*model), settings.stop) : model.takeError();
    if (!copy)
      return copy.takeError();
    copies.push_back(std::move(*copy));
  }
  const Changes changes = findChanges(copies[0].model(), copies[1].model());
  std::vector<Coverage> coverages;
  coverages.emplace_back(std::move(copies[0]), changes.inFirst, inputs, settings.trustsShapes);
  coverages.emplace_back(std::move(copies[1]), changes.inSecond, inputs, settings.trustsShapes);
  return coverages;
}

void search(Trial& trial, const FeedMaker& maker, const Thresholds& thresholds, const Settings& settings) {
  Search search(trial, maker, thresholds, settings.trustsShapes, settings.stop);
  search.survey();
  search.pursueGaps();
}

llvm::Expected<Finding> compareGraphs(const Reader& first, const Reader& second, const Pairing& pairing,
                                      const Settings& settings) {
  llvm::Expected<Runner> original = makeRunner(first(), pairing.first, settings);
  if (!original)
    return original.takeError();
  llvm::Expected<Runner> candidate = makeRunner(second(), pairing.second, settings, &original->model());
  if (!candidate)
    return Finding{Comparison::ofFailure(candidate.takeError()), std::nullopt, pairing};
  if (translation::isTranslation(candidate->model()) && !translation::isTranslation(original->model()))
    guardLoops(original->model());
  Reference reference(std::move(*original), settings.tolerance);
  const Model& model = reference.model();

  const FreeInputs inputs = freeInputsOf(model, candidate->model());
  llvm::Expected<FeedMaker> maker =
      FeedMaker::create(model, withFixedSizes(settings.sizes, model, inputs), settings.inputs, inputs);
  if (!maker)
    return maker.takeError();
  if (llvm::Error error = reference.load())
    return failure("the runtime does not load it: {}", llvm::toString(std::move(error)));
  llvm::Expected<std::vector<Coverage>> coverages = watchChanges(first, second, pairing, inputs, settings);
  if (!coverages)
    return coverages.takeError();
  Thresholds thresholds;
  for (const Coverage& coverage : *coverages)
    thresholds.add(coverage.model(), coverage.dependence(),
                   [&](const Node& node) { return coverage.isUntested(node); });

  Trial trial(reference, std::move(*candidate), std::move(*coverages));
  search(trial, *maker, thresholds, settings);
  if (!trial.hasRun())
    return failure(
        "{}{}", trial.refusal(),
        maker->inputs().empty() ? "" : "; other inputs that were made up fail too, so give sizes or values");
  if (!trial.isCovered() && !(settings.sizes.empty() && settings.inputs.empty()))
    if (const std::optional<FeedMaker> unbound =
            llvm::expectedToOptional(FeedMaker::create(model, withFixedSizes({}, model, inputs), {}, inputs)))
      search(trial, *unbound, thresholds, settings);
  return Finding{trial.comparison(), std::move(trial.witness()), pairing};
}

/// Without the shapes and values that are meant for the inputs of other signatures.
Settings narrow(Settings settings, const Pairing& pairing, llvm::ArrayRef<std::string> allInputs) {
  const auto isForAnother = [&](const auto& entry) {
    return !llvm::is_contained(pairing.inputs, entry.first) && llvm::is_contained(allInputs, entry.first);
  };
  llvm::erase_if(settings.sizes.shapes, isForAnother);
  llvm::erase_if(settings.inputs, isForAnother);
  return settings;
}

llvm::Expected<Finding> compareSignatures(const Reader& first, const Reader& second, const Pairings& pairings,
                                          const Settings& settings) {
  std::vector<std::string> allInputs;
  for (const Pairing& pairing : pairings.all)
    llvm::append_range(allInputs, pairing.inputs);
  Finding whole;
  for (const Pairing& pairing : pairings.all) {
    llvm::Expected<Finding> part =
        compareGraphs(first, second, pairing, narrow(settings, pairing, allInputs));
    if (!part)
      return failure("in the signature '{}': {}", pairing.name, llvm::toString(part.takeError()));
    whole.comparison.append(std::move(part->comparison));
    whole.witness = std::move(part->witness);
    whole.pairing = pairing;
    if (whole.comparison.differs()) {
      whole.comparison.signature = pairing.name;
      break;
    }
  }
  return whole;
}

} // namespace

llvm::Expected<Runner> makeRunner(llvm::Expected<std::unique_ptr<Model>> model, size_t graph,
                                  const Settings& settings, const Model* original) {
  llvm::Expected<std::unique_ptr<Model>> runnable = makeRunnable(std::move(model), graph, settings.sizes);
  if (!runnable)
    return runnable.takeError();
  guardDivisors(**runnable);
  if (translation::isTranslation(**runnable) || (original && translation::isTranslation(*original)))
    guardLoops(**runnable);
  return Runner::create(std::move(*runnable), settings.stop);
}

llvm::Expected<Finding> compareModels(const Reader& first, const Reader& second, const Settings& settings) {
  Pairings pairings;
  {
    llvm::Expected<std::unique_ptr<Model>> original = first();
    if (!original)
      return original.takeError();
    llvm::Expected<std::unique_ptr<Model>> candidate = second();
    if (!candidate)
      return Finding{Comparison::ofFailure(candidate.takeError()), std::nullopt, {}};
    if (llvm::Error error = pairSignatures(**original, **candidate, settings.signature).moveInto(pairings))
      return error;
  }
  llvm::Expected<Finding> finding = pairings.all.size() == 1
                                        ? compareGraphs(first, second, pairings.all.front(), settings)
                                        : compareSignatures(first, second, pairings, settings);
  if (finding)
    finding->comparison.leftOut = pairings.leftOut;
  return finding;
}

} // namespace rulec::validate
