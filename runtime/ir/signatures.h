// The graphs of a model that an application may call.
#pragma once

#include "runtime/ir/model.h"

namespace rulec {

struct Signature {
  /// Empty for a main graph that has none.
  llvm::StringRef name;
  /// Its place in `Model::graphs`.
  size_t graph = 0;
};

/// What a `Dialect` also is, if an application may call other graphs than the main one.
class SignatureKeeper {
public:
  virtual ~SignatureKeeper() = default;

  /// That of the main graph comes first.
  virtual std::vector<Signature> signaturesOf(const Model& model) const = 0;
};

inline std::vector<Signature> signaturesOf(const Model& model) {
  const auto* keeper = dynamic_cast<const SignatureKeeper*>(&model.dialect());
  return keeper ? keeper->signaturesOf(model) : std::vector<Signature>(1);
}

} // namespace rulec
