// For WebDNN, whose ops mean something only if each value names its axes.
#include "tools/verify/guides/proposals.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::guides::for_webdnn {
namespace {

using Order = std::vector<std::string>;

constexpr llvm::StringLiteral usualOps =
    "ConvertRtoRGBA ConvertRGBAtoR Transpose Abs Exp Relu Sigmoid Tanh ScalarAdd ScalarMul ElementwiseAdd "
    "ElementwiseMul ElementwiseDiv Greater Select Sum Max Softmax Concat SplitAxis Tensordot Im2Col "
    "Convolution2D MaxPooling2D AveragePooling2D";

/// Operands are drawn with their channels last, so that shapes which broadcast by position do so by name.
Order usualOrder(size_t rank) {
  const Order axes = rank > 4 ? Order{"N", "H", "W", "KH", "KW", "C"} : Order{"N", "H", "W", "C"};
  return {axes.end() - static_cast<ptrdiff_t>(std::min(rank, axes.size())), axes.end()};
}

Order orderOfOperand(Name op, size_t position, size_t rank) {
  if (position == 1 && isListed(op, "Convolution2D Deconvolution2D"))
    return {"N", "KH", "KW", "C"};
  return position == 1 && isListed(op, "Tensordot") ? Order{"C", "T"} : usualOrder(rank);
}

Order orderOfResult(Name op, llvm::MutableArrayRef<Description> operands) {
  if (isListed(op, "Im2Col Col2Im"))
    return usualOrder(isListed(op, "Im2Col") ? 6 : 4);
  const bool hasFilters = isListed(op, "Convolution2D Deconvolution2D");
  Order order;
  for (Description& operand : hasFilters ? operands.take_front() : operands)
    for (const std::string& axis : operand.properties.texts["order"])
      if (!llvm::is_contained(order, axis) && !(axis == "C" && isListed(op, "Tensordot")))
        order.push_back(axis);
  return order;
}

void giveProperties(Sketch& sketch, Description& value, const Order& order, bool shuffles) {
  const Ints axes = allAxes(std::ssize(order));
  for (const int64_t axis : shuffles ? shuffled(sketch, axes) : axes)
    value.properties.texts["order"].push_back(order[axis]);
  value.properties.texts["mode"] = {sketch.oneOf({"R", "RGBA"})};
}

void broadcasting(Sketch& sketch) {
  const Shape first = firstOperand(sketch, 1, 4);
  for (size_t position = 1; position < sketch.operandCount(); ++position)
    sketch.operand(position, sketch.broadcastable(first));
}

void alongAxis(Sketch& sketch) {
  Shape shape = sketch.shape(1, 4);
  shape.back() += static_cast<int64_t>(sketch.resultCount());
  for (size_t position = 0; position < sketch.operandCount(); ++position)
    shape = sketch.operand(position, shape);
  sketch.decide("axis", true);
  sketch.text("axis", sketch.oneOf({"C", "C", "C", "W", "H", "N"}));
  const Ints starts = allAxes(static_cast<int64_t>(sketch.resultCount()));
  requireInts(sketch, "sections", llvm::ArrayRef(starts).drop_front(!starts.empty()));
}

void tensordot(Sketch& sketch) {
  const Shape a = firstOperand(sketch, 1, 4);
  sketch.operand(1, {a.empty() ? 1 : a.back(), sketch.extent()});
  for (const llvm::StringRef axes : {"axes_a", "axes_b"}) {
    sketch.decide(axes, true);
    sketch.texts(axes, {"C"});
  }
}

void window(Sketch& sketch) {
  const Shape image = sketch.operand(
      0, {sketch.between(1, 2), sketch.between(3, 6), sketch.between(3, 6), sketch.oneOf({1, 3, 4, 8})});
  const Ints kernel = requireInts(sketch, "ksize", drawInts(sketch, 2, {1, 2, 3}));
  if (sketch.operandCount() > 1 && kernel.size() == 2 && !image.empty())
    sketch.operand(1, {sketch.between(1, 3), kernel[0], kernel[1], image.back()});
  requireInts(sketch, "stride", drawInts(sketch, 2, {1, 1, 2}));
  sketch.ints("padding", drawInts(sketch, 2, {0, 0, 1}));
  sketch.ints("dilation_rate", drawInts(sketch, 2, {1, 1, 2}));
}

constexpr Proposal proposals[] = {
    {"Elementwise* Greater* Select", broadcasting},
    {"Softmax Sum Prod Min Max Arg* Normalize Concat SplitAxis", alongAxis},
    {"Tensordot", tensordot},
    {"Im2Col Convolution2D Deconvolution2D MaxPooling2D AveragePooling2D", window},
};

class WebDnnGuide final : public OpGuide {
public:
  void propose(Sketch& sketch) const override {
    if (!proposeFrom(proposals, sketch))
      firstOperand(sketch, 1, 4);
  }

  void describe(Sketch& sketch, llvm::MutableArrayRef<Description> operands,
                llvm::MutableArrayRef<Description> results) const override {
    const Name op = sketch.schema().name;
    for (auto [position, operand] : llvm::enumerate(operands))
      if (operand.isOpen && operand.shape)
        giveProperties(sketch, operand, orderOfOperand(op, position, operand.shape->size()), false);
    for (Description& result : results)
      giveProperties(sketch, result, orderOfResult(op, operands), sketch.chance(40));
  }

  std::vector<llvm::StringRef> commonOps() const override { return namesIn(usualOps); }

  llvm::ArrayRef<DType> usualDTypes() const override {
    static constexpr DType only = DType::F32;
    return only;
  }
};

} // namespace
} // namespace rulec::guides::for_webdnn

namespace rulec::guides {

const OpGuide& webdnn() {
  static const for_webdnn::WebDnnGuide instance;
  return instance;
}

} // namespace rulec::guides
