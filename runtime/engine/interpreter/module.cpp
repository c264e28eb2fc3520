#include "runtime/engine/interpreter/module.h"

#include "runtime/engine/interpreter/interpreter.h"

namespace rulec::bytecode {

std::unique_ptr<RuleSet> instantiate(Module module) {
  auto set = std::make_unique<InterpretedRuleSet>(std::move(module.program));
  set->dialect = std::move(module.dialect);
  set->rules = std::move(module.rules);
  set->passes = std::move(module.passes);
  set->options = std::move(module.options);
  set->declaredOps = std::move(module.declaredOps);
  set->declaredProperties = std::move(module.declaredProperties);
  for (TypeProgram& each : module.typePrograms)
    set->declaredOps[each.op].results[each.result].computeTypes =
        interpretTypeFunction(std::move(each.program));
  if (!module.bodies.items.empty())
    addBodies(*set, std::move(module.bodies), dialectOfBodies());
  return set;
}

} // namespace rulec::bytecode
