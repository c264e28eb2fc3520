#pragma once

#include "runtime/support/error.h"

#include <algorithm>
#include <memory>
#include <onnxruntime_c_api.h>
#include <optional>

namespace rulec::execute {

/// The oldest version that has all that is called here.
inline constexpr uint32_t apiVersion = 17;

template <typename T> using Owned = std::unique_ptr<T, void (*)(T*)>;

/// ONNX Runtime's C interface, with its failures as errors.
class Api {
public:
  explicit Api(const OrtApi& functions) : functions_(&functions) {}

  const OrtApi* operator->() const { return functions_; }

  /// Calls `function`, unless an earlier call has failed and its error has not been taken.
  template <typename Function, typename... Arguments> bool call(Function function, Arguments... arguments) {
    if (failure_)
      return false;
    const Owned<OrtStatus> status((functions_->*function)(arguments...), functions_->ReleaseStatus);
    if (status)
      failure_ = llvm::StringRef(functions_->GetErrorMessage(status.get())).trim().str();
    return !status;
  }

  /// Calls a function whose last parameter receives a new object. Null if it fails.
  template <typename T, typename Function, typename... Arguments>
  Owned<T> create(void (*release)(T*), Function function, Arguments... arguments) {
    T* object = nullptr;
    call(function, arguments..., &object);
    return {object, release};
  }

  llvm::Error takeError() {
    std::optional<std::string> message = std::exchange(failure_, std::nullopt);
    if (!message)
      return llvm::Error::success();
    std::ranges::replace(*message, '\n', ' ');
    return failure("{}", *message);
  }

private:
  const OrtApi* functions_;
  std::optional<std::string> failure_;
};

} // namespace rulec::execute
