// How the outputs of one model compare with those of another.
#pragma once

#include "compiler/execute/executor.h"

namespace rulec::validate {

struct OutputComparison {
  std::string name;
  /// The largest absolute difference in any run. Infinite if the elements cannot be paired.
  double largest = 0;
  /// Empty if the output agrees; else the first thing found wrong: `element [0, 3] is 1.5, not 2`.
  std::string mismatch;

  /// Takes account of one more run.
  void add(const Tensor& expected, const Tensor& actual, double tolerance);
};

struct Comparison {
  /// The inputs of each run: `x: f32[2, 3], n: i64[]`.
  std::vector<std::string> runs;
  double tolerance = 0;
  /// The first model gave NaN, which matches any other NaN and so shows little.
  bool sawNaN = false;
  /// Why the second model cannot run. Then there are no `outputs`.
  std::string failure;
  /// Those of the first model, in its order.
  std::vector<OutputComparison> outputs;

  bool agrees() const;
  /// The failure or the first mismatch, as a clause.
  std::string fault() const;
};

std::string describe(const execute::Feed& feed);
bool hasNaN(const Tensor& tensor);

} // namespace rulec::validate
