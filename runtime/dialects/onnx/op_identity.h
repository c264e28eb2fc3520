// ONNX tells an op by three strings, and the IR by one name: `Conv`, `mine.Block`, `mine.Block:overload`.
#pragma once

#include "runtime/support/name.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>

#include <tuple>

namespace rulec::onnx_format {

/// The default domain has two spellings.
inline llvm::StringRef canonicalDomain(llvm::StringRef domain) { return domain == "ai.onnx" ? "" : domain; }

struct OpIdentity {
  llvm::StringRef domain;
  llvm::StringRef type;
  llvm::StringRef overload;
};

/// The names of the ops of one model, which differ wherever the ops do.
class OpTable {
public:
  /// Must come before `nameOf`. A function that hides a standard op is named apart from it, as `Relu:`.
  /// Returns false if there is such a function already.
  bool addFunction(OpIdentity function);
  Name nameOf(OpIdentity op);

  /// Also for a name that the model did not have.
  OpIdentity identityOf(Name name) const;
  /// Whether a node with this op would be taken for a call of one of the model's functions instead.
  bool isHidden(Name name) const { return hidden_.contains(name.id()); }

private:
  Name add(OpIdentity op, bool isFunction);

  llvm::DenseMap<std::tuple<llvm::StringRef, llvm::StringRef, llvm::StringRef>, Name> names_;
  /// A shortcut for the ops that have only a type.
  llvm::StringMap<Name> plainNames_;
  llvm::DenseMap<uint32_t, OpIdentity> identities_;
  llvm::DenseSet<uint32_t> hidden_;
};

} // namespace rulec::onnx_format
