#include "rulec/limits.h"

#include "api/src/state.h"
#include "runtime/support/limits.h"

namespace rulec::api {

Result<> setLimit(std::string_view name, uint64_t value) {
  if (llvm::Error error = rulec::setLimit(name, value))
    return detail::toError(std::move(error));
  return {};
}

void allowOutsideData(bool isAllowed) { processLimits.allowsOutsideData = isAllowed; }

} // namespace rulec::api
