// The plan: all that the rules do, as straight-line code on typed variables. Every decision has been made by
// now, so that bytecode and C++ are two plain printings of it.
//
// A statement may decline. Control then leaves the nearest `Try`, goes to the next turn of the nearest
// `Choose`, or else makes the function decline, as running off its end does.
#pragma once

#include "compiler/check/program.h"

namespace rulec::plan {

using check::Instruction;
using check::Overload;
using check::Primitive;
using check::Purpose;
using check::Type;

/// An index into `Function::variables`.
using VariableId = uint32_t;

struct Variable {
  Type type;
  /// What the rule calls it, if anything.
  std::string name;
};

/// A variable, or a constant as in `check::Expr::Constant`.
struct Operand {
  Type type;
  std::optional<VariableId> variable;
  Word word{};
  /// A view of the program's.
  llvm::StringRef text;

  bool operator==(const Operand&) const = default;
};

struct Statement;
using Block = std::vector<Statement>;

struct Case {
  std::vector<Operand> values;
  Block body;
};

struct Statement {
  enum Kind : uint8_t {
    /// `target = primitive(operands...)`
    Call,
    /// `target = functions[index](operands...)`
    Invoke,
    /// `target = [operands...]`
    MakeList,
    /// `target = operands[0]`. Only variables that `Declare` makes are ever assigned again.
    Declare,
    Assign,
    /// Declines unless `operands[0]` is one of the other operands, which are constants.
    Expect,
    /// Runs the one of `cases` that has the value of `operands[0]`, if any.
    Switch,
    /// Runs `body` or `otherwise`.
    If,
    /// Both run `body` with `target` bound to each element of `operands[0]`.
    For,
    Choose,
    Try,
    /// Runs `body`, which a `Leave` inside ends early.
    Search,
    Leave,
    /// Makes rule `index` a candidate.
    Propose,
    Return,
  };

  Kind kind = Call;
  /// A result that is needed twice is computed once, for the first purpose.
  Purpose purpose = Purpose::Structure;
  /// The part of a rule that it stands for. For the `Expect` of a guard it is a condition that is false, as
  /// written, when the statement declines.
  Span span;
  VariableId target = 0;
  std::vector<Operand> operands;
  const Primitive* primitive = nullptr;
  unsigned index = 0;
  Block body;
  Block otherwise;
  std::vector<Case> cases;

  /// Whether it comes from `before`. The function that matches a pattern may test guards too.
  bool belongsToPattern() const;
  /// Whether it is a `MakeList` of constants, which a back end makes only once.
  bool makesConstantList() const;
};

struct Function {
  enum Role : uint8_t {
    /// Takes a root, and proposes the rules of a pass that may match there.
    Tree,
    /// Takes a root, and tries each way for a rule's pattern to match, until its `Rewrite` returns.
    Match,
    /// Takes what a pattern has bound, and runs the guards and `after`.
    Rewrite,
    /// An `fn`, or the result type or the body of an `op` item.
    Helper,
  };

  Role role = Helper;
  /// Of the pass, rule or `fn`.
  std::string name;
  /// The text to quote above generated code.
  Span source;
  /// The parameters come first.
  std::vector<Variable> variables;
  unsigned parameterCount = 0;
  Type result = Type::Bool;
  Block body;
};

struct Plan {
  /// Each comes after those that it invokes.
  std::vector<Function> functions;
  /// Indices into `functions`, by pass and by rule.
  std::vector<unsigned> trees;
  std::vector<unsigned> matches;
  std::vector<unsigned> rewrites;
  /// One for each of the program's.
  std::vector<unsigned> typeFunctions;
  std::vector<unsigned> bodies;
  /// Those that its functions may read.
  std::vector<OptionInfo> options;
};

Plan makePlan(const check::Program& program);

/// Visits each statement before those inside it.
void walk(const Block& block, llvm::function_ref<void(const Statement&)> visit);

} // namespace rulec::plan
