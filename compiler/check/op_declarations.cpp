#include "compiler/check/op_declarations.h"

#include "compiler/check/declarations.h"
#include "compiler/check/expressions.h"
#include "compiler/check/op_bodies.h"
#include "compiler/check/op_results.h"
#include "runtime/ir/dialect.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace rulec::check {
namespace {

/// Turns an `op` item into a schema without results. Parameters without a type, or of type `value`, are
/// operands.
class OpDeclarationChecker {
public:
  OpDeclarationChecker(Checker& checker, const ast::File& file) : checker_(checker), scope_(checker, file) {}

  OpSchema run(const ast::OpDeclaration& syntax) {
    const llvm::StringRef name = syntax.name.text;
    schema_.name = Name(name);
    schema_.domain = Name(name.contains('.') ? name.rsplit('.').first : "");
    schema_.isDeclared = true;
    schema_.documentation = llvm::StringRef(syntax.documentation).copy(*checker_.program.arena);
    for (const ast::Parameter& parameter : syntax.parameters)
      addParameter(parameter);
    for (const ast::Identifier& trait : syntax.traits)
      addTrait(trait);
    return std::move(schema_);
  }

private:
  void addParameter(const ast::Parameter& syntax) {
    Type type = syntax.type ? resolveType(*syntax.type, checker_, scope_.file) : Type::Value;
    const bool isOptional = syntax.isOptional || syntax.defaultValue || type.is(Type::Optional);
    if (type.is(Type::Optional))
      type = Type(type.element());

    if (syntax.takesRest)
      checker_.diagnostics.error(syntax.name.span, "a new op lists all its attributes, and has no '**'");
    Parameter parameter;
    parameter.name = Name(syntax.name.text);
    parameter.presence = syntax.isVariadic ? Presence::Variadic
                         : isOptional      ? Presence::Optional
                                           : Presence::Required;
    if (type.is(Type::Value))
      describeOperand(syntax, parameter);
    else
      describeAttribute(syntax, type, parameter);
    schema_.parameters.push_back(parameter);
  }

  void describeOperand(const ast::Parameter& syntax, Parameter& parameter) {
    if (schema_.operandCount < schema_.parameters.size())
      checker_.diagnostics.error(syntax.name.span, "operand '{}' must come before the attributes",
                                 syntax.name.text);
    else if (schema_.operandAt(schema_.operandCount))
      checker_.diagnostics.error(syntax.name.span, "no operand can follow a starred one");
    else if (syntax.defaultValue && !syntax.defaultValue->is<ast::NoneLiteral>())
      checker_.diagnostics.error(syntax.defaultValue->span,
                                 "only an attribute has a default; give '{}' a type", syntax.name.text);
    parameter.position = schema_.operandCount++;
  }

  void describeAttribute(const ast::Parameter& syntax, const Type& type, Parameter& parameter) {
    const std::optional<ArgumentKind> kind = type.isListOf(Type::Graph) ? std::nullopt : type.argumentKind();
    if (!type.mentions(Type::Error) && (!kind || syntax.isVariadic))
      checker_.diagnostics.error(syntax.type->span, "an attribute cannot be {}{}",
                                 syntax.isVariadic ? "a starred " : "", type);
    parameter.storage = Storage::Attribute;
    parameter.kind = kind.value_or(ArgumentKind::Opaque);
    parameter.enumeration = elementOrSelf(type).enumeration();
    if (!kind || !syntax.defaultValue || syntax.defaultValue->is<ast::NoneLiteral>())
      return;

    Expr value = ExpressionChecker(scope_).check(*syntax.defaultValue, type, "the default");
    auto round = [&](Expr number) {
      if (number.kind == Expr::Constant && number.type.is(Type::Float))
        number.word = toWord(checker_.dialect.roundAttribute(fromWord<double>(number.word)));
      return number;
    };
    if (value.kind == Expr::Collect)
      ExprBuilder::mapYields(value.operands[0], round);
    parameter.fixedDefault = literalWord(round(std::move(value)), *checker_.program.arena);
    if (!parameter.fixedDefault)
      checker_.diagnostics.error(syntax.defaultValue->span, "the default of an attribute must be a literal");
  }

  void addTrait(const ast::Identifier& trait) {
    if (trait.text == "stateful") {
      schema_.hasSideEffects = true;
      schema_.isDeterministic = false;
    } else if (trait.text != "commutative") {
      checker_.diagnostics.error(trait.span,
                                 "expected 'commutative', 'stateful' or '->' after the parameters");
    } else if (schema_.operandCount == 2 || schema_.operandAt(schema_.operandCount)) {
      schema_.isCommutative = true;
    } else {
      checker_.diagnostics.error(trait.span, "a commutative op has two operands, or a starred one");
    }
  }

