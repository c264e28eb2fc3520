#include "compiler/emit/bytecode.h"

#include "compiler/plan/excerpt.h"
#include "runtime/engine/interpreter/thunks.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rulec::emit {
namespace {

using namespace bytecode;
using plan::Operand;
using plan::Statement;
using plan::Type;

class Assembler {
public:
  explicit Assembler(std::shared_ptr<Arena> arena) { program_.arena = std::move(arena); }

  Program run(const plan::Plan& plan) {
    for (const plan::Function& function : plan.functions)
      assemble(function);
    for (Instruction& instruction : program_.code)
      instruction.target = labels_[instruction.target];
    for (Case& branch : program_.cases)
      branch.target = labels_[branch.target];
    for (const unsigned tree : plan.trees)
      program_.trees.push_back(functions_[tree]);
    for (const unsigned match : plan.matches)
      program_.rules.push_back(functions_[match]);
    for (const unsigned function : llvm::concat<const unsigned>(plan.typeFunctions, plan.bodies))
      program_.nodeFunctions.push_back(functions_[function]);
    return std::move(program_);
  }

private:
  /// An index into `labels_`. Targets hold these until all addresses are known.
  using Label = uint32_t;

  Label newLabel() {
    labels_.push_back(0);
    return labels_.size() - 1;
  }
  void place(Label label) { labels_[label] = program_.code.size(); }
  void add(Opcode opcode, uint32_t a = 0, uint32_t b = 0, uint32_t c = 0, Label target = 0,
           Thunk thunk = nullptr) {
    program_.code.push_back({opcode, a, b, c, target, thunk});
  }
  void jump(Label target) { add(Opcode::Jump, 0, 0, 0, target); }

  Register newRegister(Constant initial = {}) {
    program_.registers.push_back(initial);
    return program_.registers.size() - 1;
  }
  Register variable(plan::VariableId id) const { return functions_.back().root + id; }

  Register registerOf(const Operand& operand) {
    return operand.variable ? variable(*operand.variable) : newRegister(constantOf(operand));
  }

  Constant constantOf(const Operand& operand) const {
    if (operand.type.isText())
      return {toWord(Text::copy(*program_.arena, operand.text)), Constant::Text};
    if (operand.type.is(Type::List))
      return {toWord(List<Word>()), Constant::EmptyList};
    return {operand.word, operand.type.is(Type::Op) ? Constant::Name : Constant::Plain};
  }

  uint32_t addOperands(llvm::ArrayRef<Operand> operands) {
    const uint32_t first = program_.operands.size();
    for (const Operand& operand : operands)
      program_.operands.push_back(registerOf(operand));
    return first;
  }

  void assemble(const plan::Function& function) {
    functions_.push_back(
        {static_cast<Address>(program_.code.size()), static_cast<Register>(program_.registers.size())});
    program_.registers.resize(program_.registers.size() + function.variables.size());
    assembleUpTo(decline_, function.body);
    add(Opcode::Decline);
  }

  /// Assembles a block during which `exit` is the label of its end.
  void assembleUpTo(Label& exit, const plan::Block& block) {
    const llvm::SaveAndRestore outer(exit, newLabel());
    assemble(block);
    place(exit);
  }

  void assemble(const plan::Block& block) {
    for (const Statement& statement : block)
      assemble(statement);
  }

  void assemble(const Statement& statement) {
    const llvm::ArrayRef<Operand> operands = statement.operands;
    const Register target = variable(statement.target);
    switch (statement.kind) {
    case Statement::Call: {
      const auto overload = static_cast<uint32_t>(statement.primitive->overload);
      return add(Opcode::Call, target, addOperands(operands), overload, decline_, thunkOf(overload));
    }
    case Statement::Invoke:
      for (const auto& [index, argument] : llvm::enumerate(operands))
        add(Opcode::Copy, functions_[statement.index].root + index, registerOf(argument));
      return add(Opcode::Invoke, target, functions_[statement.index].address, 0, decline_);
    case Statement::MakeList:
      return add(Opcode::MakeList, target, addOperands(operands), operands.size());
    case Statement::Declare:
    case Statement::Assign:
      return add(Opcode::Copy, target, registerOf(operands[0]));
    case Statement::Expect:
      return assembleExpect(operands[0], operands.drop_front());
    case Statement::Switch:
      return assembleSwitch(statement);
    case Statement::If:
      return assembleIf(statement);
    case Statement::For:
    case Statement::Choose:
      return assembleLoop(statement);
    case Statement::Try:
      return assembleUpTo(decline_, statement.body);
    case Statement::Search:
      return assembleUpTo(leave_, statement.body);
    case Statement::Leave:
      return jump(leave_);
    case Statement::Propose:
      return add(Opcode::Propose, statement.index);
    case Statement::Return:
      return add(Opcode::Return, registerOf(operands[0]));
    }
  }

