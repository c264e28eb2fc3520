#pragma once

#include "compiler/prepare/sizes.h"
#include "compiler/validate/comparison.h"

namespace rulec::validate {

struct Settings {
  /// For the inputs that are generated.
  prepare::Sizes sizes;
  /// Values for some or all of the inputs.
  execute::Feed inputs;
  /// By default it follows from the coarsest rounding in the first model.
  std::optional<double> tolerance;
};

/// Inputs on which a model runs, and what it gives for them.
///
/// Every op that draws random numbers and has no seed is given the same one, in each model that comes here.
/// So no model should be written afterwards.
class Reference {
public:
  /// Fails if the dialect has no runtime, or no inputs are found on which the model runs.
  static llvm::Expected<Reference> record(Model& model, const Settings& settings);

  /// Inputs and outputs are paired by name. `candidate` may do without an input, and have more outputs.
  Comparison compare(Model& candidate) const;

  struct Run {
    execute::Feed feed;
    std::vector<Tensor> outputs;
  };

private:
  Reference() = default;

  llvm::Expected<std::vector<OutputComparison>> compareOutputs(Model& candidate) const;

  const Dialect* dialect_ = nullptr;
  const execute::Executor* executor_ = nullptr;
  std::vector<std::string> outputNames_;
  std::vector<Run> runs_;
  double tolerance_ = 0;
};

} // namespace rulec::validate
