// The syntax tree of `.rules` and `.graph` files.
//
// Patterns, expressions and the lines of a graph share one `Expr`, so that the stage which reads it can say
// in the language's words why a form does not belong where it stands.
#pragma once

#include "compiler/source/diagnostics.h"
#include "runtime/tensor/dtype.h"

#include <optional>
#include <variant>

namespace rulec::ast {

/// A name without its backquotes. Where the grammar allows dots, they are part of the text.
struct Identifier {
  std::string text;
  Span span;
};

struct Expr;
struct Section;
struct Statement;
using ExprPtr = std::unique_ptr<Expr>;

/// `x`, `_`
struct NameExpr {
  std::string name;
};
/// A minus sign directly before a number is part of the literal. `inf` and `nan` are floats.
struct IntLiteral {
  int64_t value;
};
struct FloatLiteral {
  double value;
};
struct BoolLiteral {
  bool value;
};
/// With its escapes resolved.
struct StringLiteral {
  std::string value;
};
/// `f"a{x}b"`: there is one more piece than holes.
struct TextExpr {
  std::vector<std::string> pieces;
  std::vector<Expr> holes;
};
struct DTypeLiteral {
  DType value;
};
struct NoneLiteral {};
/// `[a, *b]`, and `(a, b)`, which means the same.
struct ListExpr {
  std::vector<Expr> elements;
};

enum class UnaryOperator : uint8_t { Negate, Plus, Invert, Not, IsNone, IsNotNone };
struct UnaryExpr {
  UnaryOperator op;
  ExprPtr operand;
};

enum class BinaryOperator : uint8_t {
  Or,
  And,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  In,
  NotIn,
  Coalesce,
  BitOr,
  BitXor,
  BitAnd,
  ShiftLeft,
  ShiftRight,
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  Power,
};

/// Any operator but a comparison. In a pattern, `|` separates alternatives.
struct BinaryExpr {
  BinaryOperator op;
  Span operatorSpan;
  ExprPtr left;
  ExprPtr right;
};

/// `a < b <= c`, `a in b`: there is one more operand than operators.
struct ComparisonExpr {
  std::vector<BinaryOperator> operators;
  std::vector<Expr> operands;
};

/// `then if condition else otherwise`
struct ConditionalExpr {
  ExprPtr condition;
  ExprPtr then;
  ExprPtr otherwise;
};

/// `[element for a, b in iterable if condition ...]`, or the same without brackets as a call's argument.
struct ComprehensionExpr {
  struct Clause {
    std::vector<Identifier> targets;
    ExprPtr iterable;
    std::vector<Expr> conditions;
  };
  ExprPtr element;
  std::vector<Clause> clauses;
};

/// `base.member`
struct MemberExpr {
  ExprPtr base;
  Identifier member;
};

/// `base[index]`
struct IndexExpr {
  ExprPtr base;
  ExprPtr index;
};

/// `base[start:stop:step]`, or `base[:, 0, a:b]`. At least one subscript is a range.
struct SliceExpr {
  /// Each bound of a range may be null. An index has only `start`.
  struct Subscript {
    bool isRange = false;
    ExprPtr start;
    ExprPtr stop;
    ExprPtr step;
  };
  ExprPtr base;
  std::vector<Subscript> subscripts;
};

struct Argument {
  /// Set for `name = value`. It may be dotted.
  std::optional<Identifier> name;
  ExprPtr value;
};

/// `callee(...)`, `f@Set(...)`, `f@(Add | Sub)(...)`, `(Add | Sub)(...)`, `f@_(...)`, `shared Op(...)`
struct CallExpr {
  /// More than one only for a choice in parentheses. Each may be dotted.
  std::vector<Identifier> callees;
  std::optional<Identifier> opBinding;
  bool isShared = false;
  std::vector<Argument> arguments;
};

/// `value like model`
struct LikeExpr {
  ExprPtr value;
  ExprPtr model;
};

/// `value with (name = ...)`. Each setting has a name.
struct WithExpr {
  ExprPtr value;
  std::vector<Argument> settings;
};

/// The body of a helper in braces, or `value where name = ...`, which has one `let`. A line without a keyword
/// counts as `before`, unless it is a loop, which counts as `let`.
struct BlockExpr {
  std::vector<Section> lines;
  ExprPtr value;
};

/// `*xs` in a call, a list or a statement's targets; `**rest` in a call.
struct StarExpr {
  bool isDouble;
  ExprPtr operand;
};

/// `pattern reading x, axis`, as all that follows an `=`.
struct ReadersExpr {
  ExprPtr pattern;
  /// What is read, and then what else the readers have in common.
  std::vector<Identifier> names;
};

/// `b?`
struct OptionalExpr {
  ExprPtr operand;
};

/// `const`, `f32`, `f32[1, c, _]`, `const _[]`, `t[n, *_]`
struct ValueType {
  Span span;
  bool isConst = false;
  /// A dtype or a name; null after a bare `const`.
  ExprPtr dtype;
  std::optional<std::vector<Expr>> dims;
};

/// `operand: type`. It binds looser than `?` and tighter than a star: `*xs: const` is a star of this.
struct TypedExpr {
  ExprPtr operand;
  ValueType type;
};

/// `{ statements }` as a named argument.
struct GraphExpr {
  std::vector<Statement> statements;
};

/// Stands where a syntax error has been reported.
struct ErrorExpr {};

struct Expr {
  Span span;
  std::variant<ErrorExpr, NameExpr, IntLiteral, FloatLiteral, BoolLiteral, StringLiteral, DTypeLiteral,
               NoneLiteral, ListExpr, UnaryExpr, BinaryExpr, ComparisonExpr, ConditionalExpr,
               ComprehensionExpr, MemberExpr, IndexExpr, SliceExpr, CallExpr, StarExpr, OptionalExpr,
               TypedExpr, GraphExpr, TextExpr, LikeExpr, WithExpr, BlockExpr, ReadersExpr>
      node;

