// When two sets of outputs count as the same.
#pragma once

#include "compiler/execute/difference.h"
#include "compiler/verify/instance.h"

namespace rulec::verify {

/// How far the outputs of a rewritten graph may lie from those of the original.
class Allowance {
public:
  explicit Allowance(bool changesRounding) : changesRounding_(changesRounding) {}

  /// Takes account of one node of the original, with its operands and results.
  void note(OpGuide::Accuracy accuracy, llvm::ArrayRef<const Tensor*> tensors);

  bool isExact() const { return epsilon_ == 0; }
  execute::Tolerance tolerance() const;

  /// Moves the floats of an instance by a few units in the last place. What the original gives for such data
  /// shows how much it magnifies rounding errors.
  void perturb(Instance& instance, Random& random) const;

  /// Whether each element is within tolerance of what `samples`, outputs for perturbed data, make plausible.
  bool isWithinSpread(const Tensor& expected, const Tensor& actual, llvm::ArrayRef<Tensor> samples) const;

private:
  bool changesRounding_;
  bool isApproximate_ = false;
  /// Of the coarsest dtype in which the original rounds.
  double epsilon_ = 0;
  /// The largest finite magnitude that it computes with.
  double scale_ = 1;
};

} // namespace rulec::verify
