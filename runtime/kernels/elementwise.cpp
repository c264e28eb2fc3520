#include "runtime/kernels/elementwise.h"

#include <cmath>

namespace rulec::kernels {
namespace {

/// `transform` changes a block in place, or returns false.
template <typename Number>
std::optional<Tensor> mapBlocks(const Tensor& tensor, DType dtype, Conversion conversion,
                                const Limits& limits,
                                llvm::function_ref<bool(llvm::MutableArrayRef<Number>)> transform) {
  if (!isNumeric(tensor.dtype()) || !isNumeric(dtype))
    return std::nullopt;
  std::optional<Writer> writer = Writer::create(dtype, tensor.shape(), limits);
  const auto write = [&](llvm::MutableArrayRef<Number> block) {
    return transform(block) && writer->put(llvm::ArrayRef<Number>(block), conversion);
  };
  if (!writer || !forEachBlock<Number>(tensor, write))
    return std::nullopt;
  return writer->finish();
}

bool staysFinite(const double* a, const double* b, llvm::ArrayRef<double> results) {
  if (allFinite(results))
    return true;
  for (size_t i = 0; i < results.size(); ++i)
    if (!std::isfinite(results[i]) && std::isfinite(a[i]) && std::isfinite(b[i]))
      return false;
  return true;
}

template <typename Number>
bool combine(const BinaryOp& op, const Tensor& a, const Tensor& b, const Limits& limits, Writer& writer) {
  Cursor aCursor = Cursor::broadcasting(a.shape(), writer.tensor().shape());
  Cursor bCursor = Cursor::broadcasting(b.shape(), writer.tensor().shape());
  Number aBlock[blockSize], bBlock[blockSize], results[blockSize];
  while (const size_t count = std::min(blockSize, writer.remaining())) {
    if (!aCursor.read(a, count, aBlock) || !bCursor.read(b, count, bBlock) ||
        !op(aBlock, bBlock, results, count))
      return false;
    if constexpr (std::is_floating_point_v<Number>)
      if (limits.staysFinite && !staysFinite(aBlock, bBlock, {results, count}))
        return false;
    if (!writer.put(llvm::ArrayRef(results, count), op.conversion))
      return false;
  }
  return true;
}

} // namespace

std::optional<Tensor> cast(const Tensor& tensor, DType dtype, Conversion conversion, const Limits& limits) {
  if (tensor.dtype() == dtype) {
    Tensor same = tensor;
    same.setLoose(false);
    return same;
  }
  const auto unchanged = [](auto) { return true; };
  return isFloat(tensor.dtype()) ? mapBlocks<double>(tensor, dtype, conversion, limits, unchanged)
                                 : mapBlocks<int64_t>(tensor, dtype, conversion, limits, unchanged);
}

std::optional<Tensor> mapFloats(llvm::function_ref<double(double)> function, const Tensor& tensor,
                                DType dtype, const Limits& limits) {
  return mapBlocks<double>(tensor, dtype, Conversion::Exact, limits,
                           [&](llvm::MutableArrayRef<double> block) {
                             for (double& element : block) {
                               const double result = function(element);
                               if (limits.staysFinite && !std::isfinite(result) && std::isfinite(element))
                                 return false;
                               element = result;
                             }
                             return true;
                           });
}

std::optional<Tensor> apply(const UnaryOp& op, const Tensor& tensor, DType dtype, const Limits& limits) {
  if (isFloat(tensor.dtype()) || isFloat(dtype))
    return op.onFloat ? mapFloats(op.onFloat, tensor, dtype, limits) : std::nullopt;
  if (!op.onInt)
    return std::nullopt;
  return mapBlocks<int64_t>(tensor, dtype, op.conversion, limits, [&](llvm::MutableArrayRef<int64_t> block) {
    for (int64_t& element : block) {
      const std::optional<int64_t> result = op.onInt(element);
      if (!result)
        return false;
      element = *result;
    }
    return true;
  });
}

std::optional<Tensor> apply(const BinaryOp& op, const Tensor& a, const Tensor& b, DType dtype,
                            const Limits& limits) {
  if (!isNumeric(a.dtype()) || !isNumeric(b.dtype()))
    return std::nullopt;
  const std::optional<Shape> shape = broadcastShapes(a.shape(), b.shape());
  std::optional<Writer> writer = shape ? Writer::create(dtype, *shape, limits) : std::nullopt;
  const bool inFloats = isFloat(a.dtype()) || isFloat(b.dtype()) || isFloat(dtype);
  if (!writer || !(inFloats ? combine<double> : combine<int64_t>)(op, a, b, limits, *writer))
    return std::nullopt;
  return writer->finish();
}

std::optional<Tensor> select(const Tensor& condition, const Tensor& ifTrue, const Tensor& ifFalse,
                             const Limits& limits) {
  std::optional<Shape> shape = broadcastShapes(ifTrue.shape(), ifFalse.shape());
  if (shape)
    shape = broadcastShapes(*shape, condition.shape());
  if (!shape || ifTrue.dtype() != ifFalse.dtype() || !isNumeric(condition.dtype()))
    return std::nullopt;
  std::optional<Writer> writer = Writer::create(ifTrue.dtype(), *shape, limits);
  if (!writer)
    return std::nullopt;

  Cursor conditions = Cursor::broadcasting(condition.shape(), *shape);
  Cursor trues = Cursor::broadcasting(ifTrue.shape(), *shape);
  Cursor falses = Cursor::broadcasting(ifFalse.shape(), *shape);
  double block[blockSize];
  while (const size_t count = std::min(blockSize, writer->remaining())) {
    if (!conditions.read(condition, count, block))
      return std::nullopt;
    for (size_t i = 0; i < count; ++i) {
      const Run whenTrue = trues.next(1);
      const Run whenFalse = falses.next(1);
      writer->copy(block[i] != 0 ? ifTrue : ifFalse, block[i] != 0 ? whenTrue : whenFalse);
    }
  }
  return writer->finish();
}

bool isFinite(const Tensor& tensor) {
  return !isFloat(tensor.dtype()) || forEachBlock<double>(tensor, allFinite<double>);
}

bool hasNoNaN(const Tensor& tensor) {
  return !isFloat(tensor.dtype()) ||
         everyElement(tensor, [](double element) { return !std::isnan(element); });
}

} // namespace rulec::kernels
