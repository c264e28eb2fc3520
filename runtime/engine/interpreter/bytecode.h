// A plan, printed for the interpreter.
//
// Functions cannot recurse, so every variable and constant of a program has a register of its own, and a
// call needs no frame.
#pragma once

#include "runtime/support/list.h"

#include <memory>
#include <vector>

namespace rulec {
class MatchContext;
} // namespace rulec

namespace rulec::bytecode {

using Register = uint32_t;
using Address = uint32_t;

/// Calls a built-in function on registers. False if it declines.
using Thunk = bool (*)(MatchContext& cx, const Word* registers, const Register* arguments, Word& result);

enum class Opcode : uint8_t {
  /// `a = thunk(operands[b...])`, or go to `target` if it declines. The thunk is that of overload `c`.
  Call,
  /// `a =` what the function at `b` returns, or go to `target` if it declines.
  Invoke,
  /// `a = b`
  Copy,
  /// `a = [operands[b...]]`, with `c` elements.
  MakeList,
  /// Go to `target`.
  Jump,
  /// Go to `target` unless `a == b`.
  JumpUnlessEqual,
  /// Go to the one of `cases[b...]`, `c` in all, that equals `a`; else to `target`.
  Switch,
  /// `a = b[c++]`, or go to `target` at the end of the list.
  Next,
  /// Add rule `a` to the candidates.
  Propose,
  /// Return `a`.
  Return,
  Decline,
};

struct Instruction {
  Opcode opcode = Opcode::Decline;
  uint32_t a = 0;
  uint32_t b = 0;
  uint32_t c = 0;
  Address target = 0;
  Thunk thunk = nullptr;
};

struct Constant {
  /// All but `Plain` have another word in each process.
  enum Kind : uint8_t { Plain, Name, Text, EmptyList };

  Word word{};
  Kind kind = Plain;
};

/// The cases of one switch are sorted by key.
struct Case {
  Constant value;
  Address target = 0;

  Word key() const { return value.word; }
};

/// A function whose first parameter is a node, such as the root of a match. Any others follow that register.
struct Entry {
  Address address = 0;
  Register root = 0;
};

struct Program {
  std::vector<Instruction> code;
  std::vector<Register> operands;
  std::vector<Case> cases;
  /// What each register holds at first.
  std::vector<Constant> registers;
  /// Holds what constants point at.
  std::shared_ptr<Arena> arena;

  /// By pass.
  std::vector<Entry> trees;
  /// By rule. Each returns if it has rewritten the graph, and declines otherwise.
  std::vector<Entry> rules;
  /// Each takes a node and a number of results, and gives a list.
  std::vector<Entry> nodeFunctions;
};

} // namespace rulec::bytecode
