#pragma once

#include "runtime/job/validate/comparison.h"
#include "runtime/job/validate/runner.h"

namespace rulec::validate {

/// Inputs on which the original runs, and what it gives for them.
struct Sample {
  execute::Feed feed;
  std::vector<Tensor> outputs;
  /// One for each output.
  std::vector<ColumnScales> columns;
  /// The outputs for inputs that differ in the last place. They are computed when first needed.
  std::optional<std::vector<std::vector<Tensor>>> neighbours;
};

/// The original model, as the measure of others.
class Reference {
public:
  /// Without a tolerance, each output has its default.
  Reference(Runner original, std::optional<double> tolerance);

  const Model& model() const { return original_.model(); }
  llvm::Error load() { return original_.load(); }
  llvm::Expected<Sample> sample(execute::Feed feed);
  /// Whether the original gives those outputs again. It may not where a kernel reads outside its operands.
  bool repeats(const Sample& sample);

  /// Runs `candidate` on the sample, and adds the outcome to `comparison`. Inputs and outputs are paired by
  /// name, and the candidate may do without an input.
  ///
  /// Where dims of one name differ, it is luck whether the runtime's plan for memory holds. If it does not,
  /// nothing is added and the result is false.
  bool compare(Sample& sample, Runner& candidate, Comparison& comparison);

private:
  std::vector<Tensor> neighboursOf(Sample& sample, size_t output);

  Runner original_;
  std::vector<std::string> outputNames_;
  std::vector<Leeway> leeways_;
  std::vector<ColumnHistory> histories_;
};

} // namespace rulec::validate
