#include "tools/inspect/explain/facts.h"

#include "tools/inspect/probe/spell_word.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace rulec::explain {
namespace {

using check::Instruction;
using check::Notation;
using plan::Operand;
using plan::Statement;
using probe::instructionOf;
using StaticType = check::Type;

constexpr size_t maxLabelLength = 60;
/// An expression can be thousands of operators deep, and a reader can use only the first few.
constexpr unsigned maxDepth = 24;

/// How rules write what a statement calls. One that calls nothing counts as internal.
Notation notationOf(const Statement* statement) {
  const std::optional<Instruction> instruction = instructionOf(statement);
  return instruction ? check::notationOf(*instruction) : Notation::Internal;
}

/// Whether it has a form of its own in the source, which is quoted rather than spelled anew.
bool isQuoted(const Statement& statement) {
  return statement.kind == Statement::Invoke || statement.kind == Statement::MakeList ||
         llvm::is_contained({Instruction::FinishList, Instruction::Slice, Instruction::SliceAxis,
                             Instruction::IndexAxis, Instruction::Property, Instruction::Option,
                             Instruction::MakeType},
                            instructionOf(&statement));
}

class FactFinder {
public:
  FactFinder(const probe::Frame& frame, const Model& model)
      : frame_(frame), model_(model), isPattern_(frame.current->belongsToPattern()) {}

  /// A pattern is no expression, so only its names and arguments have a spelling that its author would know.
  void visit(const Operand& operand) { visit(operand, !isPattern_, 0); }

  std::vector<std::string> computed;
  std::vector<std::string> named;

private:
  void visit(const Operand& operand, bool isOutermost, unsigned depth) {
    if (!operand.variable || depth > maxDepth || !probe::isVisible(operand.type) ||
        !visited_.insert(*operand.variable).second)
      return;
    const Statement* source = frame_.sourceOf(operand);
    const bool isSet = frame_.cells[*operand.variable].isSet;
    const bool isCondition = operand.type.is(StaticType::Bool);

    if (const std::string name = leafName(operand); isSet && !name.empty()) {
      add(named, name, operand);
      if (!source || !(isCondition || source->kind == Statement::For))
        return;
    } else if (isSet && isOutermost && !isCondition && !isLiteral(operand) &&
               notationOf(source) != Notation::Conversion) {
      if (const std::optional<std::string> label = labelOf(operand, 0)) {
        add(computed, *label, operand);
        isOutermost = false;
      }
    }
    if (!source)
      return;
    for (const Operand* input : inputsOf(*source))
      visit(*input, isOutermost, depth + 1);
    if (const probe::Frame* callee = frame_.cells[*operand.variable].callee.get();
        callee && isSet && isOutermost && isCondition)
      addFactsOfHelper(*callee);
  }

  void addFactsOfHelper(const probe::Frame& callee) {
    FactFinder inner(callee, model_);
    inner.visit(callee.current->operands[0]);
    for (const std::string& fact : inner.computed)
      named.push_back(fmt::format("in {}, {}", callee.function->name, fact));
  }

  std::string leafName(const Operand& operand) const {
    const Statement* source = frame_.sourceOf(operand);
    if (probe::readsArgument(source))
      return fromWord<Name>(source->operands[1].word).str().str();
    if (instructionOf(source) == Instruction::Option)
      return fromWord<Name>(source->operands[0].word).str().str();
    return nameOf(operand, frame_, instructionOf(source) == Instruction::OperandAt ? "this operand" : "");
  }

  /// A variable that is assigned in branches depends on what chose among them, too.
  std::vector<const Operand*> inputsOf(const Statement& source) const {
    std::vector<const Operand*> inputs;
    if (source.kind == Statement::Declare || source.kind == Statement::Assign) {
      bool isDeclared = false;
      findAssignments(frame_.function->body, source.target, isDeclared, inputs);
    } else {
      llvm::append_range(inputs, llvm::make_pointer_range(source.operands));
    }
    return inputs;
  }

  static bool findAssignments(const plan::Block& block, plan::VariableId variable, bool& isDeclared,
                              std::vector<const Operand*>& inputs) {
    bool isAssigned = false;
    for (const Statement& statement : block) {
      const size_t inputsBefore = inputs.size();
      if (isDeclared && !statement.operands.empty())
        inputs.push_back(&statement.operands.front());
      isDeclared |= statement.kind == Statement::Declare && statement.target == variable;
      bool assigns = statement.kind == Statement::Assign && statement.target == variable;
      assigns |= findAssignments(statement.body, variable, isDeclared, inputs);
      assigns |= findAssignments(statement.otherwise, variable, isDeclared, inputs);
      if (!assigns)
        inputs.resize(inputsBefore);
      isAssigned |= assigns;
    }
    return isAssigned;
  }

