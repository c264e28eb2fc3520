#include "runtime/job/validate/reference.h"

#include "runtime/job/translation/translation.h"
#include "runtime/job/validate/tolerance.h"

#include <llvm/ADT/StringMap.h>

#include <cmath>
#include <random>

namespace rulec::validate {
namespace {

/// Flips the last bit of about half the floats. Round numbers stay, since a model may count on them.
execute::Feed nudge(execute::Feed feed, std::mt19937_64& random) {
  for (Tensor& tensor : llvm::make_second_range(feed)) {
    const size_t width = bitWidth(tensor.dtype()) / 8;
    if (!isFloat(tensor.dtype()) || width < 2)
      continue;
    std::string bytes = tensor.bytes().str();
    for (size_t lowest = 0; lowest < bytes.size(); lowest += width)
      if (bytes[lowest] != 0 && random() % 2 == 0)
        bytes[lowest] ^= 1;
    tensor = Tensor::copy(tensor.dtype(), tensor.shape(), bytes);
  }
  return feed;
}

bool hasUnequalNamesakes(const execute::Feed& feed, const Model& model) {
  llvm::StringMap<int64_t> sizes;
  for (const Value* input : model.mainGraph().inputs()) {
    const auto fed = llvm::find_if(feed, [&](const auto& entry) { return entry.first == input->name; });
    for (size_t axis = 0; fed != feed.end() && axis < input->type.shape.size(); ++axis) {
      const std::optional<llvm::StringRef> name = model.dims().symbolName(input->type.shape[axis]);
      const int64_t size = fed->second.shape()[axis];
      if (name && sizes.try_emplace(*name, size).first->second != size)
        return true;
    }
  }
  return false;
}

std::vector<OutputComparison> pairOutputs(llvm::ArrayRef<std::string> first,
                                          llvm::ArrayRef<std::string> second) {
  std::vector<OutputComparison> outputs;
  for (const std::string& name : first)
    outputs.push_back(llvm::is_contained(second, name) ? OutputComparison{name, 0, ""}
                                                       : OutputComparison{name, HUGE_VAL, "it is missing"});
  for (const std::string& name : second)
    if (!llvm::is_contained(first, name))
      outputs.push_back({name, HUGE_VAL, "only the second model has it"});
  return outputs;
}

} // namespace

Reference::Reference(Runner original, std::optional<double> tolerance)
    : original_(std::move(original)), outputNames_(execute::outputNamesOf(model())),
      histories_(outputNames_.size()) {
  for (const auto [usual, step] :
       llvm::zip_equal(defaultTolerances(model()), translation::quantizationStepsOf(model())))
    leeways_.push_back({tolerance.value_or(usual), step, tolerance.has_value()});
}

llvm::Expected<Sample> Reference::sample(execute::Feed feed) {
  llvm::Expected<std::vector<Tensor>> outputs = original_.run(feed);
  if (!outputs)
    return outputs.takeError();
  std::vector<ColumnScales> columns;
  for (auto [history, output] : llvm::zip_equal(histories_, *outputs))
    columns.push_back(history.add(output));
  return Sample{std::move(feed), std::move(*outputs), std::move(columns), std::nullopt};
}

bool Reference::repeats(const Sample& sample) {
  return llvm::expectedToOptional(original_.run(sample.feed)) == sample.outputs;
}

bool Reference::compare(Sample& sample, Runner& candidate, Comparison& comparison) {
  llvm::Expected<std::vector<Tensor>> actual = candidate.run(sample.feed);
  const std::string failure = llvm::toString(actual.takeError());
  if (candidate.executor().believedShape(failure) && hasUnequalNamesakes(sample.feed, model()))
    return false;
  comparison.runs.push_back(describe(sample.feed));
  if (!actual) {
    comparison.failure = failure;
    comparison.outputs.clear();
    return true;
  }
  const std::vector<std::string> names = execute::outputNamesOf(candidate.model());
  if (comparison.outputs.empty())
    comparison.outputs = pairOutputs(outputNames_, names);
  const std::vector<double> steps = translation::quantizationStepsOf(candidate.model());
  for (size_t index = 0; index < outputNames_.size(); ++index) {
    const size_t position = llvm::find(names, outputNames_[index]) - names.begin();
    if (position == names.size())
      continue;
    Leeway leeway = leeways_[index];
    if (!translation::isTranslation(model()))
      leeway.step = steps[position];
    if (leeway.allowsStep())
      comparison.allowsStep = true;
    else
      comparison.tolerance = std::max(comparison.tolerance, leeway.tolerance);
    comparison.outputs[index].add(sample.outputs[index], (*actual)[position], leeway, sample.columns[index],
                                  [&] { return neighboursOf(sample, index); });
  }
  return true;
}

std::vector<Tensor> Reference::neighboursOf(Sample& sample, size_t output) {
  constexpr unsigned neighbourCount = 4;
  if (!sample.neighbours) {
    sample.neighbours.emplace();
    for (unsigned seed = 0; seed < neighbourCount; ++seed) {
      std::mt19937_64 random(seed);
      if (auto outputs = llvm::expectedToOptional(original_.run(nudge(sample.feed, random))))
        sample.neighbours->push_back(std::move(*outputs));
    }
  }
  std::vector<Tensor> tensors;
  for (const std::vector<Tensor>& outputs : *sample.neighbours)
    tensors.push_back(outputs[output]);
  return tensors;
}

} // namespace rulec::validate
