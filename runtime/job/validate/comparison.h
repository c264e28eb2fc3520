// How the outputs of one model compare with those of another.
#pragma once

#include "runtime/ir/executor.h"
#include "runtime/job/validate/columns.h"

namespace rulec::validate {

/// How far an output may be off.
struct Leeway {
  double tolerance = 0;
  /// For a quantized output: how far apart its neighbouring values are; else 0.
  double step = 0;
  /// A quantized output may be off by one step, unless a user has chosen the tolerance.
  bool isChosen = false;

  bool allowsStep() const { return step > 0 && !isChosen; }
};

struct OutputComparison {
  std::string name;
  /// The largest absolute difference in any run. Infinite if the elements cannot be paired.
  double largest = 0;
  /// Empty if the output agrees; else the first thing found wrong: `element [0, 3] is 1.5, not 2`.
  std::string mismatch;

  /// Takes account of one more run. See `findExcess`.
  void add(const Tensor& expected, const Tensor& actual, const Leeway& leeway, const ColumnScales& columns,
           llvm::function_ref<std::vector<Tensor>()> neighbours);
};

struct Comparison {
  /// The inputs of each run: `x: f32[2, 3], n: i64[] = 2`. If the models differ, the last one shows it.
  std::vector<std::string> runs;
  /// The largest that an output has.
  double tolerance = 0;
  /// Some output is quantized, and may be off by one step in place of that.
  bool allowsStep = false;
  /// In every run the first model gave NaN, which matches any other NaN and so shows little.
  bool sawOnlyNaN = false;
  /// Why the second model cannot run. Then there are no `outputs`.
  std::string failure;
  /// Those of the first model, in its order, and then those that only the second has.
  std::vector<OutputComparison> outputs;
  /// A change that no run has tested, as a clause.
  std::string gap;
  /// The one in which the models differ, if several were compared.
  std::string signature;
  /// A warning about the signatures that only one of the models has, if there are any.
  std::string leftOut;

  static Comparison ofFailure(llvm::Error cause);

  /// Takes account of one more signature.
  void append(Comparison other);

  bool differs() const { return !difference().empty(); }
  bool agrees() const { return fault().empty(); }
  /// The failure, the first mismatch or the gap, as a clause.
  std::string fault() const;

private:
  std::string difference() const;
};

std::string describe(const execute::Feed& feed);

} // namespace rulec::validate
