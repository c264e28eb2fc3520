#include "runtime/kernels/reduction.h"

#include <llvm/Support/MathExtras.h>

#include <vector>

namespace rulec::kernels {
namespace {

/// A tensor seen as one row for each element of a reduction's result.
struct Rows {
  Shape resultShape;
  size_t length;
  /// Goes through the rows one after the other.
  Cursor cursor;
};

std::optional<Rows> rowsAlong(const Tensor& tensor, Ints axes, bool keepAxes) {
  std::optional<Shape> reduced = resolveAxes(axes, tensor.rank());
  if (!reduced || !isNumeric(tensor.dtype()))
    return std::nullopt;
  llvm::sort(*reduced);
  Shape kept, resultShape;
  for (const auto [axis, extent] : llvm::enumerate(tensor.shape())) {
    const bool isKept = !llvm::binary_search(*reduced, static_cast<int64_t>(axis));
    if (isKept)
      kept.push_back(static_cast<int64_t>(axis));
    if (isKept || keepAxes)
      resultShape.push_back(isKept ? extent : 1);
  }
  const Shape order = joined(kept, *reduced);
  return Rows{resultShape, static_cast<size_t>(product(permuted(tensor.shape(), *reduced))),
              Cursor(permuted(tensor.shape(), order), permuted(stridesOf(tensor.shape()), order))};
}

template <typename Number>
bool reduceRows(const Reduction& reduction, const Tensor& tensor, Rows& rows, Writer& writer) {
  Number block[blockSize];
  while (writer.remaining() > 0) {
    auto total = static_cast<Number>(reduction.identity.value_or(0));
    for (size_t done = 0; done < rows.length; done += blockSize) {
      size_t count = std::min(blockSize, rows.length - done);
      if (!rows.cursor.read(tensor, count, block))
        return false;
      // Folding the block in half suits an op that works on blocks, and loses less to rounding.
      for (; count > 1; count -= count / 2)
        if (!reduction.op(block, block + count - count / 2, block, count / 2))
          return false;
      if (done > 0 && !reduction.op(block, &total, block, 1))
        return false;
      total = block[0];
    }
    if (!writer.put(llvm::ArrayRef(total)))
      return false;
  }
  return true;
}

template <typename Number>
bool findInRows(Extremum extremum, const Tensor& tensor, Rows& rows, Writer& writer) {
  const bool wantsMax = extremum == Extremum::FirstMax || extremum == Extremum::LastMax;
  const bool wantsLast = extremum == Extremum::LastMin || extremum == Extremum::LastMax;
  while (writer.remaining() > 0) {
    Number best = 0;
    int64_t position = 0;
    for (size_t i = 0; i < rows.length; ++i) {
      Number value = 0;
      if (!rows.cursor.read(tensor, 1, &value))
        return false;
      if (i == 0 || (value == best ? wantsLast : (value > best) == wantsMax)) {
        best = value;
        position = static_cast<int64_t>(i);
      }
    }
    if (!writer.put(Ints(position)))
      return false;
  }
  return true;
}

template <typename Number>
bool scanLine(const Reduction& reduction, const Tensor& tensor, Run line, bool isExclusive, Writer& writer) {
  for (size_t i = 0; i < line.count; ++i) {
    auto total = static_cast<Number>(*reduction.identity);
    Number value = 0;
    if (i > 0 && !load(writer.tensor(), {line[i - 1]}, &total))
      return false;
    if ((i > 0 || !isExclusive) &&
        !(load(tensor, {line[i - isExclusive]}, &value) && reduction.op(&total, &value, &total, 1)))
      return false;
    writer.seek(line[i]);
    if (!writer.put(llvm::ArrayRef(total)))
      return false;
  }
  return true;
}

bool addScaled(llvm::MutableArrayRef<double> sums, double scale, const double* row) {
  for (size_t i = 0; i < sums.size(); ++i)
    sums[i] += scale * row[i];
  return true;
}

bool addScaled(llvm::MutableArrayRef<int64_t> sums, int64_t scale, const int64_t* row) {
  int64_t term = 0;
  for (size_t i = 0; i < sums.size(); ++i)
    if (llvm::MulOverflow(scale, row[i], term) || llvm::AddOverflow(sums[i], term, sums[i]))
      return false;
  return true;
}

/// Both operands have a rank of at least 2, and the result is not empty.
template <typename Number>
bool multiplyMatrices(const Tensor& a, const Tensor& b, Ints batch, Writer& writer) {
  const int64_t rowCount = a.shape()[a.rank() - 2];
  const size_t depth = a.shape().back();
  const size_t width = b.shape().back();
  Cursor aMatrices = Cursor::broadcasting(a.shape().drop_back(2), batch);
  Cursor bMatrices = Cursor::broadcasting(b.shape().drop_back(2), batch);
  std::vector<Number> aRow(depth), bMatrix(depth * width), sums(width);
  while (writer.remaining() > 0) {
    const int64_t firstRow = aMatrices.next(1).start * rowCount;
    if (!load(b, {bMatrices.next(1).start * static_cast<int64_t>(bMatrix.size()), bMatrix.size()},
              bMatrix.data()))
      return false;
    for (int64_t row = firstRow; row < firstRow + rowCount; ++row) {
      if (!load(a, {row * static_cast<int64_t>(depth), depth}, aRow.data()))
        return false;
      llvm::fill(sums, 0);
      for (size_t k = 0; k < depth; ++k)
        if (!addScaled(llvm::MutableArrayRef(sums), aRow[k], &bMatrix[k * width]))
          return false;
      if (!writer.put(llvm::ArrayRef(sums)))
        return false;
    }
  }
  return true;
}

std::optional<Tensor> finish(Writer& writer, llvm::ArrayRef<const Tensor*> operands, const Limits& limits) {
  if (limits.staysFinite && !isFinite(writer.tensor()) &&
      llvm::all_of(operands, [](const Tensor* operand) { return isFinite(*operand); }))
    return std::nullopt;
  return writer.finish();
}

} // namespace

std::optional<Tensor> reduce(const Reduction& reduction, const Tensor& tensor, Ints axes, bool keepAxes,
                             DType dtype, const Limits& limits) {
  std::optional<Rows> rows = rowsAlong(tensor, axes, keepAxes);
  if (!rows || (rows->length == 0 && !reduction.identity))
    return std::nullopt;
  std::optional<Writer> writer = Writer::create(dtype, rows->resultShape, limits);
  const auto kernel = isFloat(tensor.dtype()) || isFloat(dtype) ? reduceRows<double> : reduceRows<int64_t>;
  if (!writer || !kernel(reduction, tensor, *rows, *writer))
    return std::nullopt;
  return finish(*writer, {&tensor}, limits);
}

std::optional<Tensor> findExtremum(Extremum extremum, const Tensor& tensor, int64_t axis, bool keepAxis,
                                   const Limits& limits) {
  std::optional<Rows> rows = rowsAlong(tensor, axis, keepAxis);
  if (!rows || rows->length == 0 || !hasNoNaN(tensor))
    return std::nullopt;
  std::optional<Writer> writer = Writer::create(DType::I64, rows->resultShape, limits);
  const auto kernel = isFloat(tensor.dtype()) ? findInRows<double> : findInRows<int64_t>;
  if (!writer || !kernel(extremum, tensor, *rows, *writer))
    return std::nullopt;
  return writer->finish();
}

std::optional<Tensor> scan(const Reduction& reduction, const Tensor& tensor, int64_t axis, ScanOrder order,
                           const Limits& limits) {
  std::optional<Rows> rows = rowsAlong(tensor, axis, /*keepAxes=*/false);
  std::optional<Writer> writer = rows ? Writer::create(tensor.dtype(), tensor.shape(), limits) : std::nullopt;
  if (!writer)
    return std::nullopt;
  const auto kernel = isFloat(tensor.dtype()) ? scanLine<double> : scanLine<int64_t>;
  for (size_t done = 0, total = tensor.elementCount(); done < total; done += rows->length) {
    Run line = rows->cursor.next(rows->length);
    if (order.isReversed)
      line = {line[line.count - 1], line.count, -line.stride};
    if (!kernel(reduction, tensor, line, order.isExclusive, *writer))
      return std::nullopt;
  }
  return finish(*writer, {&tensor}, limits);
}

std::optional<Tensor> matmul(const Tensor& a, const Tensor& b, DType dtype, const Limits& limits) {
  if (a.rank() == 0 || b.rank() == 0 || !isNumeric(a.dtype()) || !isNumeric(b.dtype()))
    return std::nullopt;
  const Tensor left = a.rank() == 1 ? a.withShape({1, a.shape()[0]}) : a;
  const Tensor right = b.rank() == 1 ? b.withShape({b.shape()[0], 1}) : b;
  const std::optional<Shape> batch = broadcastShapes(left.shape().drop_back(2), right.shape().drop_back(2));
  const int64_t depth = left.shape().back();
  if (!batch || depth != right.shape()[right.rank() - 2])
    return std::nullopt;

  // A vector adds no axis to the result.
  const Shape shape = joined(*batch, a.shape().drop_back().take_back(1), b.shape().drop_front().take_back(1));
  if (!Tensor::byteSize(dtype, shape) ||
      llvm::SaturatingMultiply<size_t>(product(shape), depth) > limits.maxMultiplications)
    return std::nullopt;
  std::optional<Writer> writer = Writer::create(dtype, shape, limits);
  const bool inFloats = isFloat(a.dtype()) || isFloat(b.dtype()) || isFloat(dtype);
  const auto kernel = inFloats ? multiplyMatrices<double> : multiplyMatrices<int64_t>;
  if (!writer || (writer->remaining() > 0 && !kernel(left, right, *batch, *writer)))
    return std::nullopt;
  return finish(*writer, {&a, &b}, limits);
}

} // namespace rulec::kernels
