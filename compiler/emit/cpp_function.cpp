#include "compiler/emit/cpp_function.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rulec::emit {
namespace {

using plan::Function;
using plan::Operand;
using plan::Statement;
using plan::Type;
using plan::VariableId;

/// Whether the lists that it reads are needed no more once it is done.
bool keepsNoList(const Statement& statement, const plan::Plan& plan) {
  if (statement.kind == Statement::Invoke)
    return plan.functions[statement.index].role == Function::Rewrite;
  using enum plan::Overload;
  return statement.kind == Statement::Call &&
         llvm::is_contained({IsReadOnlyBy, AreReadOnlyBy, MayChangeRounding, Replace},
                            statement.primitive->overload);
}

class FunctionPrinter {
public:
  FunctionPrinter(const check::Program& program, const plan::Plan& plan, const Function& function,
                  Mentions& mentions, CodeWriter& out)
      : program_(program), plan_(plan), function_(function), names_(mentions.names),
        constants_(mentions.constants), out_(out), readCounts_(function.variables.size()),
        mayBeKept_(function.variables.size()), spellings_(function.variables.size()) {
    plan::walk(function.body, [&](const Statement& statement) {
      for (const Operand& operand : statement.operands) {
        if (!operand.variable)
          continue;
        ++readCounts_[*operand.variable];
        if (!keepsNoList(statement, plan))
          mayBeKept_[*operand.variable] = true;
      }
    });
  }

  void print(llvm::StringRef name) {
    std::vector<std::string> parameters{"[[maybe_unused]] MatchContext& cx"};
    for (VariableId id = 0; id < function_.parameterCount; ++id)
      parameters.push_back(declare(id));
    const bool isTree = function_.role == Function::Tree;
    if (isTree)
      parameters.emplace_back("[[maybe_unused]] Candidates& candidates");
    const bool isHelper = function_.role == Function::Helper;
    const std::string result = isTree     ? "void"
                               : isHelper ? fmt::format("std::optional<{}>", cppType(function_.result))
                                          : "bool";

    Exit decline{isTree ? "return;" : isHelper ? "return std::nullopt;" : "return false;", {}};
    decline_ = &decline;
    out_.block(fmt::format("{} {}({}) const", result, name, fmt::join(parameters, ", ")), [&] {
      print(function_.body);
      if (function_.role == Function::Match)
        out_.line("return false;");
    });
  }

private:
  /// A way out of the current block.
  struct Exit {
    std::string statement;
    /// Printed after the block, if the statement has been used.
    std::string label;
    bool isUsed = false;

    const std::string& use() {
      isUsed = true;
      return statement;
    }
  };

  Exit newExit(llvm::StringRef stem) {
    const std::string label = fmt::format("{}{}", stem, ++labelCount_);
    return {fmt::format("goto {};", label), label};
  }

  /// Lower case and a number keep the name clear of keywords, macros and other variables.
  std::string nameOf(VariableId id) const {
    const std::string stem = llvm::StringRef(identifierStem(function_.variables[id].name)).lower();
    return stem.empty() || llvm::isDigit(stem[0]) ? fmt::format("t{}", id) : fmt::format("{}_{}", stem, id);
  }

  std::string declare(VariableId id, bool isOptional = false) {
    const plan::Variable& variable = function_.variables[id];
    const std::string name = nameOf(id);
    spellings_[id] = (isOptional ? "*" : "") + name;
    const std::string type =
        isOptional ? fmt::format("std::optional<{}>", cppType(variable.type)) : cppType(variable.type);
    return fmt::format("{}{} {}", readCounts_[id] == 0 && !isOptional ? "[[maybe_unused]] " : "", type, name);
  }

  /// `isDeduced` is set where the C++ type of the expression picks a template's argument.
  std::string spell(const Operand& operand, bool isDeduced = false) {
    if (operand.variable)
      return spellings_[*operand.variable];
    switch (operand.type.kind()) {
    case Type::Bool:
      return fromWord<bool>(operand.word) ? "true" : "false";
    case Type::Int:
      return fmt::format(fmt::runtime(isDeduced ? "int64_t{{{}}}" : "{}"),
                         intLiteral(fromWord<int64_t>(operand.word)));
    case Type::Float:
      return floatLiteral(fromWord<double>(operand.word));
    case Type::Str:
    case Type::Enum:
      return constants_.of("Text", fmt::format("pool_.text({})", stringLiteral(operand.text)), operand.text);
    case Type::DType:
      return dtypeLiteral(fromWord<DType>(operand.word));
    case Type::Op:
      return fmt::format("names_[{}]", names_.of(fromWord<Name>(operand.word)));
    case Type::ArgumentKind:
      return argumentKindLiteral(fromWord<ArgumentKind>(operand.word));
    default:
      const std::string type = cppType(operand.type);
      return type.ends_with('*') ? fmt::format("static_cast<{}>(nullptr)", type) : type + "{}";
    }
  }

