#include "compiler/plan/unread_lists.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::plan {
namespace {

/// None of these can decline, so it makes no difference to the match whether they run.
bool servesOnlyAList(const Statement& statement) {
  if (statement.kind != Statement::Call)
    return statement.makesConstantList();
  using enum Overload;
  const Overload overload = statement.primitive->overload;
  if (overload == LastStarEnd)
    return !statement.operands.back().variable && statement.operands.back().word == Word{};
  return llvm::is_contained({OperandsBetween, ResultsBetween, OtherAttributes, OperandCount, ResultCount},
                            overload);
}

/// Goes backwards, so that all that reads a variable is seen before what defines it.
void sweep(Block& block, std::vector<bool>& isRead) {
  const auto isUnread = [&](const Statement& each) { return servesOnlyAList(each) && !isRead[each.target]; };
  for (Statement& statement : llvm::reverse(block)) {
    if (isUnread(statement))
      continue;
    sweep(statement.otherwise, isRead);
    sweep(statement.body, isRead);
    for (const Operand& operand : statement.operands)
      if (operand.variable)
        isRead[*operand.variable] = true;
  }
  llvm::erase_if(block, isUnread);
}

} // namespace

void dropUnreadLists(Function& match) {
  // What has a name is kept for `--explain`, which shows it.
  std::vector<bool> isRead;
  for (const Variable& variable : match.variables)
    isRead.push_back(!variable.name.empty());
  sweep(match.body, isRead);
}

} // namespace rulec::plan
