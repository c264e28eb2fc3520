#include "compiler/check/properties.h"

#include "compiler/check/declarations.h"
#include "compiler/check/expressions.h"
#include "runtime/ir/dialect.h"

namespace rulec::check {
namespace {

const Parameter* findDeclared(const Program& program, Name name) {
  const auto found =
      llvm::find_if(program.declaredProperties, [&](const Parameter& each) { return each.name == name; });
  return found == program.declaredProperties.end() ? nullptr : &*found;
}

bool checkName(Checker& checker, const ast::Identifier& name) {
  if (findInstruction(Notation::Property, name.text))
    checker.diagnostics.error(name.span, "every value already has a property '{}'", name.text);
  else if (findProperty(checker.dialect, Name(name.text)))
    checker.diagnostics.error(name.span, "dialect '{}' already has a property '{}'", checker.dialect.name(),
                              name.text);
  else
    return true;
  return false;
}

/// Nothing once a mistake has been reported.
std::optional<Parameter> describeProperty(Checker& checker, const ast::File& file,
                                          const ast::Variable& syntax) {
  const Type type = resolveType(syntax.type, checker, file);
  if (type.mentions(Type::Error))
    return std::nullopt;
  const Type element = elementOrSelf(type);
  const std::optional<ArgumentKind> kind = type.argumentKind();
  if (!kind || element.is(Type::Graph)) {
    checker.diagnostics.error(
        syntax.type.span,
        "a property is bool, int, float, str, dtype, tensor, an enumeration or a list of these, not {}",
        type);
    return std::nullopt;
  }

  Parameter property;
  property.name = Name(syntax.name.text);
  property.storage = Storage::Attribute;
  property.kind = *kind;
  property.enumeration = element.enumeration();
  if (!syntax.defaultValue)
    return property;
  Scope scope(checker, file);
  const Expr value = ExpressionChecker(scope).check(*syntax.defaultValue, type, "the default");
  if (value.isError())
    return std::nullopt;
  property.fixedDefault = literalWord(value, *checker.program.arena);
  if (property.fixedDefault)
    return property;
  checker.diagnostics.error(syntax.defaultValue->span, "{}",
                            element.is(Type::Tensor) ? "a property that holds tensors has no default"
                                                     : "the default must be a literal");
  return std::nullopt;
}

} // namespace

void declareProperties(Checker& checker, const ast::File& file) {
  for (const ast::Variable& syntax : file.properties) {
    if (syntax.isBroken || !checkName(checker, syntax.name))
      continue;
    const std::optional<Parameter> property = describeProperty(checker, file, syntax);
    if (!property)
      continue;
    const auto [first, isFirst] = checker.propertySpans.try_emplace(syntax.name.text, syntax.name.span);
    if (isFirst)
      checker.program.declaredProperties.push_back(*property);
    else if (!sameDeclaration(*findDeclared(checker.program, property->name), *property))
      checker.diagnostics
          .error(syntax.name.span, "property '{}' is already declared with another type or default",
                 property->name)
          .note(first->second, "it is declared here");
  }
}

std::optional<Type> typeOfProperty(const Scope& scope, llvm::StringRef name) {
  if (findInstruction(Notation::Property, name) || !llvm::is_contained(propertyNames(scope), name))
    return std::nullopt;
  const Parameter* property = findProperty(scope.checker.dialect, Name(name));
  if (!property)
    property = findDeclared(scope.checker.program, Name(name));
  return property ? Type::of(*property) : Type::Error;
}

std::vector<llvm::StringRef> propertyNames(const Scope& scope) {
  std::vector<llvm::StringRef> names;
  for (const Parameter& property : scope.checker.dialect.valueProperties())
    names.push_back(property.name.str());
  for (const ast::File* file : scope.checker.visibleFiles(scope.file))
    for (const ast::Variable& property : file->properties)
      names.emplace_back(property.name.text);
  return names;
}

} // namespace rulec::check
