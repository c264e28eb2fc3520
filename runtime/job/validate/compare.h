// Checks by running them that two models compute the same.
#pragma once

#include "runtime/ir/input_sizes.h"
#include "runtime/job/validate/reference.h"
#include "runtime/job/validate/subject.h"

namespace rulec::validate {

/// Gives a new copy of a model at each call, as it is read.
using Reader = std::function<llvm::Expected<std::unique_ptr<Model>>()>;

struct Settings {
  /// For the inputs that are generated.
  prepare::Sizes sizes;
  /// Values for some or all of the inputs. Like `sizes`, they are set aside only to reach a change that they
  /// leave untested.
  execute::Feed inputs;
  /// By default each output's follows from the coarsest rounding before it in the first model.
  std::optional<double> tolerance;
  /// Dims of one name are always given one size, and declared shapes may rule out a branch.
  bool trustsShapes = false;
  /// The only one to compare. By default all that both models have are.
  std::string signature;
  /// Once it is requested, the work ends soon, and its outcome means nothing.
  std::stop_token stop;
};

struct Finding {
  Comparison comparison;
  /// The sample on which the models differ, if they do.
  std::optional<Sample> witness;
  /// The graphs that were compared last.
  Pairing pairing;
};

/// For one graph of a model that is to be compared. `original` is that of the other runner, if this one is
/// the second.
llvm::Expected<Runner> makeRunner(llvm::Expected<std::unique_ptr<Model>> model, size_t graph,
                                  const Settings& settings, const Model* original = nullptr);

/// Fails if a model cannot be read, or `first` cannot be run. What else is wrong with `second` is part of the
/// comparison.
llvm::Expected<Finding> compareModels(const Reader& first, const Reader& second, const Settings& settings);

} // namespace rulec::validate
