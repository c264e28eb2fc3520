#pragma once

#include "runtime/engine/interpreter/case_table.h"

#include <llvm/ADT/SmallVector.h>

#include <optional>

namespace rulec {
class MatchContext;
} // namespace rulec

namespace rulec::bytecode {

/// Runs the functions of a program, one at a time. The program must outlive it.
class Machine {
public:
  explicit Machine(const Program& program);

  /// Nothing if the function declines.
  std::optional<Word> call(MatchContext& cx, Entry entry, std::initializer_list<Word> arguments) {
    registers_[entry.link] = Word{};
    std::ranges::copy(arguments, &registers_[entry.link + 1]);
    return run(cx, entry.address);
  }

  /// Where a decision tree leaves the rules that it proposes.
  llvm::SmallVectorImpl<unsigned>* candidates = nullptr;

private:
  std::optional<Word> run(MatchContext& cx, Address start);

  const Cell* code_;
  CaseTable cases_;
  std::vector<Word> registers_;
  Arena lists_;
};

/// Calls one built-in function as bytecode would.
std::optional<Word> callBuiltin(MatchContext& cx, uint32_t overload, llvm::ArrayRef<Word> arguments);

} // namespace rulec::bytecode
