#include "runtime/formats/mnn/guide.h"

namespace rulec::mnn_format {
namespace {

class MnnGuide final : public OpGuide {
public:
  /// These take any tensor. MNN does not check the operands of the others, and would read past their ends.
  std::vector<llvm::StringRef> commonOps() const override { return {"Identity", "ReLU", "Sigmoid", "TanH"}; }
};

} // namespace

const OpGuide& guide() {
  static const MnnGuide instance;
  return instance;
}

} // namespace rulec::mnn_format
