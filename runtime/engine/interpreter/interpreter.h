#pragma once

#include "runtime/engine/driver/rule_set.h"
#include "runtime/engine/interpreter/bytecode.h"

namespace rulec {

class InterpretedRuleSet final : public RuleSet {
public:
  explicit InterpretedRuleSet(bytecode::Program program) : program_(std::move(program)) {}

  std::unique_ptr<Matcher> createMatcher() const override;

private:
  bytecode::Program program_;
};

/// Runs the first type function of `program`. Each call copies the registers, so it should hold little else.
ResultSchema::TypeFunction interpretTypeFunction(bytecode::Program program);

} // namespace rulec
