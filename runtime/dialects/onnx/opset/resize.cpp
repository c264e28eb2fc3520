// Upsample became Resize in opset 10. Until opset 11 both place their samples in one way, and their nearest
// neighbour is the one below along an axis that grows, and the one above along an axis that shrinks.
#include "runtime/dialects/onnx/opset/changes.h"

namespace rulec::onnx_format {
namespace {

/// Whether the scales are constant, and all pass `test`.
template <typename Fn> bool allScales(Conversion& c, Fn test) {
  const std::optional<List<double>> scales = c.floats("scales");
  return scales && llvm::all_of(scales->array(), test);
}

bool onlyGrows(Conversion& c) {
  return c.node().op().str() == "Upsample" || allScales(c, [](double scale) { return scale >= 1; });
}

bool onlyShrinks(Conversion& c) {
  return allScales(c, [](double scale) { return scale <= 1; });
}

bool isEmpty(const Value* value) { return value && value->constant && value->constant->elementCount() == 0; }

void spellOutSampling(Conversion& c) {
  c.set("coordinate_transformation_mode", "asymmetric");
  if (c.text("mode") == "linear")
    return;
  if (onlyGrows(c) || onlyShrinks(c))
    return c.set("nearest_mode", onlyGrows(c) ? "floor" : "ceil");
  // One Resize for the axes that grow, and one for those that shrink.
  Value* scales = c.node().operand(1);
  Value* one = c.constant(DType::F32, {}, {1});
  c.set("scales", c.add("Min", {scales, one}));
  c.set("nearest_mode", "ceil");
  Value* shrunk = c.addSelf(c.node().operand(0));
  c.set("scales", c.add("Max", {scales, one}));
  c.set("nearest_mode", "floor");
  c.replaceBy(c.addSelf(shrunk));
}

void requireOldSampling(Conversion& c) {
  const llvm::StringRef rounding = c.text("nearest_mode");
  const bool roundsAlike = (rounding == "floor" && onlyGrows(c)) || (rounding == "ceil" && onlyShrinks(c));
  if (c.text("coordinate_transformation_mode") != "asymmetric" ||
      !(c.text("mode") == "linear" || (c.text("mode") == "nearest" && roundsAlike)))
    c.refuse("before opset 11 it takes its samples at other places");
  for (const llvm::StringRef name : {"coordinate_transformation_mode", "nearest_mode", "cubic_coeff_a",
                                     "exclude_outside", "extrapolation_value", "roi"})
    c.drop(name);
}

} // namespace

void convertResize(Conversion& c) {
  if (c.rises(10))
    c.rename("Resize");
  // In opsets 11 and 12 an empty operand stands for one that is left out.
  const bool needsEmptyOperands = c.target() == 11 || c.target() == 12;
  for (const llvm::StringRef name : {"roi", "scales"}) {
    if (needsEmptyOperands && !gives(c.node(), name))
      c.set(name, c.constant(DType::F32, {0}, {}));
    const Parameter* parameter = c.node().schema->find(Name(name));
    if (c.rises(13) && parameter && parameter->storage == Storage::Operand &&
        isEmpty(c.node().operand(parameter->position)))
      c.drop(name);
  }
  if (c.rises(11))
    spellOutSampling(c);
  if (c.falls(11))
    requireOldSampling(c);
  if (c.falls(10)) {
    c.rename("Upsample");
    if (!onlyGrows(c))
      c.refuse("before opset 10 its scales must be constants of at least 1");
  }
}

} // namespace rulec::onnx_format
