// Convolution, pooling, resizing, matrix products and normalization.
#include "runtime/dialects/onnx/shapes/site.h"

#include <llvm/ADT/Sequence.h>

#include <cmath>

namespace rulec::onnx_format {
namespace {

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

/// The input's shape, with the channels of the result. Nothing unless the weights have the same rank.
std::optional<Dims> convolvedShape(const Site& site, size_t channelAxis, Dim groups) {
  std::optional<Dims> result = site.shape();
  const std::optional<Dims> weights = site.shape(1);
  if (!result || !weights || result->size() != weights->size() || result->size() <= leadingAxes)
    return std::nullopt;
  (*result)[1] = site.dims.multiply((*weights)[channelAxis], groups);
  return result;
}

bool conv(Site& site) {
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

bool convTranspose(Site& site) {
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

/// Runtimes differ on a window that is larger than the padded input. `ceil_mode` is left to ONNX.
bool pool(Site& site) {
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

/// A scaled size is rounded down, so it depends on the precision of the product unless that is exact.
Dim scaledSize(const Site& site, Dim size, double scale) {
  constexpr int64_t denominator = 16;
  const double numerator = scale * denominator;
  if (numerator < 1 || numerator > INT16_MAX || numerator != std::floor(numerator))
    return {};
  const Dim scaled = site.dims.multiply(size, Dim::number(static_cast<int64_t>(numerator)));
  return site.dims.floorDivide(scaled, Dim::number(denominator));
}

bool resize(Site& site) {
  std::optional<Dims> result = site.shape();
  if (!result || site.text("coordinate_transformation_mode") == "tf_crop_and_resize" ||
      site.text("keep_aspect_ratio_policy").starts_with("not_"))
    return false;
  const std::optional<Axes> axes =
      site.has("axes") ? site.axes(result->size()) : llvm::to_vector<8>(llvm::seq(result->size()));
  if (!axes)
    return false;
  const std::optional<Dims> sizes = site.list("sizes");
  const std::optional<List<double>> scales = site.reals("scales");
  const bool hasSizes = sizes && sizes->size() == axes->size();
  if (hasSizes == (scales && scales->size() == axes->size()))
    return false;
  for (const auto [i, axis] : llvm::enumerate(*axes))
    (*result)[axis] = hasSizes ? (*sizes)[i] : scaledSize(site, (*result)[axis], (*scales)[i]);
  return site.yield(*result);
}

bool matMul(Site& site) {
  const std::optional<Dims> left = site.shape(0);
  const std::optional<Dims> right = site.shape(1);
  if (!left || !right || left->empty() || right->empty())
    return false;
  const auto batchOf = [](llvm::ArrayRef<Dim> shape) { return shape.drop_back(shape.size() > 1 ? 2 : 1); };
  const Dim inner = (*right)[batchOf(*right).size()];
  std::optional<Dims> result = site.broadcast(batchOf(*left), batchOf(*right));
  if (!result || (inner.isNumber() && left->back().isNumber() && inner != left->back()))
    return false;
  site.requireEqual(left->back(), inner);
  if (left->size() > 1)
    result->push_back((*left)[left->size() - 2]);
  if (right->size() > 1)
    result->push_back(right->back());
  return site.yield(*result);
}

bool gemm(Site& site) {
  std::optional<Dims> left = site.shape(0);
  std::optional<Dims> right = site.shape(1);
  if (!left || !right || left->size() != 2 || right->size() != 2)
    return false;
  if (site.integer("transA") != 0)
    std::ranges::reverse(*left);
  if (site.integer("transB") != 0)
    std::ranges::reverse(*right);
  if (site.dims.equal(left->back(), right->front()) == false)
    return false;
  site.requireEqual(left->back(), right->front());
  return site.yield({left->front(), right->back()});
}

bool normalizesAlongAxis(Site& site) {
  const std::optional<Dims> shape = site.shape();
  return shape && site.node.results().size() == 1 && site.axis(shape->size()) && site.yield(*shape);
}

constexpr ShapeRow layerTable[] = {
    {"Gemm", gemm},
    {"Conv ConvInteger", conv},
    {"ConvTranspose", convTranspose},
    {"AveragePool LpPool MaxPool", pool},
    {"Resize Upsample", resize},
    {"MatMul MatMulInteger", matMul},
    {"LayerNormalization LogSoftmax Softmax", normalizesAlongAxis},
};

} // namespace

llvm::ArrayRef<ShapeRow> layerShapes() { return layerTable; }

} // namespace rulec::onnx_format
