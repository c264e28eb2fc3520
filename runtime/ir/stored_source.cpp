#include "runtime/ir/stored_source.h"

#include "runtime/kernels/reader.h"

namespace rulec {

const Value& sourceOf(const Value& value) {
  constexpr int mostSteps = 6;
  constexpr size_t mostOperands = 5;
  const Value* source = &value;
  for (int step = 0; step < mostSteps && isComputedFloat(source); ++step) {
    const Node& node = *source->producer();
    if (!node.operand(0) || node.operands().size() > mostOperands ||
        llvm::any_of(node.operands().drop_front(),
                     [](const Use& use) { return isComputedFloat(use.value()); }))
      break;
    source = node.operand(0);
  }
  return *source;
}

llvm::SmallVector<double, 0> firstElementsOf(const Tensor& tensor) {
  llvm::SmallVector<double, 0> elements(std::min(tensor.elementCount(), kernels::blockSize));
  if (!elements.empty() && !kernels::load(tensor, {0, elements.size()}, elements.data()))
    elements.clear();
  return elements;
}

} // namespace rulec
