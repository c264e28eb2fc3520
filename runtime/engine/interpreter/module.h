// A rule set as plain data, which can be saved.
#pragma once

#include "runtime/engine/driver/rule_set.h"
#include "runtime/engine/interpreter/image.h"

namespace rulec::bytecode {

/// The code of `ResultSchema::computeTypes` for one result of a declared op.
struct TypeProgram {
  size_t op = 0;
  size_t result = 0;
  Program program;
};

/// What a `RuleSet` has, with bytecode in the place of all that it calls.
struct Module {
  std::string dialect;
  std::vector<RuleInfo> rules;
  std::vector<PassInfo> passes;
  std::vector<OptionInfo> options;
  std::deque<OpSchema> declaredOps;
  std::vector<Parameter> declaredProperties;

  /// Its arena also holds what the declarations point at.
  Program program;
  std::vector<TypeProgram> typePrograms;
  Bodies bodies;
};

/// A rule set that interprets the module.
std::unique_ptr<RuleSet> instantiate(Module module);

std::string saveModule(const Module& module);
/// The image must have been saved by the same program, and is not checked. `dialect` is that of the module.
Module loadModule(llvm::StringRef image, const Dialect& dialect);

} // namespace rulec::bytecode
