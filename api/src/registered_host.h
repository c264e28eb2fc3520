#pragma once

#include "api/src/state.h"
#include "runtime/engine/rewrite/host.h"

namespace rulec::api::detail {

/// Answers the calls of rules, during one run, with the functions that the program has added.
class RegisteredHost final : public Host {
public:
  RegisteredHost(const HostFunctions& functions, ModelState& state) : functions_(functions), state_(state) {}

  llvm::Error require(Name signature) override;
  /// A function that is missing declines. Only the op of an earlier call's rules can ask for one.
  std::optional<Word> call(Name signature, llvm::ArrayRef<Word> arguments, DimTable& dims,
                           Arena& scratch) override;

  /// Fails if a function has given a malformed answer, which counted as declining.
  llvm::Error checkAnswers() const;

private:
  Access::HostArgument toHost(const Access::HostArgument& parameter, Word word, const DimTable& dims) const;

  const HostFunctions& functions_;
  ModelState& state_;
  /// By the id of the signature.
  llvm::DenseMap<uint32_t, const Access::HostFunction*> required_;
  std::string firstFault_;
};

} // namespace rulec::api::detail
