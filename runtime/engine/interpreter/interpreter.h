#pragma once

#include "runtime/engine/driver/rule_set.h"
#include "runtime/engine/interpreter/image.h"

namespace rulec {

class InterpretedRuleSet final : public RuleSet {
public:
  explicit InterpretedRuleSet(bytecode::Program program) : program_(std::move(program)) {}

  std::unique_ptr<Matcher> createMatcher() const override;

private:
  bytecode::Program program_;
};

/// Runs the first node function of `program`.
ResultSchema::TypeFunction interpretTypeFunction(bytecode::Program program);

/// Gives a rule set its bodies, which are written in the ops of `language`. It must have its declared ops.
void addBodies(RuleSet& set, bytecode::Bodies bodies, const Dialect& language);

} // namespace rulec
