#include "compiler/emit/bytecode.h"

#include "compiler/plan/excerpt.h"
#include "compiler/plan/function_builder.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <map>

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
    resolveLabels();
    for (const unsigned tree : plan.trees)
      program_.trees.push_back(functions_[tree]);
    for (const unsigned match : plan.matches)
      program_.rules.push_back(functions_[match]);
    for (const unsigned function : llvm::concat<const unsigned>(plan.typeFunctions, plan.bodies))
      program_.nodeFunctions.push_back(functions_[function]);
    return std::move(program_);
  }

private:
  /// An index into `labels_`. The code holds these until all addresses are known.
  enum class Label : Cell {};

  Address here() const { return program_.code.size(); }
  Label newLabel() {
    labels_.push_back(0);
    return static_cast<Label>(labels_.size() - 1);
  }
  void place(Label label) { labels_[static_cast<Cell>(label)] = here(); }

  void addField(size_t field) { program_.code.push_back(field); }
  void addField(Label label) {
    labelFields_.push_back(here());
    addField(static_cast<Cell>(label));
  }
  void addField(const Operand& operand) { addField(registerOf(operand)); }
  void addField(llvm::ArrayRef<Operand> operands) {
    for (const Operand& operand : operands)
      addField(operand);
  }
  void add(Opcode opcode, const auto&... fields) {
    addField(static_cast<Cell>(opcode));
    (addField(fields), ...);
  }

  /// A label that stands at a jump leads to where that does. Jumps go forwards or to a `Next`, so this ends.
  Address resolve(Cell label) const {
    Address address = labels_[label];
    while (Opcode{program_.code[address]} == Opcode::Jump)
      address = labels_[program_.code[address + 1]];
    return address;
  }

  void resolveLabels() {
    for (Cell label = 0; label < labels_.size(); ++label)
      labels_[label] = resolve(label);
    for (const Address field : labelFields_)
      program_.code[field] = labels_[program_.code[field]];
    for (Case& branch : program_.cases)
      branch.target = labels_[branch.target];
  }

  Register newRegister(Constant initial = {}) {
    program_.registers.push_back(initial);
    return program_.registers.size() - 1;
  }
  Register link() const { return functions_.back().link; }
  Register variable(plan::VariableId id) const { return link() + 1 + id; }

  /// Equal constants share one, but for texts.
  Register registerOf(const Operand& operand) {
    if (operand.variable)
      return variable(*operand.variable);
    const Constant constant = constantOf(operand);
    const auto [entry, isNew] = constants_.try_emplace({constant.kind, constant.word});
    if (isNew)
      entry->second = newRegister(constant);
    return entry->second;
  }

  Constant constantOf(const Operand& operand) const {
    if (operand.type.isText())
      return {toWord(Text::copy(*program_.arena, operand.text)), Constant::Text};
    if (operand.type.is(Type::List))
      return {toWord(List<Word>()), Constant::EmptyList};
    return {operand.word, operand.type.is(Type::Op) ? Constant::Name : Constant::Plain};
  }

  void assemble(const plan::Function& function) {
    functions_.push_back({here(), newRegister()});
    program_.registers.resize(program_.registers.size() + function.variables.size());
    assembleUpTo(decline_, function.body);
    add(Opcode::Decline, link());
  }

  /// Assembles a block during which `exit` is the label of its end.
  void assembleUpTo(Label& exit, const plan::Block& block) {
    const llvm::SaveAndRestore outer(exit, newLabel());
    assemble(block);
    place(exit);
  }

  void assemble(llvm::ArrayRef<Statement> block) {
    while (!block.empty()) {
      const Statement& statement = block.consume_front();
      if (!block.empty() && testsResultOf(block.front(), statement))
        assembleCall(statement, registerOf(block.consume_front().operands[1]));
      else
        assemble(statement);
    }
  }

  static bool testsResultOf(const Statement& test, const Statement& call) {
    return call.kind == Statement::Call && test.kind == Statement::Expect && test.operands.size() == 2 &&
           test.operands[0].variable == call.target;
  }

  void assemble(const Statement& statement) {
    const llvm::ArrayRef<Operand> operands = statement.operands;
    const Register target = variable(statement.target);
    switch (statement.kind) {
    case Statement::Call:
      return assembleCall(statement, target);
    case Statement::Invoke: {
      const Entry callee = functions_[statement.index];
      return add(Opcode::Invoke, target, decline_, callee.address, callee.link, operands.size(), operands);
    }
    case Statement::MakeList:
      return assembleList(statement);
    case Statement::Declare:
    case Statement::Assign:
      return add(Opcode::Copy, target, operands[0]);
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
      return add(Opcode::Jump, leave_);
    case Statement::Propose:
      return add(Opcode::Propose, statement.index);
    case Statement::Return:
      return add(Opcode::Return, link(), operands[0]);
    }
  }

  void assembleCall(const Statement& call, Register expected) {
    add(callOf(static_cast<uint32_t>(call.primitive->overload)), variable(call.target), expected, decline_,
        llvm::ArrayRef(call.operands));
  }

  void assembleList(const Statement& statement) {
    const llvm::ArrayRef<Operand> elements = statement.operands;
    if (!statement.makesConstantList())
      return add(Opcode::MakeList, variable(statement.target), elements.size(), elements);
    ConstantList& constant = program_.lists.emplace_back(ConstantList{variable(statement.target), {}});
    for (const Operand& element : elements)
      constant.elements.push_back(registerOf(element));
  }

  /// Gives its number.
  Cell addSwitch(const Operand& subject, Label otherwise) {
    add(Opcode::Switch, subject, ++switchCount_, otherwise);
    return switchCount_;
  }

  /// They lead to what is assembled next.
  void addCases(Cell number, llvm::ArrayRef<Operand> values) {
    const Label start = newLabel();
    place(start);
    for (const Operand& value : values)
      program_.cases.push_back({number, constantOf(value), static_cast<Cell>(start)});
  }

  void assembleExpect(const Operand& subject, llvm::ArrayRef<Operand> values) {
    if (values.size() == 1)
      add(Opcode::JumpUnlessEqual, subject, values[0], decline_);
    else
      addCases(addSwitch(subject, decline_), values);
  }

  void assembleSwitch(const Statement& statement) {
    const Label end = newLabel();
    const Cell number = addSwitch(statement.operands[0], end);
    for (const plan::Case& branch : statement.cases) {
      addCases(number, branch.values);
      assemble(branch.body);
      add(Opcode::Jump, end);
    }
    place(end);
  }

  void assembleIf(const Statement& statement) {
    const Label otherwise = newLabel();
    const Label end = newLabel();
    add(Opcode::JumpUnlessEqual, statement.operands[0], plan::boolConstant(true), otherwise);
    assemble(statement.body);
    if (!statement.otherwise.empty())
      add(Opcode::Jump, end);
    place(otherwise);
    assemble(statement.otherwise);
    place(end);
  }

  void assembleLoop(const Statement& statement) {
    const Label next = newLabel();
    const Label end = newLabel();
    const Register index = newRegister();
    add(Opcode::Copy, index, plan::intConstant(0));
    place(next);
    add(Opcode::Next, variable(statement.target), statement.operands[0], index, end);
    const llvm::SaveAndRestore outer(decline_, statement.kind == Statement::Choose ? next : decline_);
    assemble(statement.body);
    add(Opcode::Jump, next);
    place(end);
  }

  Program program_;
  std::vector<Entry> functions_;
  std::vector<Address> labels_;
  std::vector<Address> labelFields_;
  std::map<std::pair<Constant::Kind, Word>, Register> constants_;
  Cell switchCount_ = 0;
  Label decline_{};
  Label leave_{};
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
