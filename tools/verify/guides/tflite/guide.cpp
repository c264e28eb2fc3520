// For TFLite and Circle. It refuses what LiteRT runs without a check, reading whatever memory is there.
#include "runtime/ir/element_count.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/shapes.h"
#include "runtime/support/error.h"
#include "tools/verify/guides/op_guide.h"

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

class TFLiteGuide final : public OpGuide {
public:
  llvm::Error check(const Node& node) const override {
    Arena arena;
    const Value* second = node.operand(1);
    const auto axes = second && second->constant ? kernels::toInts(*second->constant, arena) : std::nullopt;
    // LiteRT leaves the transpose of a scalar unwritten.
    if (axes && node.op().str() == "TRANSPOSE" &&
        (axes->empty() || !kernels::resolveAxes(axes->array(), axes->size())))
      return failure("TRANSPOSE needs a permutation");
    if (axes && node.op().str() == "STRIDED_SLICE" && shrinksPastTheEnd(node, *axes))
      return failure("STRIDED_SLICE cannot take an index past the end");
    if (node.op().str() == "RESHAPE" && changesElementCount(node))
      return failure("RESHAPE must keep the number of elements");
    return llvm::Error::success();
  }
};

} // namespace
} // namespace rulec::tflite_format

namespace rulec::guides {

const OpGuide& tflite() {
  static const tflite_format::TFLiteGuide instance;
  return instance;
}

} // namespace rulec::guides
