#include "runtime/kernels/movement.h"

#include <llvm/Support/MathExtras.h>

namespace rulec::kernels {
namespace {

/// `source` is only called once the result is known to have a sound shape and some elements.
std::optional<Tensor> copyView(const Tensor& tensor, Ints shape, const Limits& limits,
                               llvm::function_ref<Cursor()> source) {
  std::optional<Writer> writer = Writer::create(tensor.dtype(), shape, limits);
  if (!writer)
    return std::nullopt;
  if (writer->remaining() > 0)
    writer->fill(tensor, source());
  return writer->finish();
}

bool liesWithin(Run run, int64_t extent) {
  int64_t last = 0;
  return run.count == 0 ||
         (run.start >= 0 && run.start < extent && run.count <= static_cast<size_t>(extent) &&
          !llvm::MulOverflow(static_cast<int64_t>(run.count - 1), run.stride, last) &&
          !llvm::AddOverflow(run.start, last, last) && last >= 0 && last < extent);
}

/// The position whose element is repeated at `position`, which lies outside the axis.
int64_t padSource(PadMode mode, int64_t position, int64_t extent) {
  if (mode == PadMode::Wrap)
    return llvm::mod(position, extent);
  if (mode == PadMode::Edge || extent == 1)
    return position < 0 ? 0 : extent - 1;
  const int64_t period = 2 * (extent - 1);
  const int64_t phase = llvm::mod(position, period);
  return std::min(phase, period - phase);
}

/// The tensor is not empty, the amounts are not negative, and the result is known not to be too large.
std::optional<Tensor> padAxis(const Tensor& tensor, size_t axis, int64_t before, int64_t after, PadMode mode,
                              const Tensor& fill, const Limits& limits) {
  const int64_t extent = tensor.shape()[axis];
  Shape shape(tensor.shape());
  shape[axis] += before + after;
  std::optional<Writer> writer = Writer::create(tensor.dtype(), shape, limits);
  if (!writer)
    return std::nullopt;

  const int64_t inner = product(tensor.shape().drop_front(axis + 1));
  for (int64_t start = 0; writer->remaining() > 0; start += extent * inner) {
    const auto padAt = [&](int64_t first, int64_t count) {
      if (mode == PadMode::Constant) {
        writer->copy(fill, {0, static_cast<size_t>(count * inner), 0});
        return;
      }
      for (int64_t position = first; position < first + count; ++position)
        writer->copy(tensor, {start + padSource(mode, position, extent) * inner, static_cast<size_t>(inner)});
    };
    padAt(-before, before);
    writer->copy(tensor, {start, static_cast<size_t>(extent * inner)});
    padAt(extent, after);
  }
  return writer->finish();
}

} // namespace

std::optional<Tensor> reshape(const Tensor& tensor, Ints shape) {
  const bool fits = Tensor::byteSize(bitWidth(tensor.dtype()) > 0 ? tensor.dtype() : DType::U8, shape) &&
                    product(shape) == static_cast<int64_t>(tensor.elementCount());
  return fits ? std::optional(tensor.withShape(shape)) : std::nullopt;
}

std::optional<Tensor> transpose(const Tensor& tensor, Ints permutation, const Limits& limits) {
  const std::optional<Shape> axes = resolveAxes(permutation, tensor.rank());
  if (!axes || axes->size() != tensor.rank())
    return std::nullopt;
  const Shape shape = permuted(tensor.shape(), *axes);
  return copyView(tensor, shape, limits,
                  [&] { return Cursor(shape, permuted(stridesOf(tensor.shape()), *axes)); });
}

std::optional<Tensor> reverseAxes(const Tensor& tensor, const Limits& limits) {
  return transpose(tensor, Shape(llvm::reverse(axesFrom(0, tensor.rank()))), limits);
}

std::optional<Tensor> broadcastTo(const Tensor& tensor, Ints shape, const Limits& limits) {
  if (broadcastShapes(tensor.shape(), shape) != Shape(shape))
    return std::nullopt;
  return copyView(tensor, shape, limits, [&] { return Cursor::broadcasting(tensor.shape(), shape); });
}

std::optional<Tensor> tile(const Tensor& tensor, Ints repeats, const Limits& limits) {
  if (repeats.size() != tensor.rank())
    return std::nullopt;
  // Each axis becomes two, of which the outer is broadcast.
  Shape shape, from, to;
  for (const auto [extent, count] : llvm::zip(tensor.shape(), repeats)) {
    if (count < 0 || llvm::MulOverflow(extent, count, shape.emplace_back()))
      return std::nullopt;
    from.append({1, extent});
    to.append({count, extent});
  }
  return copyView(tensor, shape, limits, [&] { return Cursor::broadcasting(from, to); });
}

std::optional<Tensor> concat(llvm::ArrayRef<Tensor> parts, int64_t axis, const Limits& limits) {
  const std::optional<int64_t> along =
      parts.empty() ? std::nullopt : resolveIndex(axis, parts.front().rank());
  if (!along)
    return std::nullopt;
  const Tensor& first = parts.front();
  Shape shape(first.shape());
  for (const Tensor& part : parts.drop_front()) {
    const bool fits = part.dtype() == first.dtype() && part.rank() == first.rank() &&
                      part.shape().take_front(*along) == first.shape().take_front(*along) &&
                      part.shape().drop_front(*along + 1) == first.shape().drop_front(*along + 1);
    if (!fits || llvm::AddOverflow(shape[*along], part.shape()[*along], shape[*along]))
      return std::nullopt;
  }
  std::optional<Writer> writer = Writer::create(first.dtype(), shape, limits);
  if (!writer)
    return std::nullopt;

  llvm::SmallVector<std::pair<const Tensor*, size_t>> rowSizes;
  for (const Tensor& part : parts)
    if (part.elementCount() > 0)
      rowSizes.emplace_back(&part, product(part.shape().drop_front(*along)));
  for (size_t row = 0; writer->remaining() > 0; ++row)
    for (const auto& [part, size] : rowSizes)
      writer->copy(*part, {static_cast<int64_t>(row * size), size});
  return writer->finish();
}

llvm::SmallVector<Run, 4> wholeAxes(const Tensor& tensor) {
  llvm::SmallVector<Run, 4> runs;
  for (const int64_t extent : tensor.shape())
    runs.push_back({0, static_cast<size_t>(extent)});
  return runs;
}

std::optional<Tensor> slice(const Tensor& tensor, llvm::ArrayRef<Run> runs, const Limits& limits) {
  if (runs.size() != tensor.rank())
    return std::nullopt;
  Shape shape;
  for (const auto [run, extent] : llvm::zip(runs, tensor.shape())) {
    if (!liesWithin(run, extent))
      return std::nullopt;
    shape.push_back(static_cast<int64_t>(run.count));
  }
  return copyView(tensor, shape, limits, [&] {
    Shape strides = stridesOf(tensor.shape());
    int64_t start = 0;
    for (auto [run, stride] : llvm::zip(runs, strides)) {
      start += run.start * stride;
      // A step that is never taken may be of any size.
      stride *= run.count > 1 ? run.stride : 0;
    }
    return Cursor(shape, strides, start);
  });
}

std::optional<Tensor> pad(const Tensor& tensor, Ints before, Ints after, PadMode mode, const Tensor& fill,
                          const Limits& limits) {
  if (before.size() != tensor.rank() || after.size() != tensor.rank())
    return std::nullopt;
  if (mode == PadMode::Constant && (fill.dtype() != tensor.dtype() || fill.elementCount() != 1))
    return std::nullopt;

  llvm::SmallVector<Run, 4> kept;
  Shape shape;
  for (const auto [extent, front, back] : llvm::zip(tensor.shape(), before, after)) {
    const int64_t frontCut = std::min<int64_t>(front, 0);
    const int64_t backCut = std::min<int64_t>(back, 0);
    int64_t padded = 0;
    if (extent + frontCut < 0 || extent + frontCut + backCut < 0 ||
        llvm::AddOverflow(extent, front, padded) || llvm::AddOverflow(padded, back, padded))
      return std::nullopt;
    kept.push_back({-frontCut, static_cast<size_t>(extent + frontCut + backCut)});
    shape.push_back(padded);
  }
  const std::optional<size_t> bytes = Tensor::byteSize(tensor.dtype(), shape);
  if (!bytes || *bytes > limits.maxBytes)
    return std::nullopt;
  if (*bytes == 0)
    return Tensor::allocate(tensor.dtype(), shape);

  std::optional<Tensor> result = slice(tensor, kept, limits);
  if (result && result->elementCount() == 0)
    return mode == PadMode::Constant ? broadcastTo(fill.withShape({}), shape, limits) : std::nullopt;
  for (size_t axis = 0; result && axis < shape.size(); ++axis)
    if (before[axis] > 0 || after[axis] > 0)
      result = padAxis(*result, axis, std::max<int64_t>(before[axis], 0), std::max<int64_t>(after[axis], 0),
                       mode, fill, limits);
  return result;
}

std::optional<Tensor> zeroOf(DType dtype) {
  static constexpr char zeros[16] = {};
  const std::optional<size_t> bytes = Tensor::byteSize(dtype, {});
  if (!bytes || dtype == DType::F8E8M0)
    return std::nullopt;
  return Tensor::view(dtype, {}, {zeros, *bytes});
}

} // namespace rulec::kernels
