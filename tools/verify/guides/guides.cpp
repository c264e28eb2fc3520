#include "tools/verify/guides/guides.h"

#include "runtime/dialects/registry/registry.h"

namespace rulec {

namespace guides {
#define RULEC_GUIDE(name) const OpGuide& name();
#include "guides.inc"
} // namespace guides

const OpGuide& guideFor(const Dialect& dialect) {
#define RULEC_GUIDE(name)                                                                                    \
  if (stackOf(dialect) == #name)                                                                             \
    return guides::name();
#include "guides.inc"
  static const OpGuide schemasOnly;
  return schemasOnly;
}

} // namespace rulec
