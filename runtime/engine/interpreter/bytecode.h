// A plan, printed for the interpreter.
//
// Functions cannot recurse, so every variable and constant of a program has a register of its own, and a
// call needs no frame. A function's registers start with its link, which says who has invoked it, and go on
// with its parameters.
#pragma once

#include "runtime/support/list.h"

#include <memory>
#include <vector>

namespace rulec::bytecode {

/// An instruction is a run of cells: its opcode, and then the fields that are named here.
using Cell = uint32_t;
using Register = Cell;
/// An index into `Program::code`.
using Address = Cell;

enum class Opcode : Cell {
  /// `result otherwise address link count arguments...`. Goes to `otherwise` if the function declines.
  Invoke,
  /// `link value`
  Return,
  /// `link`
  Decline,
  /// `to from`
  Copy,
  /// `result count elements...`
  MakeList,
  /// `target`
  Jump,
  /// `a b target`
  JumpUnlessEqual,
  /// `subject number otherwise`. Goes to the `Case` of that switch which has the subject's value.
  Switch,
  /// `element list index end`. Does `element = list[index++]`, or goes to `end`.
  Next,
  /// `rule`. Adds it to the candidates.
  Propose,
  /// `result expected otherwise arguments...`. Calls a built-in function, and goes to `otherwise` if that
  /// declines or leaves the two registers unequal. To accept any result, both name one register.
  ///
  /// Each overload has an opcode of its own from here on.
  FirstCall,
};

/// Overloads are numbered in the order of primitives.def.
Opcode callOf(uint32_t overload);

struct Constant {
  /// All but `Plain` have another word in each process.
  enum Kind : uint8_t { Plain, Name, Text, EmptyList };

  Word word{};
  Kind kind = Plain;
};

/// Made once, before any code runs.
struct ConstantList {
  Register list = 0;
  std::vector<Register> elements;
};

struct Case {
  /// Of its switch. They start at 1.
  Cell number = 0;
  Constant value;
  Address target = 0;
};

struct Entry {
  Address address = 0;
  Register link = 0;
};

struct Program {
  std::vector<Cell> code;
  std::vector<Case> cases;
  /// What each register holds at first.
  std::vector<Constant> registers;
  std::vector<ConstantList> lists;
  /// Holds what constants point at.
  std::shared_ptr<Arena> arena;

  /// By pass. Each takes a root.
  std::vector<Entry> trees;
  /// By rule. Each takes a root, returns if it has rewritten the graph, and declines otherwise.
  std::vector<Entry> rules;
  /// Each takes a node and a number of results, and gives a list.
  std::vector<Entry> nodeFunctions;
};

} // namespace rulec::bytecode
