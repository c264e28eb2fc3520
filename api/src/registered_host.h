#pragma once

#include "api/src/state.h"
#include "runtime/engine/rewrite/host.h"

namespace rulec::api::detail {

/// Answers the calls of rules, during one run, with the functions that the program has added.
class RegisteredHost final : public Host {
public:
  RegisteredHost(const HostFunctions& functions, ModelState& state) : functions_(functions), state_(state) {}

  llvm::Error require(Name signature) override;
  std::optional<Word> call(Name signature, llvm::ArrayRef<Word> arguments, DimTable& dims,
                           Arena& scratch) override;

private:
  const HostFunctions& functions_;
  ModelState& state_;
  /// By the id of the signature.
  llvm::DenseMap<uint32_t, const Access::HostFunction*> required_;
};

} // namespace rulec::api::detail
