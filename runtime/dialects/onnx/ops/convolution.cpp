// Ops that slide a window: convolutions and pools.
#include "runtime/dialects/onnx/ops/support/corrections.h"
#include "runtime/dialects/onnx/ops/support/defaults.h"
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/dialects/onnx/ops/support/formula.h"
#include "runtime/dialects/onnx/ops/support/wide_steps.h"
#include "runtime/ir/layer_influence.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/indexing.h"
#include "runtime/kernels/movement.h"

namespace rulec::onnx_format {
namespace {

// Defaults

std::optional<List<Dim>> weightShape(const Node& node) {
  for (const llvm::StringRef name : {"W", "w"})
    if (const Parameter* weights = node.schema->find(Name(name)))
      return shapeOf(node, weights->position);
  return std::nullopt;
}

Count spatialRank(const Node& node, Arena& arena) {
  if (gives(node, "block_shape"))
    return lengthOf(node, "block_shape", arena);
  if (const Count length = lengthOf(node, "kernel_shape", arena))
    return length;
  for (const std::optional<List<Dim>> shape : {weightShape(node), shapeOf(node, 0)})
    if (shape && shape->size() > 2)
      return shape->size() - 2;
  return std::nullopt;
}

Default kernelOfWeights(const Node& node, Arena& arena) {
  const std::optional<List<Dim>> shape = weightShape(node);
  if (!shape || shape->size() <= 2 ||
      !llvm::all_of(shape->array().drop_front(2), std::mem_fn(&Dim::isNumber)))
    return std::nullopt;
  return intList(shape->size() - 2, arena, [&](size_t axis) { return (*shape)[axis + 2].value(); });
}

Default spatialOnes(const Node& node, Arena& arena) { return repeated(1, spatialRank(node, arena), arena); }
Default spatialZeros(const Node& node, Arena& arena) { return repeated(0, spatialRank(node, arena), arena); }

Default zeroPads(const Node& node, Arena& arena) {
  const bool padsItself = gives(node, "output_shape") ||
                          (gives(node, "auto_pad") &&
                           !llvm::is_contained({"NOTSET", "VALID"}, stringOf(node, "auto_pad", arena)));
  const Count rank = padsItself ? std::nullopt : spatialRank(node, arena);
  return rank ? repeated(0, 2 * *rank, arena) : std::nullopt;
}

constexpr ParameterNote kernelNote = note("kernel_shape", Kind::Ints).defaultsTo(kernelOfWeights);
constexpr ParameterNote stridesNote = note("strides", Kind::Ints).defaultsTo(spatialOnes);
constexpr ParameterNote dilationsNote = note("dilations", Kind::Ints).defaultsTo(spatialOnes);
constexpr ParameterNote padsNote = note("pads", Kind::Ints).defaultsTo(zeroPads);
constexpr ParameterNote ceilModeNote = note("ceil_mode", Kind::Int).whereMissing(0);

constexpr ParameterNotes convParameters = {kernelNote, stridesNote, dilationsNote, padsNote};
constexpr ParameterNotes poolParameters = {ceilModeNote, stridesNote, dilationsNote, padsNote};

// Windows

/// The batch and the channels.
constexpr size_t leadingAxes = 2;

/// How a kernel moves along one axis.
struct Window {
  int64_t extent;
  int64_t stride;
  /// At both ends together.
  int64_t padding;
};

/// One for each spatial axis. Nothing for SAME padding, or numbers so large that they might overflow.
std::optional<llvm::SmallVector<Window, 3>> windowsOf(Site& site, size_t rank) {
  const size_t count = rank - leadingAxes;
  const auto read = [&](llvm::StringRef name, size_t length, int64_t least) -> std::optional<Numbers> {
    const std::optional<Numbers> numbers =
        site.has(name) || name == "kernel_shape" ? site.numbers(name) : Numbers(length, least);
    const auto isSane = [&](int64_t number) { return number >= least && number <= INT32_MAX; };
    return numbers && numbers->size() == length && llvm::all_of(*numbers, isSane) ? numbers : std::nullopt;
  };
  const std::optional<Numbers> kernel = read("kernel_shape", count, 1);
  const std::optional<Numbers> strides = read("strides", count, 1);
  const std::optional<Numbers> dilations = read("dilations", count, 1);
  const std::optional<Numbers> pads = read("pads", 2 * count, 0);
  const llvm::StringRef autoPad = site.text("auto_pad");
  if (!kernel || !strides || !dilations || !pads ||
      (autoPad != "NOTSET" && (autoPad != "VALID" || site.has("pads"))))
    return std::nullopt;
  llvm::SmallVector<Window, 3> windows;
  for (size_t i = 0; i < count; ++i)
    windows.push_back(
        {((*kernel)[i] - 1) * (*dilations)[i] + 1, (*strides)[i], (*pads)[i] + (*pads)[i + count]});
  return windows;
}

/// How far the window can move.
Dim roomFor(const Site& site, const Window& window, Dim size) {
  return site.dims.add(size, Dim::number(window.padding - window.extent));
}

Dim placesIn(const Site& site, const Window& window, Dim room) {
  return site.dims.add(site.dims.floorDivide(room, Dim::number(window.stride)), Dim::number(1));
}

/// SAME padding leaves a place for each stride. Runtimes differ on it where there are dilations.
bool yieldSamePadded(Site& site, Dims result) {
  const size_t count = result.size() - leadingAxes;
  const Numbers ones(count, 1);
  const std::optional<Numbers> strides = site.has("strides") ? site.numbers("strides") : ones;
  if (!site.text("auto_pad").starts_with("SAME_") || site.has("pads") || !strides ||
      strides->size() != count || (site.has("dilations") && site.numbers("dilations") != ones) ||
      *llvm::min_element(*strides) < 1)
    return false;
  for (auto [size, stride] : llvm::zip_equal(llvm::drop_begin(result, leadingAxes), *strides))
    size = site.dims.ceilDivide(size, stride);
  return site.yield(result);
}

void forgetSpatialSizes(Site& site) {
  forgetSizesWhere(site, [](size_t axis, Dim) { return axis >= leadingAxes; });
}

/// ONNX Runtime leaves dilations out of SAME padding. With `ceil_mode` it drops a last window that starts in
/// the padding, which ONNX does only from opset 22.
void correctWindows(Site& site) {
  const bool roundsUp = site.integer("ceil_mode").value_or(0) != 0;
  if (site.text("auto_pad") != "NOTSET") {
    const List<int64_t> dilations = site.constants("dilations").value_or(List<int64_t>());
    if (roundsUp || site.has("pads") || llvm::any_of(dilations, [](int64_t step) { return step != 1; }))
      forgetSpatialSizes(site);
    return;
  }
  if (!roundsUp || !site.types.front().hasRank)
    return;
  const List<Dim> input = *shapeOf(site.node, 0);
  const List<int64_t> strides = *site.constants("strides");
  const List<int64_t> pads = *site.constants("pads");
  forgetSizesWhere(site, [&](size_t axis, Dim size) {
    if (axis < leadingAxes || !size.isNumber())
      return false;
    const size_t spatial = axis - leadingAxes;
    const double lastStart = static_cast<double>(size.value() - 1) * static_cast<double>(strides[spatial]);
    return lastStart - static_cast<double>(pads[spatial]) >= static_cast<double>(input[axis].value());
  });
}

// Convolutions

/// The input's shape, with the channels of the result. Nothing unless the weights have the same rank.
std::optional<Dims> convolvedShape(const Site& site, size_t channelAxis, Dim groups) {
  std::optional<Dims> result = site.shape();
  const std::optional<Dims> weights = site.shape(1);
  if (!result || !weights || result->size() != weights->size() || result->size() <= leadingAxes)
    return std::nullopt;
  (*result)[1] = site.dims.multiply((*weights)[channelAxis], groups);
  return result;
}

bool inferConv(Site& site) {
  std::optional<Dims> result = convolvedShape(site, 0, Dim::number(1));
  if (!result)
    return false;
  const auto windows = windowsOf(site, result->size());
  if (!windows)
    return yieldSamePadded(site, *result);
  for (auto [size, window] : llvm::zip_equal(llvm::drop_begin(*result, leadingAxes), *windows)) {
    size = placesIn(site, window, roomFor(site, window, size));
    site.requirePositive(size);
  }
  return site.yield(*result);
}

Shape listOr(Call& call, llvm::StringRef name, size_t length, int64_t usual) {
  return call.has(name) ? Shape(call.integers(name)) : Shape(length, usual);
}

/// Makes two axes of each spatial one: the place within a window, and the place of the window.
MaybeTensor unfoldWindows(Call& call, MaybeTensor image) {
  const Ints kernel = call[1].shape().drop_front(leadingAxes);
  const Shape strides = listOr(call, "strides", kernel.size(), 1);
  const Shape dilations = listOr(call, "dilations", kernel.size(), 1);
  if (!llvm::all_equal({kernel.size(), strides.size(), dilations.size()}))
    return std::nullopt;
  for (size_t i = kernel.size(); image && i-- > 0;) {
    const int64_t size = image->shape()[leadingAxes + i];
    if (std::min({kernel[i], strides[i], dilations[i]}) < 1 || kernel[i] - 1 > (size - 1) / dilations[i])
      return std::nullopt;
    const int64_t count = (size - 1 - (kernel[i] - 1) * dilations[i]) / strides[i] + 1;
    if (count > static_cast<int64_t>(call.scratchLimits().maxBytes / sizeof(int64_t)) / kernel[i])
      return std::nullopt;
    Shape places;
    for (int64_t tap = 0; tap < kernel[i]; ++tap)
      for (int64_t window = 0; window < count; ++window)
        places.push_back(tap * dilations[i] + window * strides[i]);
    image = kernels::gather(*image, kernels::fromInts({kernel[i], count}, places),
                            static_cast<int64_t>(leadingAxes + i), call.scratchLimits());
  }
  return image;
}

bool fitTogether(Call& call, int64_t groups) {
  const Ints input = call[0].shape();
  const Ints weights = call[1].shape();
  const Tensor* bias = call.optionalOperand(2);
  return input.size() > leadingAxes && weights.size() == input.size() && call[0].elementCount() > 0 &&
         call[1].elementCount() > 0 && groups > 0 && weights[0] % groups == 0 && input[1] % groups == 0 &&
         input[1] / groups == weights[1] && (!bias || bias->shape() == weights.take_front()) &&
         (!call.has("kernel_shape") || call.integers("kernel_shape") == weights.drop_front(leadingAxes));
}

/// Nothing for an `auto_pad`, on which runtimes differ.
MaybeTensor paddedInput(Call& call, size_t axisCount) {
  const Shape pads = listOr(call, "pads", 2 * axisCount, 0);
  const MaybeTensor zero = kernels::zeroOf(call[0].dtype());
  if (!zero || call.text("auto_pad") != "NOTSET" || pads.size() != 2 * axisCount ||
      *llvm::min_element(pads) < 0)
    return std::nullopt;
  return kernels::pad(call[0], kernels::joined({0, 0}, Ints(pads).take_front(axisCount)),
                      kernels::joined({0, 0}, Ints(pads).take_back(axisCount)), kernels::PadMode::Constant,
                      *zero, call.scratchLimits());
}

/// For each group, the product of its filters and a matrix with a column for each window.
MaybeTensor computeConv(Call& call) {
  const Tensor& input = call[0];
  const Tensor& weights = call[1];
  const int64_t groups = call.integer("group");
  if (!fitTogether(call, groups))
    return std::nullopt;

  const kernels::Limits limits = call.scratchLimits();
  const size_t count = input.rank() - leadingAxes;
  MaybeTensor windows = paddedInput(call, count);
  Shape order{0, 1};
  for (const size_t first : {leadingAxes, leadingAxes + 1})
    for (size_t i = 0; i < count; ++i)
      order.push_back(static_cast<int64_t>(first + 2 * i));
  windows = unfoldWindows(call, windows);
  windows = windows ? kernels::transpose(*windows, order, limits) : std::nullopt;
  if (!windows)
    return std::nullopt;

  const int64_t batch = input.shape()[0];
  const int64_t channels = weights.shape()[0];
  const int64_t depth = kernels::product(weights.shape().drop_front());
  const Ints sizes = windows->shape().take_back(count);
  MaybeTensor sums = kernels::matmul(weights.withShape({groups, channels / groups, depth}),
                                     windows->withShape({batch, groups, depth, kernels::product(sizes)}),
                                     DType::F64, limits);
  const Formula f(call);
  if (const Tensor* bias = call.optionalOperand(2))
    sums = f(ops::add, sums, bias->withShape({groups, channels / groups, 1}));
  return sums ? f.result(sums->withShape(kernels::joined({batch, channels}, sizes))) : std::nullopt;
}

bool inferConvTranspose(Site& site) {
  std::optional<Dims> result = convolvedShape(site, 1, Dim::number(site.integer("group").value_or(1)));
  const auto windows = result && !site.has("output_shape") ? windowsOf(site, result->size()) : std::nullopt;
  const std::optional<Dims> extra = site.list("output_padding");
  if (!windows || !extra || extra->size() != windows->size())
    return false;
  for (auto [size, window, added] :
       llvm::zip_equal(llvm::drop_begin(*result, leadingAxes), *windows, *extra)) {
    const Dim overhang = site.dims.add(Dim::number(window.extent - window.stride - window.padding), added);
    size = site.dims.add(site.dims.multiply(size, Dim::number(window.stride)), overhang);
    site.requirePositive(size);
  }
  return site.yield(*result);
}

/// Runtimes differ on how SAME padding treats `output_padding` and kernels smaller than the stride.
void correctConvTranspose(Site& site) {
  if (site.text("auto_pad").starts_with("SAME"))
    forgetSpatialSizes(site);
}

// Pools

/// Runtimes differ on a window that is larger than the padded input. `ceil_mode` is left to ONNX.
bool inferPool(Site& site) {
  std::optional<Dims> result = site.shape();
  if (!result || result->size() <= leadingAxes || site.node.results().size() != 1 ||
      site.integer("ceil_mode") != 0)
    return false;
  const auto windows = windowsOf(site, result->size());
  if (!windows)
    return false;
  for (auto [size, window] : llvm::zip_equal(llvm::drop_begin(*result, leadingAxes), *windows)) {
    const Dim room = roomFor(site, window, size);
    size = site.isNonNegative(room) || window.stride == 1 ? placesIn(site, window, room) : Dim();
  }
  return site.yield(*result);
}

/// Its second result tells where each maximum lies.
Influence influenceInMaxPool(const Use& operand) {
  return operand.user()->results().size() > 1 ? Jumps : Carried;
}

} // namespace

llvm::ArrayRef<OpRecord> convolutionOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Conv",
       .parameters = convParameters,
       .infer = inferConv,
       .correct = correctWindows,
       .compute = computeConv,
       .accepts = Accepts::Finite,
       .suitsF32Steps = sumsAreSafe,
       .influence = influence::convolution<0>},
      {.ops = "ConvInteger", .parameters = convParameters, .infer = inferConv, .correct = correctWindows},
      {.ops = "QLinearConv", .parameters = convParameters, .correct = correctWindows},
      {.ops = "DeformConv", .parameters = convParameters},
      {.ops = "ConvTranspose",
       .parameters = {kernelNote, stridesNote, dilationsNote, padsNote,
                      note("output_padding", Kind::Ints).defaultsTo(spatialZeros)},
       .infer = inferConvTranspose,
       .correct = correctConvTranspose,
       .influence = influence::convolution<1>},

      {.ops = "AveragePool",
       .parameters = poolParameters,
       .infer = inferPool,
       .correct = correctWindows,
       .influence = influence::summed},
      {.ops = "LpPool", .parameters = poolParameters, .infer = inferPool, .correct = correctWindows},
      {.ops = "MaxPool",
       .parameters = {ceilModeNote, stridesNote, dilationsNote, padsNote,
                      note("storage_order", Kind::Int).whereMissing(0)},
       .infer = inferPool,
       .correct = correctWindows,
       .influence = influenceInMaxPool},
      {.ops = "MaxUnpool", .parameters = {stridesNote, padsNote, note("output_shape", Kind::Ints)}},
      {.ops = "Col2Im",
       .parameters = {stridesNote, dilationsNote, padsNote, note("image_shape block_shape", Kind::Ints)}},
  };
  return records;
}

} // namespace rulec::onnx_format