  std::string spellAll(llvm::ArrayRef<Operand> operands, bool withContext, bool isDeduced) {
    std::vector<std::string> all;
    if (withContext)
      all.emplace_back("cx");
    for (const Operand& operand : operands)
      all.push_back(spell(operand, isDeduced));
    return llvm::join(all, ", ");
  }

  /// The right-hand side of a statement that defines a variable.
  std::string expression(const Statement& statement) {
    const Type& type = function_.variables[statement.target].type;
    if (statement.kind == Statement::Invoke)
      return fmt::format("{}({})", cppFunctionName(plan_, statement.index),
                         spellAll(statement.operands, true, false));
    if (statement.kind == Statement::MakeList)
      return fmt::format("makeList<{}>(cx, {{{}}})", cppType(type.element()),
                         spellAll(statement.operands, false, false));
    const check::Primitive& primitive = *statement.primitive;
    return fmt::format("{}{}({})", primitive.cppName,
                       primitive.needsResultType() ? fmt::format("<{}>", cppType(type)) : "",
                       spellAll(statement.operands, primitive.takesContext, primitive.isGeneric()));
  }

  /// The member that holds it.
  std::string constantList(const Statement& statement) {
    const Type& type = function_.variables[statement.target].type;
    std::string hint;
    for (const Operand& element : statement.operands)
      hint += fmt::format("{} ", type.element().is(Type::Op) ? fromWord<Name>(element.word).str().str()
                                 : element.type.isText()     ? element.text.str()
                                                             : spell(element));
    return constants_.of(cppType(type),
                         fmt::format("pool_.list<{}>({{{}}})", cppType(type.element()),
                                     spellAll(statement.operands, false, false)),
                         hint);
  }

  void declineIf(llvm::StringRef condition) { out_.line("if ({}) {}", condition, decline_->use()); }

  void printDefinition(const Statement& statement, const Statement* next) {
    const VariableId target = statement.target;
    if (statement.makesConstantList()) {
      spellings_[target] = constantList(statement);
      return;
    }
    if (statement.kind == Statement::MakeList && readCounts_[target] > 0 && !mayBeKept_[target]) {
      spellings_[target] = nameOf(target);
      return out_.line("const LocalList<{}, {}> {}{{{}}};",
                       cppType(function_.variables[target].type.element()), statement.operands.size(),
                       spellings_[target], spellAll(statement.operands, false, false));
    }
    const std::string value = expression(statement);
    const bool canDecline =
        statement.kind == Statement::Invoke || (statement.primitive && statement.primitive->canDecline);
    const bool isUsedOnceNext =
        readCounts_[target] == 1 && next &&
        llvm::any_of(next->operands, [&](const Operand& operand) { return operand.variable == target; });
    if (canDecline && readCounts_[target] == 0) {
      declineIf("!" + value);
    } else if (canDecline) {
      out_.line("{} = {};", declare(target, true), value);
      declineIf("!" + spellings_[target].substr(1));
    } else if (function_.variables[target].type.is(Type::Unit)) {
      out_.line("{};", value);
    } else if (isUsedOnceNext && function_.variables[target].name.empty() &&
               (next->kind != Statement::Expect || next->operands.size() == 2)) {
      spellings_[target] = value;
    } else {
      out_.line("{} = {};", declare(target), value);
    }
  }

  void printExpect(const Operand& subject, llvm::ArrayRef<Operand> values) {
    if (subject.type.is(Type::Bool))
      return declineIf((fromWord<bool>(values[0].word) ? "!" : "") + spell(subject));
    std::vector<std::string> differences;
    for (const Operand& value : values)
      differences.push_back(fmt::format("{} != {}", spell(subject), spell(value)));
    declineIf(llvm::join(differences, " && "));
  }