  template <typename T> const T* as() const { return std::get_if<T>(&node); }
  template <typename T> bool is() const { return std::holds_alternative<T>(node); }
};

/// `for targets in iterable { body }`
struct LoopStatement {
  /// More than one only for nested targets, as in a comprehension. None has conditions.
  std::vector<ComprehensionExpr::Clause> clauses;
  std::vector<Statement> body;
};

struct Statement {
  enum class Kind : uint8_t {
    /// `targets = value`. A target is a name, perhaps starred, optional or typed, or a member of one.
    Assign,
    /// A lone `value`, which may be typed: a condition of `when`, or `c: const` in `before`.
    Bare,
    /// Has only `loop`.
    Loop,
    /// In a graph: `input target [= value]` and `const target = value`, with one target, typed or not. The
    /// target of `input` may be starred.
    Input,
    Const,
    /// In a graph: `output targets`.
    Output,
    /// In a graph: `opset [domain] value`.
    Opset,
  };

  Kind kind = Kind::Assign;
  Span span;
  std::vector<Expr> targets;
  ExprPtr value;
  std::optional<Identifier> domain;
  std::unique_ptr<LoopStatement> loop;
};

/// `int`, `[T]`, `T?`
struct TypeExpr {
  enum class Kind : uint8_t { Named, List, Optional };
  Kind kind = Kind::Named;
  Span span;
  std::string name;
  std::unique_ptr<TypeExpr> element;
};

/// `name`, `name?`, `*name`, `**name`, `name: type`, `name: type = default`. The name may be dotted.
struct Parameter {
  Identifier name;
  bool isOptional = false;
  bool isVariadic = false;
  bool takesRest = false;
  std::optional<TypeExpr> type;
  ExprPtr defaultValue;
};

struct Item {
  Span span;
  Identifier name;
  /// The `///` lines above it, without their slashes.
  std::string documentation;
  /// A syntax error has been reported inside, so parts may be missing. The name still counts as defined.
  bool isBroken = false;
};

struct Section {
  enum class Kind : uint8_t { Before, Let, When, After };
  Kind kind;
  Span keyword;
  std::vector<Statement> statements;
};

/// `pass NAME [optional] [after A, B] [before C] [with D]` holds the rules below it in its file.
struct Pass : Item {
  bool isOptional = false;
  std::vector<Identifier> after;
  std::vector<Identifier> before;
  std::vector<Identifier> with;
};

struct Rule : Item {
  /// An index into `File::passes`.
  std::optional<size_t> pass;
  /// The line `priority N`.
  std::optional<int64_t> priority;
  /// The words of the lines `changes WORD`.
  std::vector<Identifier> changes;
  /// As written; the checker enforces their order.
  std::vector<Section> sections;
};

/// Its name is that of a rule or, after `test pass`, of a pass.
struct Test : Item {
  bool isOfPass = false;
  /// `with (option = value)`. Each has a name.
  std::vector<Argument> settings;
  std::string remark;
  std::vector<Statement> given;
  Span expectKeyword;
  /// Nothing for `expect unchanged`.
  std::optional<std::vector<Statement>> expect;
};

/// `fn name(parameters) [-> result] = body`
struct Function : Item {
  std::vector<Parameter> parameters;
  std::optional<TypeExpr> result;
  ExprPtr body;
};

/// `pattern Name(parameters) = body`
struct Pattern : Item {
  std::vector<Parameter> parameters;
  ExprPtr body;
};

/// `ops Name = A | B`
struct OpSet : Item {
  std::vector<Identifier> members;
};

/// `op domain.Name(parameters) traits -> results = body`, with several results separated by commas.
struct OpDeclaration : Item {
  /// For `op (A | B | C)(parameters)`, those after the first.
  std::vector<Identifier> otherNames;
  std::vector<Parameter> parameters;
  std::vector<Identifier> traits;
  std::vector<Expr> results;
  /// May be null.
  ExprPtr body;

  std::vector<Identifier> names() const {
    std::vector<Identifier> all{name};
    all.insert(all.end(), otherNames.begin(), otherNames.end());
    return all;
  }
};

/// `enum Name = A | B`
struct EnumDeclaration : Item {
  std::vector<Identifier> members;
};

/// `option name: type = default`, or the same after `property`.
struct Variable : Item {
  TypeExpr type;
  ExprPtr defaultValue;
};

struct File {
  const SourceFile* source = nullptr;
  /// False if it is not UTF-8, which has been reported. It then has nothing else.
  bool isText = true;
  std::vector<Identifier> dialects;
  /// The paths as written.
  std::vector<Identifier> imports;
  std::vector<Pass> passes;
  std::vector<Rule> rules;
  std::vector<Test> tests;
  std::vector<Function> functions;
  std::vector<Pattern> patterns;
  std::vector<OpSet> opSets;
  std::vector<OpDeclaration> opDeclarations;
  std::vector<EnumDeclaration> enumerations;
  std::vector<Variable> options;
  std::vector<Variable> properties;
  /// The body of a `.graph` file.
  std::vector<Statement> statements;
  /// Every comment, in order, for tools that rewrite the text.
  std::vector<Span> comments;
};

} // namespace rulec::ast
