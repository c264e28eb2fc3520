#include "compiler/plan/plan.h"

#include "compiler/plan/decision_tree.h"
#include "compiler/plan/lower_pattern.h"
#include "compiler/plan/unread_lists.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::plan {
namespace {

class Planner {
public:
  explicit Planner(const check::Program& program) : program_(program) {}

  Plan run() {
    plan_.options = program_.options;
    // The checker finishes a function after those that it invokes.
    for (const check::Function& function : program_.functions)
      helpers_[&function] = add(lowerHelper(function));
    for (const check::TypeFunction& each : program_.typeFunctions)
      plan_.typeFunctions.push_back(helpers_.at(each.function));
    for (const check::Body& each : program_.bodies)
      plan_.bodies.push_back(helpers_.at(each.function));

    std::vector<std::vector<unsigned>> rulesByPass(program_.passes.size());
    for (const auto& [index, rule] : llvm::enumerate(program_.rules)) {
      const std::vector<check::LocalId> parameters = parametersOf(rule);
      const unsigned rewrite = add(lowerRewrite(rule, parameters));
      plan_.rewrites.push_back(rewrite);
      plan_.matches.push_back(add(lowerMatch(rule, rewrite, parameters)));
      rulesByPass[rule.info.pass].push_back(index);
    }

    for (const auto& [pass, rules] : llvm::zip(program_.passes, rulesByPass)) {
      plan_.trees.push_back(add(buildDecisionTree(plan_, rules)));
      plan_.functions.back().name = pass.name;
    }
    return std::move(plan_);
  }

private:
  unsigned add(Function function) {
    plan_.functions.push_back(std::move(function));
    return plan_.functions.size() - 1;
  }

  void addParameters(llvm::ArrayRef<check::LocalId> parameters, FunctionBuilder& builder,
                     ExpressionLowering& locals) const {
    for (const check::LocalId local : parameters)
      locals.bind(local, builder.addParameter(program_.locals[local].type, program_.locals[local].name));
  }

  Function lowerHelper(const check::Function& helper) const {
    Function function{Function::Helper, helper.name, helper.span, {}, 0, helper.body.type, {}};
    FunctionBuilder builder(function, Purpose::Helper);
    ExpressionLowering locals(program_, helpers_, builder);
    addParameters(helper.parameters, builder, locals);
    // Calls multiply from one level to the next, as loops do.
    constexpr int64_t stepsPerCall = 8;
    if (helper.depth > 1)
      builder.spend(stepsPerCall, helper.span);
    builder.add(Statement::Return, {locals.lower(helper.body)});
    return function;
  }

  /// What the body of a rule needs from its pattern.
  static std::vector<check::LocalId> parametersOf(const check::Rule& rule) {
    llvm::SmallVector<check::LocalId> read;
    for (const check::Step& step : rule.body)
      step.value.walk([&](const check::Expr& expr) {
        if (expr.kind == check::Expr::Local)
          read.push_back(expr.local);
      });
    std::vector<check::LocalId> parameters{rule.matched};
    llvm::copy_if(rule.bindings, std::back_inserter(parameters),
                  [&](check::LocalId local) { return llvm::is_contained(read, local); });
    return parameters;
  }

  Function lowerRewrite(const check::Rule& rule, llvm::ArrayRef<check::LocalId> parameters) const {
    Function function{Function::Rewrite, rule.info.name, rule.span, {}, 0, Type::Bool, {}};
    FunctionBuilder builder(function, Purpose::Commit);
    ExpressionLowering locals(program_, helpers_, builder);
    addParameters(parameters, builder, locals);
    for (const check::Step& step : rule.body) {
      const auto purpose = builder.serve(step.purpose);
      if (step.local)
        locals.bind(*step.local, locals.lower(step.value));
      else
        locals.require(step.value);
    }
    builder.add(Statement::Return, {boolConstant(true)});
    return function;
  }

  /// One `Try` for each variant and root. Since a match can start at any root, the driver needs to look
  /// only downstream of a change.
  Function lowerMatch(const check::Rule& rule, unsigned rewrite,
                      llvm::ArrayRef<check::LocalId> parameters) const {
    Function function{Function::Match, rule.info.name, rule.span, {}, 0, Type::Bool, {}};
    FunctionBuilder builder(function, Purpose::Attempt);
    const Operand root = builder.addParameter(Type::Node, "root");
    Shortcuts shortcuts{EarlyGuards(rule)};
    for (const check::Variant& variant : rule.variants) {
      for (const unsigned anchor : variant.roots) {
        builder.enclose(Statement::Try, [&] {
          ExpressionLowering locals(program_, helpers_, builder, &variant);
          lowerPattern(rule, shortcuts, variant, anchor, root, builder, locals);
          std::vector<Operand> arguments;
          for (const check::LocalId local : parameters)
            arguments.push_back(*locals.find(local));
          builder.invoke(rewrite, std::move(arguments), Type::Bool, rule.span);
          builder.add(Statement::Return, {boolConstant(true)});
        });
      }
    }
    dropUnreadLists(function);
    return function;
  }

  const check::Program& program_;
  FunctionIndices helpers_;
  Plan plan_;
};

} // namespace

bool Statement::belongsToPattern() const {
  switch (purpose) {
  case Purpose::Structure:
  case Purpose::Constraint:
  case Purpose::Argument:
  case Purpose::Exclusivity:
  case Purpose::Attempt:
  case Purpose::Unmatched:
  case Purpose::Shortcut:
    return true;
  case Purpose::Binding:
  case Purpose::Unpacking:
  case Purpose::Guard:
  case Purpose::Build:
  case Purpose::Commit:
  case Purpose::Surely:
  case Purpose::Helper:
  case Purpose::Dispatch:
    return false;
  }
  llvm_unreachable("every purpose returns");
}

bool Statement::makesConstantList() const {
  return kind == MakeList && llvm::none_of(operands, [](const Operand& each) { return each.variable; });
}

Plan makePlan(const check::Program& program) { return Planner(program).run(); }

void walk(const Block& block, llvm::function_ref<void(const Statement&)> visit) {
  for (const Statement& statement : block) {
    visit(statement);
    walk(statement.body, visit);
    walk(statement.otherwise, visit);
    for (const Case& branch : statement.cases)
      walk(branch.body, visit);
  }
}

} // namespace rulec::plan
