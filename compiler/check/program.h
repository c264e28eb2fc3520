// What the checker makes of rule files: names resolved, types known, conversions spelled out, and every
// convenience of the syntax reduced to a few forms.
#pragma once

#include "compiler/check/primitive.h"
#include "compiler/source/diagnostics.h"
#include "runtime/engine/driver/rule_set.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <deque>

namespace rulec::check {

struct Function;

/// An index into `Program::locals`.
using LocalId = uint32_t;

/// Whether the text of a rule shows that some values are ones that `before` binds. Only those can be edited.
/// A list has the origin of its elements.
struct Origin {
  bool isMatched = false;
  /// For a tuple.
  std::vector<Origin> fields;
};

/// A name that is bound once. Those that the compiler makes up have no spelling.
struct Local {
  std::string name;
  Type type;
  Span span;
  bool isUsed = false;
  Origin origin{};
};

struct Expr {
  enum Kind : uint8_t {
    /// `word`, or `text` for a string. A list is empty and an optional is `none`.
    Constant,
    Local,
    /// `primitive(operands...)`
    Call,
    /// `function(operands...)`
    Invoke,
    /// Operands: condition, then, else.
    If,
    /// Binds `local` to the first operand within the second or, without a second, for the rest of the
    /// `Sequence` around it.
    Let,
    /// Evaluates the operands in turn and gives the last.
    Sequence,
    /// Declines unless the operand is true.
    Require,
    /// The operand, or false where it would decline.
    Surely,
    /// The list of all that the operand yields.
    Collect,
    /// Whether the operand yields a true; it stops there.
    Any,
    /// The first that the operand yields; it stops there. Declines if there is none.
    First,
    /// Evaluates the second operand with `local` bound to each element of the first.
    For,
    /// Hands the operand to the nearest `Collect`, `Any` or `First`.
    Yield,
    /// The operand, in a variable of its own.
    Copy,
    /// Puts the operand in the variable of `local`, which is bound to a `Copy`.
    Assign,
  };

  Kind kind = Constant;
  /// The text at `span` means just this. Otherwise this is only a part of what the text means, and may even
  /// be its opposite, as the `==` inside `a != b` is.
  bool isWritten = false;
  Type type;
  Span span;
  /// A written `not` of this, which has cancelled out against another negation.
  Span denial;
  std::vector<Expr> operands;

  Word word{};
  std::string text;
  LocalId local = 0;
  const Primitive* primitive = nullptr;
  const Function* function = nullptr;

  bool isError() const { return type.mentions(Type::Error); }
  bool calls(Instruction instruction) const { return kind == Call && primitive->instruction == instruction; }

  /// For a list that is written out, the `Yield` of each element.
  std::optional<llvm::ArrayRef<Expr>> yieldsOfLiteral() const {
    const bool isLiteral =
        kind == Collect && operands[0].kind == Sequence &&
        llvm::all_of(operands[0].operands, [](const Expr& part) { return part.kind == Yield; });
    return isLiteral ? std::optional<llvm::ArrayRef<Expr>>(operands[0].operands) : std::nullopt;
  }

  /// Visits this and everything in it, but not the bodies of the functions it invokes.
  void walk(llvm::function_ref<void(const Expr&)> visit) const {
    visit(*this);
    for (const Expr& operand : operands)
      operand.walk(visit);
  }
};

/// Why a step, or a statement of the plan, is there. It is set where that is made, so that no tool has to
/// infer it from the shape of the code. It never changes what the code does.
enum class Purpose : uint8_t {
  /// The ops of a pattern, their slots, and the names that join them.
  Structure,
  /// What a pattern asks of an operand or a result: a type, `const`, or a literal.
  Constraint,
  /// A named argument of a pattern, or the defaults of those that it does not mention.
  Argument,
  /// That nothing outside the match reads an inner result.
  Exclusivity,

  /// A `let`, which may decline.
  Binding,
  /// That a list is long enough, and not too long, for the names on the left of `=`.
  Unpacking,
  /// A `when`.
  Guard,
  /// The lines of `after`.
  Build,
  /// The last checks, and the change to the graph.
  Commit,

