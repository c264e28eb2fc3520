#include "runtime/ir/quoting.h"
#include "tools/inspect/dump/dump.h"
#include "tools/inspect/dump/listing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/bit.h>

namespace rulec::dump {
namespace {

using plan::Block;
using plan::Function;
using plan::Statement;

std::string titleOf(const Function& function, const Selection& selection) {
  if (function.role == Function::Helper)
    return fmt::format("{} {}", selection.keywordOf(&function - selection.plan.functions.data()),
                       spellDottedName(function.name));
  constexpr llvm::StringRef roles[] = {"tree", "match", "rewrite"};
  return fmt::format("{} {}", roles[function.role], spellName(function.name));
}

class FunctionPrinter {
public:
  FunctionPrinter(const Selection& selection, const Function& function, Listing& listing)
      : selection_(selection), function_(function), listing_(listing) {}

  void print(llvm::StringRef remark = "") {
    std::vector<std::string> parameters;
    for (plan::VariableId id = 0; id < function_.parameterCount; ++id)
      parameters.push_back(declare(id));
    std::string heading = fmt::format("{}({})", titleOf(function_, selection_), llvm::join(parameters, ", "));
    if (function_.role == Function::Helper)
      heading += fmt::format(" -> {}", function_.result);
    if (function_.source.begin)
      heading += "  // " + spellPlace(selection_.sources, function_.source);
    listing_.item(heading, [&] {
      if (!remark.empty())
        listing_.remark(remark);
      print(function_.body);
    });
  }

private:
  bool isTree() const { return function_.role == Function::Tree; }

  /// Whether it is, or holds, the proposal of a selected rule.
  bool proposes(const Statement& statement) const {
    if (statement.kind == Statement::Propose)
      return selection_.rules.contains(statement.index);
    return proposes(statement.body) ||
           llvm::any_of(statement.cases, [&](const plan::Case& branch) { return proposes(branch.body); });
  }
  bool proposes(const Block& block) const {
    return llvm::any_of(block, [&](const Statement& statement) { return proposes(statement); });
  }

  void print(const Block& block) {
    llvm::ArrayRef<Statement> statements = block;
    while (isTree() && !statements.empty() && !proposes(statements.back()))
      statements = statements.drop_back();
    for (const Statement& statement : statements) {
      const bool isOnTheWay =
          llvm::is_contained({Statement::Call, Statement::MakeList, Statement::Expect}, statement.kind);
      if (!isTree() || isOnTheWay || proposes(statement))
        print(statement);
    }
  }

  void print(const Statement& statement) {
    // All of a tree has one purpose.
    const std::optional<llvm::StringRef> tag =
        isTree() ? std::nullopt : std::optional(tagOf(statement.purpose));
    const auto printUnder = [&](llvm::StringRef head, const Block& block) {
      listing_.line(tag, head);
      listing_.indented([&] { print(block); });
    };
    printUnder(headOf(statement), statement.body);
    if (!statement.otherwise.empty())
      printUnder("else", statement.otherwise);
    listing_.indented([&] {
      for (const plan::Case& branch : statement.cases)
        if (proposes(branch.body))
          printUnder("case " + spell(branch.values, " | "), branch.body);
    });
  }

  std::string headOf(const Statement& statement) {
    const llvm::ArrayRef<plan::Operand> operands = statement.operands;
    switch (statement.kind) {
    case Statement::Call:
      return define(statement, fmt::format("{}({}){}", statement.primitive->name, spell(operands),
                                           statement.primitive->canDecline ? "?" : ""));
    case Statement::Invoke:
      return define(statement,
                    fmt::format("{}({})?", titleOf(selection_.plan.functions[statement.index], selection_),
                                spell(operands)));
    case Statement::MakeList:
      return define(statement, fmt::format("[{}]", spell(operands)));
    case Statement::Declare:
      return fmt::format("var {} = {}", declare(statement.target), spell(operands));
    case Statement::Assign:
      return fmt::format("{} = {}", nameOf(statement.target), spell(operands));
    case Statement::Expect:
      return fmt::format("expect {} is {}", spell(operands.front()), spell(operands.drop_front(), " | "));
    case Statement::Switch:
      return "switch " + spell(operands);
    case Statement::If:
      return "if " + spell(operands);
    case Statement::For:
      return fmt::format("for {} in {}", declare(statement.target), spell(operands));
    case Statement::Choose:
      return fmt::format("choose {} in {}", declare(statement.target), spell(operands));
    case Statement::Try:
      return "try";
    case Statement::Search:
      return "search";
    case Statement::Leave:
      return "leave";
    case Statement::Propose:
      return "propose " + spellName(selection_.program.rules[statement.index].info.name);
    case Statement::Return:
      return "return " + spell(operands);
    }
    llvm_unreachable("every kind returns");
  }

  std::string define(const Statement& statement, const std::string& value) {
    const bool hasResult = !function_.variables[statement.target].type.is(check::Type::Unit);
    return hasResult ? fmt::format("{} = {}", declare(statement.target), value) : value;
  }

  std::string nameOf(plan::VariableId id) { return names_.of(id, function_.variables[id].name); }
  std::string declare(plan::VariableId id) {
    return fmt::format("{}: {}", nameOf(id), function_.variables[id].type);
  }

  std::string spell(llvm::ArrayRef<plan::Operand> operands, llvm::StringRef separator = ", ") {
    std::vector<std::string> all;
    for (const plan::Operand& operand : operands)
      all.push_back(operand.variable ? nameOf(*operand.variable)
                                     : spellConstant(operand.type, operand.word, operand.text));
    return llvm::join(all, separator);
  }

  const Selection& selection_;
  const Function& function_;
  Listing& listing_;
  VariableNames names_;
};

/// Each op with how many readers above a root it can stand, and what else makes the driver try the rule
/// again.
std::string describeTriggers(const RuleInfo& rule) {
  std::vector<std::string> triggers;
  for (const Trigger& trigger : rule.triggers) {
    std::vector<std::string> depths;
    for (uint64_t left = trigger.depths; left != 0; left &= left - 1)
      depths.push_back(std::to_string(llvm::countr_zero(left)));
    triggers.push_back(fmt::format("{} at {}", trigger.op ? spellDottedName(trigger.op.str()) : "_",
                                   llvm::join(depths, " ")));
  }
  if (includes(rule.questions, Questions::Producers))
    triggers.emplace_back("a change to the readers or the producer of a value");
  return "triggers: " + llvm::join(triggers, ", ");
}

} // namespace

void printPlan(llvm::raw_ostream& out, const Selection& selection) {
  const std::vector<Function>& functions = selection.plan.functions;
  Listing listing(out);
  for (const unsigned helper : selection.helpers)
    FunctionPrinter(selection, functions[helper], listing).print();
  for (const unsigned rule : selection.rules) {
    FunctionPrinter(selection, functions[selection.plan.matches[rule]], listing)
        .print(describeTriggers(selection.program.rules[rule].info));
    FunctionPrinter(selection, functions[selection.plan.rewrites[rule]], listing).print();
  }
}

void printTrees(llvm::raw_ostream& out, const Selection& selection) {
  Listing listing(out);
  for (const unsigned pass : selection.passes)
    FunctionPrinter(selection, selection.plan.functions[selection.plan.trees[pass]], listing).print();
}

} // namespace rulec::dump
