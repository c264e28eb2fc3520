#pragma once

#include "compiler/plan/plan.h"

#include <set>

namespace rulec::dump {

/// The part of one dialect's rules to show.
struct Selection {
  /// All of them, with the passes and helpers that no rule needs.
  Selection(const check::Program& program, const plan::Plan& plan, const Sources& sources);
  /// Leaves those rules with their passes, the bodies that are accepted, and the helpers that any of them
  /// call.
  void narrowTo(llvm::ArrayRef<unsigned> wanted, llvm::function_ref<bool(const OpBody&)> acceptsBody);

  /// `op` for a helper that is the body of one, and else `fn`.
  llvm::StringRef keywordOf(unsigned helper) const {
    return llvm::is_contained(plan.bodies, helper) ? "op" : "fn";
  }

  const check::Program& program;
  const plan::Plan& plan;
  const Sources& sources;
  /// Indices into the program. A plan starts with the helpers, so they have the same there.
  std::set<unsigned> passes;
  std::set<unsigned> helpers;
  std::set<unsigned> rules;

private:
  void addHelpersOf(const plan::Function& function);
};

} // namespace rulec::dump
