#include "runtime/ir/node_facts.h"
#include "runtime/support/error.h"
#include "tools/verify/guides/op_guide.h"

namespace rulec::mnn_format {
namespace {

class MnnGuide final : public OpGuide {
public:
  /// These take any tensor. MNN does not check the operands of the others, and would read past their ends.
  std::vector<llvm::StringRef> commonOps() const override { return {"Identity", "ReLU", "Sigmoid", "TanH"}; }

  /// Nor does it check a permutation, and takes the sizes that one leaves out from stray memory.
  llvm::Error check(const Node& node) const override {
    if (!llvm::is_contained({"Permute", "Transpose"}, node.op().str()))
      return llvm::Error::success();
    Arena arena;
    const auto axes = intsOf(node, node.op().str() == "Permute" ? "dims" : "perm", arena);
    const auto shape = shapeOf(node, 0);
    if (!axes || (shape && !permuteShape(shape->array(), axes->array())))
      return failure("{} does not name each axis once", node.op());
    return llvm::Error::success();
  }
};

} // namespace
} // namespace rulec::mnn_format

namespace rulec::guides {

const OpGuide& mnn() {
  static const mnn_format::MnnGuide instance;
  return instance;
}

} // namespace rulec::guides
