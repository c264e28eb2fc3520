#include "rulec/limits.h"

#include "api/src/state.h"

#include <mutex>

namespace rulec::api {
namespace {

std::mutex defaultsMutex;
LoadOptions& processDefaults() {
  static LoadOptions options;
  return options;
}

} // namespace

Result<> setLimit(std::string_view name, uint64_t value) {
  if (llvm::Error error = rulec::Limits::defaults().set(name, value))
    return detail::toError(std::move(error));
  const std::scoped_lock lock(defaultsMutex);
  processDefaults().limits[std::string(name)] = value;
  return {};
}

void allowOutsideData(bool isAllowed) {
  const std::scoped_lock lock(defaultsMutex);
  processDefaults().allowOutsideData = isAllowed;
}

LoadOptions detail::defaults() {
  const std::scoped_lock lock(defaultsMutex);
  return processDefaults();
}

llvm::Expected<rulec::Limits> detail::limitsOfCall(const LoadOptions& call, const LoadOptions& model) {
  const LoadOptions process = defaults();
  rulec::Limits limits = rulec::Limits::defaults();
  for (const LoadOptions* options : {&process, &model, &call}) {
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
