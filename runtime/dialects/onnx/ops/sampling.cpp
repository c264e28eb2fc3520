// Ops that resize an image, or read it at computed places.
#include "runtime/dialects/onnx/ops/support/corrections.h"
#include "runtime/dialects/onnx/ops/support/defaults.h"
#include "runtime/dialects/onnx/ops/support/family.h"

#include <llvm/ADT/Sequence.h>

#include <cmath>

namespace rulec::onnx_format {
namespace {

/// Scales and regions are rounded to whole sizes and places.
constexpr auto roundsPlaces = positional<Carried, Jumps>;

constexpr ParameterNotes resizeParameters = {
    note("axes", Kind::Ints).defaultsTo(everyAxis),
    note("antialias exclude_outside", Kind::Int).whereMissing(0),
    note("coordinate_transformation_mode nearest_mode", Kind::Str),
    note("cubic_coeff_a", Kind::Float).whereMissing(-0.75),
    note("extrapolation_value", Kind::Float).whereMissing(0.0),
    note("keep_aspect_ratio_policy", Kind::Str).whereMissing("stretch"),
    note("roi scales", Kind::Floats),
    note("sizes", Kind::Ints),
};

/// Whether the sizes depend on more than the scales or sizes that are given.
bool cropsOrKeepsAspect(Site& site) {
  return site.text("coordinate_transformation_mode") == "tf_crop_and_resize" ||
         site.text("keep_aspect_ratio_policy").starts_with("not_");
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

bool inferResize(Site& site) {
  std::optional<Dims> result = site.shape();
  if (!result || cropsOrKeepsAspect(site))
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

/// ONNX gives a scaled size even where the product is not exact.
void correctResize(Site& site) {
  const std::optional<List<double>> scales = site.reals("scales");
  const bool isInexact =
      scales && llvm::any_of(*scales, [](double scale) { return std::fmod(scale, 0x1p-4) != 0; });
  if (isInexact || cropsOrKeepsAspect(site))
    forgetSizes(site);
}

Influence influenceInGridSample(const Use& operand) {
  Arena arena;
  return operand.position() == 1 && stringOf(*operand.user(), "mode", arena) == "nearest" ? Jumps : Carried;
}

} // namespace

llvm::ArrayRef<OpRecord> samplingOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Resize",
       .parameters = resizeParameters,
       .infer = inferResize,
       .correct = correctResize,
       .influence = roundsPlaces},
      {.ops = "Upsample",
       .parameters = {note("scales", Kind::Floats)},
       .infer = inferResize,
       .correct = correctResize,
       .influence = roundsPlaces},
      {.ops = "RoiAlign",
       .parameters = {note("coordinate_transformation_mode", Kind::Str).whereMissing("output_half_pixel")},
       .influence = roundsPlaces},
      {.ops = "MaxRoiPool", .influence = roundsPlaces},
      {.ops = "GridSample", .influence = influenceInGridSample},
      {.ops = "AffineGrid", .parameters = {note("size", Kind::Ints)}},
  };
  return records;
}

} // namespace rulec::onnx_format
