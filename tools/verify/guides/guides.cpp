#include "tools/verify/guides/guides.h"

#include "runtime/dialects/registry/registry.h"

namespace rulec {

namespace guides {
#define RULEC_GUIDE(name) const OpGuide& name();
#include "guides.inc"
} // namespace guides

llvm::ArrayRef<DType> OpGuide::usualDTypes() const {
  using enum DType;
  // Weighted by how much they show, and by how many kernels take them.
  static constexpr DType usual[] = {F32, F32, F32, F32, F32, F32, F32, F32, F32, F32, F32, F32, F32, F32, F64,
                                    F64, F16, F16, I64, I64, I64, I32, I32, I32, I8,  U8,  I16, U32, Bool};
  return usual;
}

const OpGuide& guideFor(const Dialect& dialect) {
#define RULEC_GUIDE(name)                                                                                    \
  if (stackOf(dialect) == #name)                                                                             \
    return guides::name();
#include "guides.inc"
  static const OpGuide schemasOnly;
  return schemasOnly;
}

} // namespace rulec
