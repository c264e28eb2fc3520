#pragma once

#include "runtime/engine/driver/driver.h"

namespace rulec::property {

/// The rule, the matched nodes and what replaces what. Two attempts at one rewrite get the same text.
std::string describe(const RewriteEvent& event);

/// Writes down a run.
class Trace : public Observer {
public:
  bool allow(const RewriteEvent& event) override;
  void rejected(const RuleInfo& rule, const Node& root, llvm::StringRef reason) override;

  /// For each rewrite, the name of its rule and its description.
  std::vector<std::string> ruleNames;
  std::vector<std::string> rewrites;
  /// What should not have happened.
  std::vector<std::string> faults;
};

} // namespace rulec::property
