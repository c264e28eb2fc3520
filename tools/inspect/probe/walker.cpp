#include "tools/inspect/probe/walker.h"

#include "runtime/engine/interpreter/machine.h"
#include "runtime/engine/rewrite/match_memo.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::probe {
namespace {

using plan::Statement;

Frame frameFor(const plan::Function& function, llvm::ArrayRef<Word> arguments) {
  Frame frame{&function, std::vector<Frame::Cell>(function.variables.size())};
  for (const auto& [index, argument] : llvm::enumerate(arguments))
    frame.cells[index] = {argument, nullptr, true, nullptr};
  return frame;
}

void set(Frame& frame, const Statement& statement, Word word) {
  frame.cells[statement.target] = {word, &statement, true, nullptr};
}

/// Variables are numbered in the order of the code, so these are the loop's own and those yet to come.
void forgetLoop(Frame& frame, const Statement& loop) {
  for (Frame::Cell& cell : llvm::drop_begin(frame.cells, loop.target))
    cell.isSet = false;
}

} // namespace

std::optional<Word> Walker::run(const plan::Function& function, llvm::ArrayRef<Word> arguments,
                                Graph& graph) {
  context_.beginAttempt(graph);
  // The caller may have edited the model since the last run.
  context_.memo() = {};
  Frame frame = frameFor(function, arguments);
  return invoke(frame) == Flow::Return ? std::optional(frame.result) : std::nullopt;
}

Word Walker::read(const plan::Operand& operand, const Frame& frame) {
  if (operand.variable)
    return frame.cells[*operand.variable].word;
  if (operand.type.isText())
    return toWord(Text::copy(context_.scratch(), operand.text));
  return operand.type.is(check::Type::List) ? toWord(List<Word>()) : operand.word;
}

llvm::SmallVector<Word, 8> Walker::readOperands(const Statement& statement, const Frame& frame) {
  llvm::SmallVector<Word, 8> words;
  for (const plan::Operand& operand : statement.operands)
    words.push_back(read(operand, frame));
  return words;
}

Walker::Flow Walker::runBlock(const plan::Block& block, Frame& frame) {
  for (const Statement& statement : block) {
    frame.current = &statement;
    if (const Flow flow = step(statement, frame); flow != Flow::Next)
      return flow;
  }
  return Flow::Next;
}

Walker::Flow Walker::step(const Statement& statement, Frame& frame) {
  const llvm::ArrayRef<plan::Operand> operands = statement.operands;
  switch (statement.kind) {
  case Statement::Call:
    return callPrimitive(statement, frame);
  case Statement::Invoke:
    return callFunction(statement, frame);
  case Statement::MakeList:
    set(frame, statement, toWord(List<Word>::copy(context_.scratch(), readOperands(statement, frame))));
    return Flow::Next;
  case Statement::Declare:
  case Statement::Assign:
    set(frame, statement, read(operands[0], frame));
    return Flow::Next;
  case Statement::Expect: {
    const Word subject = read(operands[0], frame);
    const auto isSubject = [&](const plan::Operand& each) { return each.word == subject; };
    return llvm::any_of(operands.drop_front(), isSubject) ? Flow::Next : Flow::Decline;
  }
  case Statement::If:
    return runBlock(readAs<bool>(operands[0], frame) ? statement.body : statement.otherwise, frame);
  case Statement::For:
  case Statement::Choose:
    return loop(statement, frame);
  case Statement::Try: {
    const Flow flow = enter(statement, 0, frame);
    return flow == Flow::Decline ? Flow::Next : flow;
  }
  case Statement::Search: {
    const Flow flow = runBlock(statement.body, frame);
    return flow == Flow::Leave ? Flow::Next : flow;
  }
  case Statement::Leave:
    return Flow::Leave;
  case Statement::Return:
    frame.result = read(operands[0], frame);
    return Flow::Return;
  case Statement::Switch:
  case Statement::Propose:
    break;
  }
  llvm_unreachable("only decision trees have these");
}

Walker::Flow Walker::loop(const Statement& statement, Frame& frame) {
  const Flow goesOn = statement.kind == Statement::Choose ? Flow::Decline : Flow::Next;
  for (const auto& [turn, element] :
       llvm::enumerate(readAs<List<Word>>(statement.operands[0], frame).array())) {
    set(frame, statement, element);
    if (const Flow flow = enter(statement, turn, frame); flow != goesOn && flow != Flow::Next)
      return flow;
    forgetLoop(frame, statement);
  }
  return goesOn;
}

Walker::Flow Walker::callPrimitive(const Statement& statement, Frame& frame) {
  const std::optional<Word> word = bytecode::callBuiltin(
      context_, static_cast<uint32_t>(statement.primitive->overload), readOperands(statement, frame));
  if (!word)
    return Flow::Decline;
  set(frame, statement, *word);
  return Flow::Next;
}

Walker::Flow Walker::callFunction(const Statement& statement, Frame& frame) {
  auto callee =
      std::make_unique<Frame>(frameFor(plan_.functions[statement.index], readOperands(statement, frame)));
  if (invoke(*callee) != Flow::Return)
    return Flow::Decline;
  for (Frame::Cell& cell : callee->cells)
    cell.callee.reset();
  set(frame, statement, callee->result);
  frame.cells[statement.target].callee = std::move(callee);
  return Flow::Next;
}

} // namespace rulec::probe
