#pragma once

#include "compiler/plan/plan.h"

#include <set>

namespace rulec::dump {

/// The part of one dialect's rules to show.
struct Selection {
  /// All of them, with the passes and helpers that no rule needs.
  Selection(const check::Program& program, const plan::Plan& plan, const Sources& sources);
  /// Leaves those rules, their passes, and the helpers that they call.
  void narrowTo(llvm::ArrayRef<unsigned> wanted);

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