  void addSwitch(const Operand& subject, std::vector<Case> cases, Label otherwise) {
    std::ranges::sort(cases, {}, &Case::key);
    add(Opcode::Switch, registerOf(subject), program_.cases.size(), cases.size(), otherwise);
    llvm::append_range(program_.cases, cases);
  }

  void assembleExpect(const Operand& subject, llvm::ArrayRef<Operand> values) {
    if (values.size() == 1) {
      const Register actual = registerOf(subject);
      return add(Opcode::JumpUnlessEqual, actual, registerOf(values[0]), 0, decline_);
    }
    const Label passed = newLabel();
    std::vector<Case> cases;
    for (const Operand& value : values)
      cases.push_back({constantOf(value), passed});
    addSwitch(subject, std::move(cases), decline_);
    place(passed);
  }

  void assembleSwitch(const Statement& statement) {
    const Label end = newLabel();
    std::vector<Label> starts;
    std::vector<Case> cases;
    for (const plan::Case& branch : statement.cases) {
      starts.push_back(newLabel());
      for (const Operand& value : branch.values)
        cases.push_back({constantOf(value), starts.back()});
    }
    addSwitch(statement.operands[0], std::move(cases), end);
    for (const auto& [start, branch] : llvm::zip(starts, statement.cases)) {
      place(start);
      assemble(branch.body);
      jump(end);
    }
    place(end);
  }

  void assembleIf(const Statement& statement) {
    const Label otherwise = newLabel();
    const Label end = newLabel();
    const Register condition = registerOf(statement.operands[0]);
    add(Opcode::JumpUnlessEqual, condition, newRegister({toWord(true)}), 0, otherwise);
    assemble(statement.body);
    if (!statement.otherwise.empty())
      jump(end);
    place(otherwise);
    assemble(statement.otherwise);
    place(end);
  }

  void assembleLoop(const Statement& statement) {
    const Label next = newLabel();
    const Label end = newLabel();
    const Register index = newRegister();
    add(Opcode::Copy, index, newRegister());
    place(next);
    add(Opcode::Next, variable(statement.target), registerOf(statement.operands[0]), index, end);
    const llvm::SaveAndRestore outer(decline_, statement.kind == Statement::Choose ? next : decline_);
    assemble(statement.body);
    jump(next);
    place(end);
  }

  Program program_;
  /// A function's variables have the registers from its `root` on.
  std::vector<Entry> functions_;
  std::vector<Address> labels_;
  Label decline_ = 0;
  Label leave_ = 0;
};

} // namespace

Bodies assembleBodies(const check::Program& program, const plan::Plan& plan) {
  Bodies bodies{{}, Assembler(program.arena).run(plan::excerptBodies(plan))};
  for (const check::Body& body : program.bodies)
    bodies.items.push_back(body.item);
  return bodies;
}

Module assembleModule(const check::Program& program, const plan::Plan& plan) {
  Module module;
  module.dialect = program.dialect;
  for (const check::Rule& rule : program.rules)
    module.rules.push_back(rule.info);
  module.passes = program.passes;
  module.options = program.options;
  module.declaredOps = program.declaredOps;
  module.declaredProperties = program.declaredProperties;
  module.program = Assembler(program.arena).run(plan);
  for (const auto& [index, function] : llvm::enumerate(program.typeFunctions))
    module.typePrograms.push_back(
        {function.op, function.result, Assembler(program.arena).run(plan::excerptTypeFunction(plan, index))});
  if (!program.bodies.empty())
    module.bodies = assembleBodies(program, plan);
  return module;
}

} // namespace rulec::emit
