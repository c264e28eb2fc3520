// Numbers expressions, so that two get one number if they compute the same from the same, whatever their
// names.
#pragma once

#include "compiler/check/program.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>

namespace rulec::lint {

using Meaning = unsigned;

class Meanings {
public:
  /// Those of the locals of one rule. One that is not listed means only itself.
  struct Scope {
    explicit Scope(const check::Variant* pattern = nullptr) : variant(pattern) {}

    const check::Variant* variant;
    llvm::DenseMap<check::LocalId, Meaning> locals;
    /// Of every expression that was numbered in this scope, and of its parts.
    llvm::DenseSet<Meaning> evaluated;

    check::LocalId resolve(check::LocalId local) const { return variant ? variant->resolve(local) : local; }
  };

  Meaning of(const check::Expr& expr, Scope& scope);
  Meaning ofLocal(check::LocalId local, const Scope& scope);
  /// Of all that a pattern's steps and its guards demand. What they bind goes into `scope`.
  llvm::DenseSet<Meaning> ofConditions(llvm::ArrayRef<check::Step> steps, llvm::ArrayRef<check::Step> guards,
                                       Scope& scope);

private:
  Meaning intern(const std::string& key) { return numbers_.try_emplace(key, numbers_.size()).first->second; }

  llvm::StringMap<Meaning> numbers_;
  unsigned loopDepth_ = 0;
};

/// Visits the conditions that `and` joins.
void forEachConjunct(const check::Expr& condition, llvm::function_ref<void(const check::Expr&)> visit);

} // namespace rulec::lint
