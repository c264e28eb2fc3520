#include "compiler/probe/stepper.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <numeric>

namespace rulec::probe {
namespace {

using plan::Statement;

Frame frameFor(const plan::Function& function, llvm::ArrayRef<Word> arguments) {
  Frame frame{&function, std::vector<Frame::Cell>(function.variables.size()), nullptr};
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

/// `surely` assigns its outcome to a variable, while an attempt to match returns or leaves.
bool isSurely(const Statement& attempt) {
  return !attempt.body.empty() && attempt.body.back().kind == Statement::Assign;
}

} // namespace

std::optional<Word> Stepper::run(const plan::Function& function, llvm::ArrayRef<Word> arguments,
                                 Graph& graph) {
  context_.beginAttempt(graph);
  progress_ = {};
  Frame frame = frameFor(function, arguments);
  Word result{};
  return invoke(frame, result) == Flow::Return ? std::optional(result) : std::nullopt;
}

Word Stepper::read(const plan::Operand& operand, const Frame& frame) {
  if (operand.variable)
    return frame.cells[*operand.variable].word;
  if (operand.type.isText())
    return toWord(Text::copy(context_.scratch(), operand.text));
  return operand.type.is(check::Type::List) ? toWord(List<Word>()) : operand.word;
}

Stepper::Flow Stepper::invoke(Frame& frame, Word& result) {
  stack_.push_back(&frame);
  const Flow flow = run(frame.function->body, frame, result);
  stack_.pop_back();
  return flow;
}

Stepper::Flow Stepper::run(const plan::Block& block, Frame& frame, Word& result) {
  for (const Statement& statement : block) {
    frame.current = &statement;
    if (const Flow flow = step(statement, frame, result); flow != Flow::Next)
      return flow;
    if (looping_ == 0 && frame.function->role != plan::Function::Helper && statement.kind != Statement::Try)
      ++progress_.statements;
  }
  return Flow::Next;
}

Stepper::Flow Stepper::decline() {
  if (shielded_ == 0) {
    const bool isInRewrite = stack_.size() > 1 && stack_[1]->function->role == plan::Function::Rewrite;
    declined({progress_, llvm::ArrayRef(stack_).drop_front(isInRewrite ? 1 : 0), rejection_, looping_ > 0});
  }
  return Flow::Decline;
}

Stepper::Flow Stepper::step(const Statement& statement, Frame& frame, Word& result) {
  const llvm::ArrayRef<plan::Operand> operands = statement.operands;
  switch (statement.kind) {
  case Statement::Call:
    return call(statement, frame);
  case Statement::Invoke:
    return invoke(statement, frame);
  case Statement::MakeList:
    set(frame, statement, toWord(List<Word>::generate(context_.scratch(), operands.size(), [&](size_t i) {
          return read(operands[i], frame);
        })));
    return Flow::Next;
  case Statement::Declare:
  case Statement::Assign:
    set(frame, statement, read(operands[0], frame));
    return Flow::Next;
  case Statement::Expect: {
    const Word subject = read(operands[0], frame);
    if (llvm::none_of(operands.drop_front(), [&](const plan::Operand& each) { return each.word == subject; }))
      return decline();
    const llvm::StringRef tested = primitiveOf(frame.sourceOf(operands[0]));
    if (looping_ == 0 && (tested == "$op" || tested == "$isOp"))
      ++progress_.ops;
    return Flow::Next;
  }
  case Statement::If:
    return run(readAs<bool>(operands[0], frame) ? statement.body : statement.otherwise, frame, result);
  case Statement::For:
  case Statement::Choose:
    return loop(statement, frame, result);
  case Statement::Try: {
    const llvm::SaveAndRestore shielded(shielded_, shielded_ + (isSurely(statement) ? 1 : 0));
    return attempt(statement.body, frame, result);
  }
  case Statement::Search: {
    const Flow flow = run(statement.body, frame, result);
    return flow == Flow::Leave ? Flow::Next : flow;
  }
  case Statement::Leave:
    return Flow::Leave;
  case Statement::Return:
    result = read(operands[0], frame);
    return frame.function->role != plan::Function::Rewrite || accept(frame) ? Flow::Return : Flow::Decline;
  case Statement::Switch:
  case Statement::Propose:
    break;
  }
  llvm_unreachable("only decision trees have these");
}

Stepper::Flow Stepper::attempt(const plan::Block& block, Frame& frame, Word& result) {
  const Progress start = progress_;
  const Flow flow = run(block, frame, result);
  if (flow != Flow::Decline)
    return flow;
  progress_ = start;
  rejection_.clear();
  return Flow::Next;
}

Stepper::Flow Stepper::loop(const Statement& statement, Frame& frame, Word& result) {
  const bool isChoice = statement.kind == Statement::Choose;
  const auto elements = readAs<List<Word>>(statement.operands[0], frame);
  if (isChoice && elements.empty())
    return decline();
  const llvm::SaveAndRestore looping(looping_, looping_ + (isChoice ? 0 : 1));
  for (const Word element : elements) {
    set(frame, statement, element);
    const Flow flow = isChoice ? attempt(statement.body, frame, result) : run(statement.body, frame, result);
    if (flow != Flow::Next)
      return flow;
    forgetLoop(frame, statement);
  }
  return isChoice ? Flow::Decline : Flow::Next;
}

Stepper::Flow Stepper::call(const Statement& statement, Frame& frame) {
  llvm::SmallVector<Word, 8> words;
  for (const plan::Operand& operand : statement.operands)
    words.push_back(read(operand, frame));
  llvm::SmallVector<bytecode::Register, 8> registers(words.size());
  std::iota(registers.begin(), registers.end(), 0);
  Word word{};
  wasAllowed_ = false;
  if (!statement.primitive->thunk(context_, words.data(), registers.data(), word))
    return decline();
  set(frame, statement, wasAllowed_ ? toWord(true) : word);
  return Flow::Next;
}

Stepper::Flow Stepper::invoke(const Statement& statement, Frame& frame) {
  llvm::SmallVector<Word, 8> words;
  for (const plan::Operand& operand : statement.operands)
    words.push_back(read(operand, frame));
  auto callee = std::make_unique<Frame>(frameFor(plan_.functions[statement.index], words));
  // Variants differ in length, which says nothing once the pattern has matched.
  if (callee->function->role == plan::Function::Rewrite)
    progress_ = {true, 0, 0};
  Word word{};
  if (invoke(*callee, word) != Flow::Return)
    return Flow::Decline;
  frame.cells[statement.target] = {word, &statement, true, std::move(callee)};
  return Flow::Next;
}

void Stepper::rejected(Fault /*fault*/, llvm::StringRef reason) { rejection_ = reason.str(); }

bool Stepper::allow(const RewriteSummary& /*rewrite*/) {
  wasAllowed_ = true;
  return false;
}

} // namespace rulec::probe
