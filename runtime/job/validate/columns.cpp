#include "runtime/job/validate/columns.h"

#include "runtime/kernels/reader.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <algorithm>
#include <cmath>

namespace rulec::validate {

double ColumnScales::at(size_t index) const {
  double least = HUGE_VAL;
  for (const std::vector<double>& scales : llvm::reverse(byAxis)) {
    least = std::min(least, scales[index % scales.size()]);
    index /= scales.size();
  }
  return least;
}

ColumnScales ColumnHistory::add(const Tensor& output) {
  ColumnScales scales;
  if (!isFloat(output.dtype()) || output.elementCount() == 0)
    return scales;
  size_t stride = output.elementCount();
  for (const auto [axis, extent] : llvm::enumerate(output.shape())) {
    std::vector<Column>& columns = columns_[{axis, extent}];
    columns.resize(extent);
    stride /= extent;
    size_t index = 0;
    kernels::forEachBlock<double>(output, [&](llvm::MutableArrayRef<double> block) {
      for (const double element : block) {
        Column& column = columns[index++ / stride % columns.size()];
        if (element != 0 && std::isfinite(element))
          column = {std::max(column.largest, std::abs(element)), column.nonzeroCount + 1};
      }
      return true;
    });
    scales.byAxis.push_back(scalesOf(columns));
  }
  return scales;
}

/// Among columns of one kind, some are small by chance, and have the rounding errors of the rest. So a column
/// is small only if a wide gap parts it from the larger ones, and enough numbers lie below that gap.
std::vector<double> ColumnHistory::scalesOf(llvm::ArrayRef<Column> columns) {
  constexpr double leastGap = 10;
  constexpr size_t fewestNumbers = 8;
  auto order = llvm::to_vector(llvm::seq(columns.size()));
  std::ranges::sort(order, {}, [&](size_t position) { return columns[position].largest; });

  std::vector<double> scales(columns.size(), HUGE_VAL);
  size_t groupStart = 0;
  size_t numberCount = 0;
  for (size_t next = 1; next < order.size(); ++next) {
    const Column& last = columns[order[next - 1]];
    numberCount += last.nonzeroCount;
    if (numberCount < fewestNumbers || columns[order[next]].largest < leastGap * last.largest)
      continue;
    for (; groupStart < next; ++groupStart)
      scales[order[groupStart]] = last.largest;
    numberCount = 0;
  }
  return scales;
}

} // namespace rulec::validate
