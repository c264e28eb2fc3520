#include "runtime/kernels/indexing.h"

namespace rulec::kernels {
namespace {

std::optional<std::vector<int64_t>> loadIndices(const Tensor& indices) {
  std::vector<int64_t> values(indices.elementCount());
  if (!isInteger(indices.dtype()) || !load(indices, {0, values.size()}, values.data()))
    return std::nullopt;
  return values;
}

bool hasDuplicates(std::vector<int64_t> values) {
  llvm::sort(values);
  return std::adjacent_find(values.begin(), values.end()) != values.end();
}

template <typename Number>
bool combineAt(const BinaryOp& op, Writer& writer, int64_t position, const Tensor& updates, int64_t update) {
  Number a = 0, b = 0;
  writer.seek(position);
  return load(writer.tensor(), {position}, &a) && load(updates, {update}, &b) && op(&a, &b, &a, 1) &&
         writer.put(llvm::ArrayRef(a));
}

} // namespace

std::optional<Tensor> gather(const Tensor& data, const Tensor& indices, int64_t axis, const Limits& limits) {
  const std::optional<int64_t> along = resolveIndex(axis, data.rank());
  if (!along)
    return std::nullopt;
  const Ints innerShape = data.shape().drop_front(*along + 1);
  std::optional<Writer> writer = Writer::create(
      data.dtype(), joined(data.shape().take_front(*along), indices.shape(), innerShape), limits);
  std::optional<std::vector<int64_t>> positions = writer ? loadIndices(indices) : std::nullopt;
  if (!positions)
    return std::nullopt;

  const int64_t extent = data.shape()[*along];
  for (int64_t& position : *positions) {
    const std::optional<int64_t> resolved = resolveIndex(position, extent);
    if (!resolved)
      return std::nullopt;
    position = *resolved;
  }
  const int64_t inner = product(innerShape);
  for (int64_t row = 0; writer->remaining() > 0; ++row)
    for (const int64_t position : *positions)
      writer->copy(data, {(row * extent + position) * inner, static_cast<size_t>(inner)});
  return writer->finish();
}

std::optional<Selection> selectAlongAxis(const Tensor& data, const Tensor& indices, int64_t axis) {
  const std::optional<int64_t> along = resolveIndex(axis, data.rank());
  if (!along || indices.rank() != data.rank())
    return std::nullopt;
  for (const auto [other, extent] : llvm::enumerate(indices.shape()))
    if (other != static_cast<size_t>(*along) && extent > data.shape()[other])
      return std::nullopt;
  std::optional<std::vector<int64_t>> starts = loadIndices(indices);
  if (!starts)
    return std::nullopt;

  Shape strides = stridesOf(data.shape());
  const int64_t stride = std::exchange(strides[*along], 0);
  Cursor otherAxes(indices.shape(), strides);
  for (int64_t& start : *starts) {
    const std::optional<int64_t> index = resolveIndex(start, data.shape()[*along]);
    if (!index)
      return std::nullopt;
    start = otherAxes.next(1).start + *index * stride;
  }
  return Selection{Shape(indices.shape()), 1, std::move(*starts)};
}

std::optional<Selection> selectByCoordinates(const Tensor& data, const Tensor& indices, int64_t batchRank) {
  if (batchRank < 0 || static_cast<size_t>(batchRank) >= std::min(data.rank(), indices.rank()) ||
      data.shape().take_front(batchRank) != indices.shape().take_front(batchRank))
    return std::nullopt;
  const Ints batchShape = data.shape().drop_front(batchRank);
  const size_t depth = indices.shape().back();
  const std::optional<std::vector<int64_t>> coordinates = loadIndices(indices);
  if (depth == 0 || depth > batchShape.size() || !coordinates)
    return std::nullopt;

  Selection selection{joined(indices.shape().drop_back(), batchShape.drop_front(depth)),
                      static_cast<size_t>(product(batchShape.drop_front(depth))),
                      {}};
  const int64_t coordinatesPerBatch = product(indices.shape().drop_front(batchRank));
  for (size_t first = 0; first < coordinates->size(); first += depth) {
    int64_t slice = static_cast<int64_t>(first) / coordinatesPerBatch;
    for (size_t axis = 0; axis < depth; ++axis) {
      const std::optional<int64_t> index = resolveIndex((*coordinates)[first + axis], batchShape[axis]);
      if (!index)
        return std::nullopt;
      slice = slice * batchShape[axis] + *index;
    }
    selection.starts.push_back(slice * static_cast<int64_t>(selection.sliceSize));
  }
  return selection;
}

std::optional<Tensor> gather(const Tensor& data, const Selection& selection, const Limits& limits) {
  std::optional<Writer> writer = Writer::create(data.dtype(), selection.shape, limits);
  if (!writer)
    return std::nullopt;
  for (const int64_t start : selection.starts)
    writer->copy(data, {start, selection.sliceSize});
  return writer->finish();
}

std::optional<Tensor> scatter(const Tensor& data, const Selection& selection, const Tensor& updates,
                              const BinaryOp* combine, const Limits& limits) {
  if (updates.dtype() != data.dtype() || updates.shape() != Ints(selection.shape) ||
      (!combine && hasDuplicates(selection.starts)))
    return std::nullopt;
  std::optional<Writer> writer = Writer::create(data.dtype(), data.shape(), limits);
  if (!writer)
    return std::nullopt;
  writer->copy(data, {0, data.elementCount()});

  const auto combineOne = isFloat(data.dtype()) ? combineAt<double> : combineAt<int64_t>;
  const auto size = static_cast<int64_t>(selection.sliceSize);
  int64_t update = 0;
  for (const int64_t start : selection.starts) {
    if (combine) {
      for (int64_t i = 0; i < size; ++i)
        if (!combineOne(*combine, *writer, start + i, updates, update + i))
          return std::nullopt;
    } else {
      writer->seek(start);
      writer->copy(updates, {update, selection.sliceSize});
    }
    update += size;
  }
  return writer->finish();
}

std::optional<Tensor> nonZero(const Tensor& tensor, const Limits& limits) {
  int64_t count = 0;
  const bool isReadable = forEachBlock<double>(tensor, [&](llvm::ArrayRef<double> block) {
    count += llvm::count_if(block, [](double value) { return value != 0; });
    return true;
  });
  std::optional<Writer> writer =
      Writer::create(DType::I64, {static_cast<int64_t>(tensor.rank()), count}, limits);
  if (!isReadable || !writer)
    return std::nullopt;

  const Shape strides = stridesOf(tensor.shape());
  for (size_t axis = 0; axis < tensor.rank(); ++axis) {
    int64_t position = -1;
    const auto writeCoordinate = [&](double value) {
      ++position;
      return value == 0 || writer->put(Ints(position / strides[axis] % tensor.shape()[axis]));
    };
    if (!forEachBlock<double>(
            tensor, [&](llvm::ArrayRef<double> block) { return llvm::all_of(block, writeCoordinate); }))
      return std::nullopt;
  }
  return writer->finish();
}

} // namespace rulec::kernels
