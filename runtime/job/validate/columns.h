// The parts of an output that are on a smaller scale than the rest, such as scores beside boxes in pixels.
#pragma once

#include "runtime/tensor/tensor.h"

#include <map>
#include <vector>

namespace rulec::validate {

/// For each axis of a tensor, the scale at each position. It is infinite unless that column is a small one.
struct ColumnScales {
  std::vector<std::vector<double>> byAxis;

  /// The least of the columns in which the element lies. `index` is in row-major order.
  double at(size_t index) const;
};

/// What one output has held in all runs so far, since one run may give a column a single element.
class ColumnHistory {
public:
  /// Takes account of one more run, and gives the scales for it.
  ColumnScales add(const Tensor& output);

private:
  struct Column {
    double largest = 0;
    size_t nonzeroCount = 0;
  };

  static std::vector<double> scalesOf(llvm::ArrayRef<Column> columns);

  /// By axis and extent.
  std::map<std::pair<size_t, int64_t>, std::vector<Column>> columns_;
};

} // namespace rulec::validate
