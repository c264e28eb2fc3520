#include "rulec/limits.h"

#include "api/src/state.h"

#include <mutex>

namespace rulec::api {
namespace {

std::mutex defaultsMutex;
constinit rulec::Limits processDefaults = rulec::Limits::defaults();

rulec::Limits currentDefaults() {
  const std::scoped_lock lock(defaultsMutex);
  return processDefaults;
}

} // namespace

Result<> setLimit(std::string_view name, uint64_t value) {
  const std::scoped_lock lock(defaultsMutex);
  if (llvm::Error error = processDefaults.set(name, value))
    return detail::toError(std::move(error));
  return {};
}

void allowOutsideData(bool isAllowed) {
  const std::scoped_lock lock(defaultsMutex);
  processDefaults.allowsOutsideData = isAllowed;
}

llvm::Expected<rulec::Limits> detail::limitsOfCall(const LoadOptions& call, const LoadOptions& model) {
  rulec::Limits limits = currentDefaults();
  for (const LoadOptions* options : {&model, &call}) {
    limits.allowsOutsideData = options->allowOutsideData.value_or(limits.allowsOutsideData);
    for (const auto& [name, value] : options->limits)
      if (llvm::Error error = limits.set(name, value))
        return error;
  }
  return limits;
}

llvm::Error detail::ModelState::beginCall(const LoadOptions& call) const {
  return limitsOfCall(call, trust).moveInto(model->limits);
}

} // namespace rulec::api
