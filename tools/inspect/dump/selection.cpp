#include "tools/inspect/dump/selection.h"

#include <llvm/ADT/Sequence.h>

namespace rulec::dump {
namespace {

std::set<unsigned> indicesBelow(unsigned count) {
  const auto indices = llvm::seq(count);
  return {indices.begin(), indices.end()};
}

} // namespace

Selection::Selection(const check::Program& program, const plan::Plan& plan, const Sources& sources)
    : program(program), plan(plan), sources(sources), passes(indicesBelow(program.passes.size())),
      helpers(indicesBelow(program.functions.size())), rules(indicesBelow(program.rules.size())) {}

void Selection::narrowTo(llvm::ArrayRef<unsigned> wanted,
                         llvm::function_ref<bool(const OpBody&)> acceptsBody) {
  rules = {wanted.begin(), wanted.end()};
  passes.clear();
  helpers.clear();
  for (const unsigned rule : rules) {
    passes.insert(program.rules[rule].info.pass);
    addHelpersOf(plan.functions[plan.matches[rule]]);
  }
  for (const auto [body, function] : llvm::zip_equal(program.bodies, plan.bodies)) {
    if (!acceptsBody(body.item))
      continue;
    helpers.insert(function);
    addHelpersOf(plan.functions[function]);
  }
}

void Selection::addHelpersOf(const plan::Function& function) {
  std::set<unsigned> invoked;
  plan::walk(function.body, [&](const plan::Statement& statement) {
    if (statement.kind == plan::Statement::Invoke)
      invoked.insert(statement.index);
  });
  for (const unsigned index : invoked)
    if (plan.functions[index].role != plan::Function::Helper || helpers.insert(index).second)
      addHelpersOf(plan.functions[index]);
}

} // namespace rulec::dump