  void printSwitch(const Statement& statement) {
    const Operand& subject = statement.operands[0];
    const bool isOp = subject.type.is(Type::Op);
    const llvm::StringRef key = isOp                          ? "names_.indexOf"
                                : subject.type.is(Type::Bool) ? "static_cast<int>"
                                                              : "";
    out_.block(key.empty() ? fmt::format("switch ({})", spell(subject))
                           : fmt::format("switch ({}({}))", key, spell(subject)),
               [&] {
                 for (const plan::Case& branch : statement.cases) {
                   std::vector<std::string> labels;
                   for (const Operand& value : branch.values)
                     labels.push_back(fmt::format("case {}:", isOp ? names_.of(fromWord<Name>(value.word))
                                                                   : spell(value)));
                   out_.block(llvm::join(labels, " "), [&] {
                     print(branch.body);
                     out_.line("break;");
                   });
                 }
                 out_.line("default: break;");
               });
  }

  void printIf(const Statement& statement) {
    const std::string condition = spell(statement.operands[0]);
    if (statement.body.empty())
      return out_.block(fmt::format("if (!{})", condition), [&] { print(statement.otherwise); });
    out_.block(
        fmt::format("if ({})", condition), [&] { print(statement.body); },
        statement.otherwise.empty() ? "}" : "");
    if (!statement.otherwise.empty())
      out_.block("} else", [&] { print(statement.otherwise); });
  }

  void printLoop(const Statement& statement) {
    const std::string list = spell(statement.operands[0]);
    out_.block(fmt::format("for ({} : {})", declare(statement.target), list), [&] {
      if (statement.kind == Statement::Choose)
        printUpTo(decline_, "next", statement.body);
      else
        print(statement.body);
    });
  }

  /// Prints a block during which `exit` leads to its end.
  void printUpTo(Exit*& exit, llvm::StringRef stem, const plan::Block& block) {
    Exit end = newExit(stem);
    const llvm::SaveAndRestore outer(exit, &end);
    out_.block("", [&] { print(block); });
    if (end.isUsed)
      out_.line("{}:;", end.label);
  }

  void print(const plan::Block& block) {
    for (const Statement& statement : block)
      print(statement, &statement == &block.back() ? nullptr : &statement + 1);
  }

  void print(const Statement& statement, const Statement* next) {
    const llvm::ArrayRef<Operand> operands = statement.operands;
    switch (statement.kind) {
    case Statement::Call:
    case Statement::Invoke:
    case Statement::MakeList:
      return printDefinition(statement, next);
    case Statement::Declare:
      return out_.line("{} = {};", declare(statement.target), spell(operands[0]));
    case Statement::Assign:
      return out_.line("{} = {};", spellings_[statement.target], spell(operands[0]));
    case Statement::Expect:
      return printExpect(operands[0], operands.drop_front());
    case Statement::Switch:
      return printSwitch(statement);
    case Statement::If:
      return printIf(statement);
    case Statement::For:
    case Statement::Choose:
      return printLoop(statement);
    case Statement::Try:
      return printUpTo(decline_, "declined", statement.body);
    case Statement::Search:
      return printUpTo(leave_, "found", statement.body);
    case Statement::Leave:
      return out_.line("{}", leave_->use());
    case Statement::Propose:
      return out_.line("candidates.push_back({}); // {}", statement.index,
                       identifierStem(program_.rules[statement.index].info.name));
    case Statement::Return:
      return out_.line("return {};", spell(operands[0]));
    }
  }

  const check::Program& program_;
  const plan::Plan& plan_;
  const Function& function_;
  NameEnumerators& names_;
  ConstantMembers& constants_;
  CodeWriter& out_;
  std::vector<unsigned> readCounts_;
  std::vector<bool> mayBeKept_;
  /// The expression that reads each variable.
  std::vector<std::string> spellings_;
  Exit* decline_ = nullptr;
  Exit* leave_ = nullptr;
  unsigned labelCount_ = 0;
};

} // namespace

std::string cppFunctionName(const plan::Plan& plan, unsigned index) {
  constexpr llvm::StringRef prefixes[] = {"tree", "match", "rewrite", "fn"};
  const Function& function = plan.functions[index];
  return fmt::format("{}{}_{}", prefixes[function.role], index, identifierStem(function.name));
}

void printFunction(const check::Program& program, const plan::Plan& plan, unsigned index, Mentions& mentions,
                   CodeWriter& out) {
  const Function& function = plan.functions[index];
  // A rule is quoted once, above its guards and `after`.
  if (function.source.begin && function.role != plan::Function::Match)
    out.comment(function.source.text());
  FunctionPrinter(program, plan, function, mentions, out).print(cppFunctionName(plan, index));
}

} // namespace rulec::emit
