#include "runtime/formats/tflite/guide.h"

#include "runtime/eval/elements.h"
#include "runtime/eval/shapes.h"
#include "runtime/support/error.h"

#include <llvm/Support/MathExtras.h>

namespace rulec::tflite_format {
namespace {

bool shrinksPastTheEnd(const Node& slice, List<int64_t> begins) {
  const Attribute* mask = slice.attribute(Name("shrink_axis_mask"));
  const List<Dim> shape = slice.operand(0)->type.shape;
  for (size_t axis = 0; mask && axis < std::min(shape.size(), begins.size()); ++axis)
    if ((mask->as<int64_t>() >> axis & 1) != 0 && shape[axis].isNumber() &&
        (begins[axis] >= shape[axis].value() || begins[axis] < -shape[axis].value()))
      return true;
  return false;
}

std::optional<int64_t> countOf(const Type& type) {
  int64_t count = 1;
  for (const Dim dim : type.shape)
    if (!dim.isNumber() || llvm::MulOverflow(count, dim.value(), count))
      return std::nullopt;
  return type.hasRank ? std::optional(count) : std::nullopt;
}

bool changesCount(const Node& reshape) {
  const std::optional<int64_t> given = countOf(reshape.operand(0)->type);
  const std::optional<int64_t> made = countOf(reshape.result()->type);
  return given && made && *given != *made;
}

class TFLiteGuide final : public OpGuide {
public:
  llvm::Error check(const Node& node) const override {
    Arena arena;
    const Value* second = node.operand(1);
    const auto axes = second && second->constant ? eval::toInts(*second->constant, arena) : std::nullopt;
    // LiteRT leaves the transpose of a scalar unwritten.
    if (axes && node.op().str() == "TRANSPOSE" &&
        (axes->empty() || !eval::resolveAxes(axes->array(), axes->size())))
      return failure("TRANSPOSE needs a permutation");
    if (axes && node.op().str() == "STRIDED_SLICE" && shrinksPastTheEnd(node, *axes))
      return failure("STRIDED_SLICE cannot take an index past the end");
    if (node.op().str() == "RESHAPE" && node.operand(0) && changesCount(node))
      return failure("RESHAPE must keep the number of elements");
    return llvm::Error::success();
  }
};

} // namespace

const OpGuide& guide() {
  static const TFLiteGuide instance;
  return instance;
}

} // namespace rulec::tflite_format
