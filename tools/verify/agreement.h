// When two sets of outputs count as the same.
#pragma once

#include "runtime/job/validate/difference.h"
#include "tools/verify/instance.h"

namespace rulec::verify {

/// How far the outputs of a rewritten graph may lie from those of the original.
class Allowance {
public:
  explicit Allowance(const Subject& subject)
      : changesRounding_(subject.info().changesRounding),
        isHarsh_(changesRounding_ && subject.palette.isHarsh) {}

  /// Takes account of one node that the original runs as, with its operands and results.
  void note(const OpGuide& guide, Name op, llvm::ArrayRef<const Tensor*> operands,
            llvm::ArrayRef<const Tensor*> results);

  bool isExact() const { return epsilon_ == 0; }
  /// Whether the original only adds and multiplies normal numbers of wide floats, which is as precise at any
  /// scale.
  bool isScaleFree() const;
  /// For one output of the original.
  execute::Tolerance tolerance(const Tensor& expected) const;

  /// Moves the floats of an instance by a few units in the last place. What the original gives for such data
  /// shows how much it magnifies rounding errors.
  void perturb(Instance& instance, Random& random) const;

  /// Whether each element is within tolerance of what `samples`, outputs for perturbed data, make plausible.
  bool isWithinSpread(const Tensor& expected, const Tensor& actual, llvm::ArrayRef<Tensor> samples) const;

private:
  double scaleFor(const Tensor& expected) const;
  bool mayPerturb(double number, const Datum& datum, bool movesWholeConstants) const;

  bool changesRounding_;
  /// Constants may be huge or tiny, so the numbers that the original computes with say little about an
  /// output.
  bool isHarsh_;
  /// Some element that the original computes is zero or subnormal, and so may have lost all its digits.
  bool mayUnderflow_ = false;
  bool isApproximate_ = false;
  bool isArithmetic_ = true;
  /// Of the coarsest dtype in which the original rounds.
  double epsilon_ = 0;
  /// The largest finite magnitude that it computes with.
  double scale_ = 1;
  /// In units of the last place. The errors of a long sum of equal terms all have one sign.
  double errorsPerSum_ = 16;
};

} // namespace rulec::verify
