#include "tools/inspect/probe/stepper.h"

#include <llvm/Support/SaveAndRestore.h>

namespace rulec::probe {

using plan::Instruction;
using plan::Purpose;
using plan::Statement;

Walker::Flow Stepper::invoke(Frame& frame) {
  const bool isRewrite = frame.function->role == plan::Function::Rewrite;
  // Variants differ in length, which says nothing once the pattern has matched.
  if (stack_.empty() || isRewrite)
    progress_ = {.hasMatchedPattern = isRewrite};
  stack_.push_back(&frame);
  const Flow flow = Walker::invoke(frame);
  stack_.pop_back();
  return flow == Flow::Return && isRewrite && !accept(frame) ? Flow::Decline : flow;
}

Walker::Flow Stepper::step(const Statement& statement, Frame& frame) {
  wasAllowed_ = false;
  const Flow flow = Walker::step(statement, frame);
  if (flow == Flow::Decline && isCauseOfDecline(statement, frame))
    reportSetback();
  if (flow != Flow::Next)
    return flow;

  if (statement.kind == Statement::Call && wasAllowed_)
    frame.cells[statement.target].word = toWord(true);
  if (looping_ > 0)
    return flow;
  if (statement.kind == Statement::Expect && statement.purpose == Purpose::Structure) {
    const std::optional<Instruction> tested = instructionOf(frame.sourceOf(statement.operands[0]));
    progress_.ops += tested == Instruction::Op || tested == Instruction::IsOp;
  }
  progress_.statements += frame.function->role != plan::Function::Helper && statement.kind != Statement::Try;
  return flow;
}

Walker::Flow Stepper::enter(const Statement& statement, size_t turn, Frame& frame) {
  const bool isLoop = statement.kind == Statement::For;
  const llvm::SaveAndRestore looping(looping_, looping_ + (isLoop ? 1 : 0));
  const llvm::SaveAndRestore shielded(shielded_, shielded_ + (statement.purpose == Purpose::Surely ? 1 : 0));
  const Progress start = progress_;
  const Flow flow = Walker::enter(statement, turn, frame);
  if (flow == Flow::Decline && !isLoop) {
    progress_ = start;
    rejection_.clear();
  }
  return flow;
}

bool Stepper::isCauseOfDecline(const Statement& statement, const Frame& frame) {
  if (statement.kind == Statement::Choose)
    return readAs<List<Word>>(statement.operands[0], frame).empty();
  return statement.kind == Statement::Call || statement.kind == Statement::Expect;
}

void Stepper::reportSetback() {
  if (shielded_ > 0)
    return;
  const bool isInRewrite = stack_.size() > 1 && stack_[1]->function->role == plan::Function::Rewrite;
  declined({progress_, llvm::ArrayRef(stack_).drop_front(isInRewrite ? 1 : 0), rejection_, looping_ > 0});
}

void Stepper::rejected(Fault /*fault*/, llvm::StringRef reason) { rejection_ = reason.str(); }

bool Stepper::allow(const RewriteSummary& /*rewrite*/) {
  wasAllowed_ = true;
  return false;
}

} // namespace rulec::probe
