#include "runtime/dialects/tflite/stored_tensors.h"

#include "runtime/dialects/tflite/records.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/writer.h"

#include <llvm/ADT/Sequence.h>

namespace rulec::tflite_format {
namespace {

using Numbers = llvm::SmallVector<int64_t>;

// Sparse tensors

/// An axis of the grid of blocks, or of one block, as seen in the dense tensor.
struct Level {
  int64_t size;
  int64_t stride;
};

/// In the order in which the file goes through them.
std::optional<llvm::SmallVector<Level>> levelsOf(const Table& sparsity, llvm::ArrayRef<int64_t> shape) {
  const Numbers order = sparsity.scalars("traversal_order").integers();
  const Numbers blockedAxes = sparsity.scalars("block_map").integers();
  const llvm::ArrayRef<const Table*> metadata = sparsity.tables("dim_metadata");
  const auto count = static_cast<int64_t>(shape.size() + blockedAxes.size());
  if (count > 2 * static_cast<int64_t>(maxRank) || metadata.size() != order.size() ||
      !std::ranges::is_permutation(order, llvm::to_vector(llvm::seq(count))))
    return std::nullopt;

  llvm::SmallVector<Level> levels(shape.size());
  int64_t stride = 1;
  for (auto [level, size] : llvm::zip_equal(llvm::reverse(levels), llvm::reverse(shape)))
    level = {size, std::exchange(stride, stride * size)};
  for (const int64_t axis : blockedAxes) {
    const int64_t block =
        metadata[llvm::find(order, std::ssize(levels)) - order.begin()]->integer("dense_size");
    if (axis < 0 || axis >= std::ssize(shape) || block < 1 || levels[axis].size % block != 0)
      return std::nullopt;
    const Level whole = levels[axis];
    levels[axis] = {whole.size / block, whole.stride * block};
    levels.push_back({block, whole.stride});
  }
  llvm::SmallVector<Level> traversed;
  for (const int64_t position : order)
    traversed.push_back(levels[position]);
  return traversed;
}

Numbers indexVector(const Table& metadata, const char* field) {
  const Table* vector = metadata.table(field);
  return vector ? vector->scalars("values").integers() : Numbers();
}

/// Where the stored parts of one level begin, given where those of the level above do.
std::optional<Numbers> descend(const Numbers& starts, Level level, const Table& metadata) {
  Numbers inner;
  if (metadata.integer("format") == 0) {
    for (const int64_t start : starts)
      for (int64_t index = 0; index < level.size; ++index)
        inner.push_back(start + index * level.stride);
    return inner;
  }
  const Numbers segments = indexVector(metadata, "array_segments");
  const Numbers indices = indexVector(metadata, "array_indices");
  if (segments.size() != starts.size() + 1 || segments.front() != 0 ||
      segments.back() != std::ssize(indices) || !llvm::is_sorted(segments))
    return std::nullopt;
  for (const auto [start, first, last] : llvm::zip(starts, segments, llvm::drop_begin(segments))) {
    if (last - first > level.size)
      return std::nullopt;
    for (const int64_t index : llvm::ArrayRef(indices).slice(first, last - first)) {
      if (index < 0 || index >= level.size)
        return std::nullopt;
      inner.push_back(start + index * level.stride);
    }
  }
  return inner;
}

std::optional<Tensor> densified(const TensorRecord& record, DType dtype, const Limits& limits) {
  const Table& sparsity = *record.table->table("sparsity");
  const Numbers shape = record.table->scalars("shape").integers();
  const size_t size = Tensor::byteSize(dtype, shape).value_or(0);
  const size_t width = bitWidth(dtype) / 8;
  const auto levels =
      size > 0 && size <= limits.tensor && width > 0 ? levelsOf(sparsity, shape) : std::nullopt;
  if (!levels)
    return std::nullopt;
  std::optional<Numbers> places = Numbers{0};
  for (const auto [level, metadata] : llvm::zip_equal(*levels, sparsity.tables("dim_metadata")))
    if (places)
      places = descend(*places, level, *metadata);
  if (!places || places->size() * width != record.data.size())
    return std::nullopt;

  Tensor dense = Tensor::allocate(dtype, shape);
  std::fill_n(dense.mutableData(), size, 0);
  for (const auto [index, place] : llvm::enumerate(*places))
    std::copy_n(record.data.data() + index * width, width, dense.mutableData() + place * width);
  return dense;
}

// Scales for blocks

std::optional<Tensor> tensorAt(int64_t index, const GraphRecord& graph, const Catalog& catalog) {
  return index < 0 ? std::nullopt : graph.tensors[index].elements(catalog);
}

/// The blocks lie along the last axis.
std::optional<Tensor> multipliedOut(const Tensor& stored, const Table& details, const GraphRecord& graph,
                                    const Catalog& catalog, const Limits& limits) {
  const int64_t block = details.integer("block_size");
  if (details.layout().name != "BlockwiseQuantization" || !details.scalars("block_shape").empty() ||
      block < 1 || stored.rank() == 0 || stored.shape().back() % block != 0)
    return std::nullopt;
  const size_t blockCount = stored.elementCount() / block;
  const std::optional<Tensor> scales = tensorAt(details.integer("scales"), graph, catalog);
  const std::optional<Tensor> zeroPoints = tensorAt(details.integer("zero_points"), graph, catalog);
  const auto fits = [&](const std::optional<Tensor>& table) {
    return table && table->elementCount() == blockCount;
  };
  std::optional<kernels::Writer> writer =
      kernels::Writer::create(DType::F32, stored.shape(), {.maxBytes = limits.tensor});
  if (!writer || !fits(scales) || (details.integer("zero_points") >= 0 && !fits(zeroPoints)))
    return std::nullopt;

  llvm::SmallVector<double> numbers(blockCount > 0 ? block : 0);
  for (size_t index = 0; index < blockCount; ++index) {
    const std::optional<double> scale = kernels::floatAt(*scales, index);
    const std::optional<double> zero = zeroPoints ? kernels::floatAt(*zeroPoints, index) : 0;
    for (auto [offset, number] : llvm::enumerate(numbers)) {
      const std::optional<double> element = kernels::floatAt(stored, index * block + offset);
      if (!element || !scale || !zero)
        return std::nullopt;
      number = (*element - *zero) * *scale;
    }
    if (!writer->put(numbers))
      return std::nullopt;
  }
  return writer->finish();
}

} // namespace

std::optional<Tensor> storedTensorOf(const Value& input, const Catalog& catalog) {
  const TensorRecord* record = recordOf(input);
  if (!record || !record->holdsOwnBytes())
    return std::nullopt;
  const Graph& graph = *input.producer()->graph();
  const Limits& limits = graph.model().limits;
  const std::optional<Tensor> stored = record->table->has("sparsity")
                                           ? densified(*record, input.type.dtype, limits)
                                           : record->elements(catalog);
  const Table* details = quantizationDetails(*record->table);
  return stored && details ? multipliedOut(*stored, *details, *recordOf(graph), catalog, limits) : stored;
}

} // namespace rulec::tflite_format