  /// Spells an expression anew: a statement's span may be that of the larger form that it is a step of.
  std::optional<std::string> labelOf(const Operand& operand, unsigned depth) const {
    if (!operand.variable)
      return llvm::is_contained({StaticType::Int, StaticType::Float, StaticType::DType}, operand.type.kind())
                 ? std::optional(probe::spellWord(operand.type, operand.word, model_))
                 : std::nullopt;
    if (std::string name = nameOf(operand, frame_, ""); !name.empty())
      return name;
    const Statement* source = frame_.sourceOf(operand);
    if (!source || depth > maxDepth)
      return std::nullopt;
    std::optional<std::string> label = labelOf(*source, depth);
    return label && label->size() <= maxLabelLength ? label : std::nullopt;
  }

  std::optional<std::string> labelOf(const Statement& source, unsigned depth) const {
    if (isQuoted(source))
      return source.span.text().contains('\n') ? std::nullopt : std::optional(source.span.text().str());
    const Notation notation = notationOf(&source);
    if (notation == Notation::Internal)
      return std::nullopt;

    std::vector<std::string> parts;
    for (const Operand& operand : source.operands) {
      std::optional<std::string> part = labelOf(operand, depth + 1);
      if (!part)
        return std::nullopt;
      const bool isBase =
          parts.empty() && (notation == Notation::Property || notation == Notation::Subscript);
      const bool bindsTighter = isBase || notation == Notation::Operator;
      parts.push_back(bindsTighter && isOperation(operand) ? "(" + *part + ")" : *part);
    }
    const llvm::StringRef name = check::spellingOf(source.primitive->instruction);
    switch (notation) {
    case Notation::Conversion:
      return parts[0];
    case Notation::Name:
      return name.str();
    case Notation::Property:
      return fmt::format("{}.{}", parts[0], name);
    case Notation::Subscript:
      return fmt::format("{}[{}]", parts[0], parts[1]);
    case Notation::Operator:
      return parts.size() == 1 ? name.str() + parts[0] : fmt::format("{} {} {}", parts[0], name, parts[1]);
    default:
      return fmt::format("{}({})", name, llvm::join(parts, ", "));
    }
  }

  /// Such as `[-1, 2]`, whose value is no news.
  bool isLiteral(const Operand& operand) const {
    if (!operand.variable)
      return true;
    const Statement* source = unnamedSourceOf(operand);
    return source &&
           (source->kind == Statement::MakeList || instructionOf(source) == Instruction::Negate ||
            notationOf(source) == Notation::Conversion) &&
           llvm::all_of(source->operands, [&](const Operand& part) { return isLiteral(part); });
  }

  const Statement* unnamedSourceOf(const Operand& operand) const {
    return nameOf(operand, frame_, "").empty() ? frame_.sourceOf(operand) : nullptr;
  }

  bool isOperation(const Operand& operand) const {
    const Statement* source = unnamedSourceOf(operand);
    return notationOf(source) == Notation::Conversion ? isOperation(source->operands[0])
                                                      : notationOf(source) == Notation::Operator;
  }

  void add(std::vector<std::string>& facts, const std::string& label, const Operand& operand) {
    const Word word = frame_.cells[*operand.variable].word;
    std::string text = probe::spellWord(operand.type, word, model_);
    if (operand.type.is(StaticType::Dim) && model_.dims().isAnonymous(fromWord<Dim>(word)))
      text = "not known";
    else if (operand.type.is(StaticType::Dim) && model_.dims().symbolName(fromWord<Dim>(word)))
      text = "the symbol " + text;
    if (label != text && labels_.insert(label + text).second)
      facts.push_back(label + " is " + text);
  }

  const probe::Frame& frame_;
  const Model& model_;
  bool isPattern_;
  llvm::DenseSet<plan::VariableId> visited_;
  llvm::StringSet<> labels_;
};

} // namespace

std::vector<std::string> factsAbout(llvm::ArrayRef<Operand> operands, const probe::Frame& frame,
                                    const Model& model) {
  FactFinder finder(frame, model);
  for (const Operand& operand : operands)
    finder.visit(operand);
  llvm::append_range(finder.computed, finder.named);
  return std::move(finder.computed);
}

std::string nameOf(const Operand& operand, const probe::Frame& frame, llvm::StringRef fallback) {
  const llvm::StringRef name =
      operand.variable ? llvm::StringRef(frame.function->variables[*operand.variable].name) : "";
  return (name.empty() ? fallback : name).str();
}

} // namespace rulec::explain