  // Only statements have the rest.
  /// Matching one variant from one root, and calling the rest of the rule.
  Attempt,
  /// Giving up on an element of a star, for which every alternative has failed.
  Unmatched,
  /// Sparing a long search. It never changes what matches.
  Shortcut,
  /// `surely` and its argument, where to decline only means false.
  Surely,
  /// The body of an `fn`.
  Helper,
  /// A decision tree.
  Dispatch,
};

/// Binds `local` to the value or, without one, goes on only if the value is true.
struct Step {
  Purpose purpose = Purpose::Structure;
  std::optional<LocalId> local;
  Expr value;
  /// In a pattern: the value is a list, and each of its elements is a way to bind `local`.
  bool isChoice = false;
};

struct Function {
  std::string name;
  Span span;
  std::vector<LocalId> parameters;
  /// By parameter.
  std::vector<std::optional<Expr>> defaults;
  Expr body;
  /// Of the longest chain of calls that starts here; 1 if it calls no function.
  size_t depth = 1;
  Questions questions = Questions::None;
  /// The signatures of those that it may call.
  std::vector<Name> hostFunctions;
};

/// A place in a list of operands or results.
struct Slot {
  enum Kind : uint8_t { One, Optional, Star };
  Kind kind = One;
  /// A `value`, a `value?` or a `[value]`. Slots with the same local must hold the same.
  LocalId local = 0;
  Span span;
};

inline size_t countOf(llvm::ArrayRef<Slot> slots, Slot::Kind kind) {
  return llvm::count_if(slots, [&](const Slot& slot) { return slot.kind == kind; });
}

/// One node of a pattern.
struct OpPattern {
  Span span;
  /// Bound to the node, for steps to refer to.
  LocalId node = 0;
  /// Empty for any op.
  std::vector<Name> ops;
  bool mayCommute = false;
  bool isShared = false;
  std::vector<Slot> operands;
  std::vector<Slot> results;
  /// The arguments that the pattern mentions by name.
  std::vector<Name> named;
};

struct Variant;

/// `reading x`. One of the readers, the lead, is also among the ordinary ops of the pattern, so a match can
/// start there. It binds the names that all have in common.
struct Readers {
  /// A value, all of whose readers that match are listed; or the results of a star, each with one such
  /// reader.
  LocalId source = 0;
  /// What the pattern reads: `source`, or one of its elements.
  LocalId read = 0;
  /// The result of the lead.
  LocalId lead = 0;
  /// Bit `d` is set if an op that reads it can stand `d` readers above the element.
  uint64_t distances = 0;
};

/// A pattern that each value of a list matches, in the first way that it can.
struct EachPattern {
  Span span;
  /// The local of the slot of `*Op(xs)`, or the results of the readers.
  LocalId list = 0;
  std::optional<Readers> readers;
  /// Each has `Variant::subject` set.
  std::vector<Variant> variants;
  /// A local of the variants, and the list that gathers what it is for each element.
  std::vector<std::pair<LocalId, LocalId>> gathered;
  /// Bound to the lists of all the matched nodes, and of all their results that are not `shared`.
  LocalId nodes = 0;
  LocalId innerResults = 0;
};

/// A pattern with one choice made at each `|`. It has no order: a match may start at any of its roots.
struct Variant {
  Span span;
  /// Each comes before the ops that it reads.
  std::vector<OpPattern> ops;
  /// Indices of the ops whose results no other op of the pattern reads.
  std::vector<unsigned> roots;
  /// All that is not structure: types, literals, named arguments. Each can run once its locals are bound.
  std::vector<Step> steps;
  std::vector<EachPattern> eachPatterns;
  /// In an `EachPattern`: the element, from which a match starts.
  std::optional<LocalId> subject;
  /// For readers: the locals of the pattern around, which are bound before the match starts.
  std::vector<LocalId> given;
  /// Locals that are other names for the local of a slot.
  llvm::DenseMap<LocalId, LocalId> aliases;

  LocalId resolve(LocalId local) const { return aliases.lookup_or(local, local); }
  /// Those of the patterns of elements too.
  void forEachStep(llvm::function_ref<void(const Step&)> visit) const;
  /// The index of the op that has `local` as a result.
  std::optional<unsigned> producerOf(LocalId local) const;
  /// Whether `local` is the result of an op, or the results of readers.
  bool isResult(LocalId local) const;
  bool isLead(const OpPattern& op) const;
  /// The list whose element a lead reads as `local`; for any other, `local` itself.
  LocalId wholeOf(LocalId local) const;
  /// Whether an op of the pattern has `local` as an operand.
  bool reads(LocalId local) const;
  /// Whether a step requires that `instruction` is true of `local`, as its first argument.
  bool tests(Instruction instruction, LocalId local) const;
};

struct Rule {
  RuleInfo info;
  /// It means to change a decision, so it is not kept off jumps.
  bool changesJumps = false;
  /// The whole item.
  Span span;
  /// In the order in which they are tried.
  std::vector<Variant> variants;
  /// The names that every variant binds.
  std::vector<LocalId> bindings;
  /// Bound to the list of the matched nodes.
  LocalId matched = 0;
  /// `let`, `when` and `after`. The last step commits the rewrite.
  std::vector<Step> body;
};

/// What a back end makes `ResultSchema::computeTypes` of.
struct TypeFunction {
  /// Indices into `Program::declaredOps`, and into the results of that op.
  size_t op = 0;
  size_t result = 0;
  /// Takes a node and a number of results, and gives a list of types.
  const Function* function = nullptr;
};

/// What the back ends make an `OpBody` of.
struct Body {
  /// Without its code.
  OpBody item;
  /// Takes a node and a number of results, and gives a list of values or of types.
  const Function* function = nullptr;
};

/// The rules of one dialect.
struct Program {
  std::string dialect;
  std::vector<Local> locals;
  std::deque<Function> functions;
  std::vector<TypeFunction> typeFunctions;
  std::vector<Body> bodies;
  /// In order of file path and line.
  std::vector<Rule> rules;
  std::vector<PassInfo> passes;
  std::vector<OptionInfo> options;
  std::deque<OpSchema> declaredOps;
  std::vector<Parameter> declaredProperties;
  /// Holds the defaults of what is declared.
  std::shared_ptr<Arena> arena = std::make_shared<Arena>();
};

} // namespace rulec::check