  Checker& checker_;
  Scope scope_;
  OpSchema schema_;
};

bool sameSchema(const OpSchema& a, const OpSchema& b) {
  auto sameParameter = [](const Parameter& x, const Parameter& y) {
    return x.name == y.name && x.storage == y.storage && x.kind == y.kind && x.presence == y.presence &&
           x.enumeration == y.enumeration && x.hasDefault() == y.hasDefault() &&
           (!x.hasDefault() || sameArgument(x.kind, *x.fixedDefault, *y.fixedDefault));
  };
  auto sameResult = [](const ResultSchema& x, const ResultSchema& y) {
    return x.presence == y.presence && x.dtypeOfOperand == y.dtypeOfOperand &&
           x.shapeOfOperand == y.shapeOfOperand && x.fixedDType == y.fixedDType;
  };
  return a.isCommutative == b.isCommutative && a.hasSideEffects == b.hasSideEffects &&
         llvm::equal(a.parameters, b.parameters, sameParameter) &&
         llvm::equal(a.results, b.results, sameResult);
}

/// Its own, and that of each function that it needs.
std::vector<llvm::StringRef> textsOf(const Function& function) {
  llvm::SetVector<const Function*> needed;
  needed.insert(&function);
  std::vector<llvm::StringRef> texts;
  while (texts.size() < needed.size()) {
    const Function& next = *needed[texts.size()];
    texts.push_back(next.span.text());
    next.body.walk([&](const Expr& part) {
      if (part.function)
        needed.insert(part.function);
    });
  }
  return texts;
}

bool computesTheSame(const Program& program, size_t op, llvm::ArrayRef<std::optional<Function>> functions) {
  std::vector<std::vector<llvm::StringRef>> earlier(functions.size());
  for (const TypeFunction& each : program.typeFunctions)
    if (each.op == op)
      earlier[each.result] = textsOf(*each.function);
  return llvm::equal(earlier, functions, [](const auto& texts, const std::optional<Function>& function) {
    return function ? texts == textsOf(*function) : texts.empty();
  });
}

/// Takes back the body that a second item has just added for `op`, and compares it with that of the first.
bool repeatsBody(Program& program, Name op, size_t bodiesBefore) {
  const auto textsAmong = [&](llvm::ArrayRef<Body> bodies) {
    const Body* found = llvm::find_if(bodies, [&](const Body& body) { return body.item.op == op; });
    return found == bodies.end() ? std::vector<llvm::StringRef>() : textsOf(*found->function);
  };
  const llvm::ArrayRef<Body> all = program.bodies;
  const bool isSame = textsAmong(all.take_front(bodiesBefore)) == textsAmong(all.drop_front(bodiesBefore));
  program.bodies.resize(bodiesBefore);
  return isSame;
}

} // namespace

const OpSchema* checkOpDeclaration(Checker& checker, const ast::File& file,
                                   const ast::OpDeclaration& syntax) {
  const size_t errorsBefore = checker.diagnostics.errorCount();
  checkParameterNames(syntax.parameters, checker.diagnostics);
  OpSchema schema = OpDeclarationChecker(checker, file).run(syntax);
  if (checker.diagnostics.errorCount() > errorsBefore)
    return nullptr;
  std::vector<std::optional<Function>> functions = checkResults(checker, file, syntax, schema);
  if (checker.diagnostics.errorCount() > errorsBefore)
    return nullptr;

  Program& program = checker.program;
  const size_t bodiesBefore = program.bodies.size();
  if (syntax.body)
    checkBody(checker, file, syntax, &schema);
  for (const auto& [index, earlier] : llvm::enumerate(program.declaredOps)) {
    if (earlier.name != schema.name)
      continue;
    if (repeatsBody(program, schema.name, bodiesBefore) && sameSchema(earlier, schema) &&
        computesTheSame(program, index, functions))
      return &earlier;
    checker.diagnostics.error(syntax.name.span, "another file declares '{}' differently", schema.name);
    return nullptr;
  }
  for (auto [position, function] : llvm::enumerate(functions))
    if (function)
      program.typeFunctions.push_back(
          {program.declaredOps.size(), position, &program.functions.emplace_back(std::move(*function))});
  return &program.declaredOps.emplace_back(std::move(schema));
}

} // namespace rulec::check
