#include "compiler/check/options.h"

#include "compiler/check/declarations.h"
#include "compiler/check/expressions.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

std::optional<OptionInfo::Kind> kindOf(const Type& element) {
  using Kind = OptionInfo::Kind;
  switch (element.kind()) {
  case Type::Bool:
    return Kind::Bool;
  case Type::Int:
    return Kind::Int;
  case Type::Float:
    return Kind::Float;
  case Type::Str:
  case Type::Enum:
    return Kind::Str;
  case Type::DType:
    return Kind::DType;
  default:
    return std::nullopt;
  }
}

/// A name is taken for a member of an enumeration.
std::optional<SettingElement> literalElement(const ast::Expr& syntax) {
  return std::visit(
      []<typename Node>(const Node& node) -> std::optional<SettingElement> {
        if constexpr (llvm::is_one_of<Node, ast::BoolLiteral, ast::IntLiteral, ast::FloatLiteral,
                                      ast::StringLiteral>())
          return node.value;
        else if constexpr (std::is_same_v<Node, ast::DTypeLiteral>)
          return spelling(node.value).str();
        else if constexpr (std::is_same_v<Node, ast::NameExpr>)
          return node.name;
        else if constexpr (std::is_same_v<Node, ast::MemberExpr>)
          return node.base->template is<ast::NameExpr>() ? std::optional(node.member.text) : std::nullopt;
        else
          return std::nullopt;
      },
      syntax.node);
}

std::optional<Setting> literalSetting(const ast::Expr& syntax) {
  const auto* list = syntax.as<ast::ListExpr>();
  if (!list)
    return literalElement(syntax);
  std::vector<SettingElement> elements;
  for (const ast::Expr& each : list->elements) {
    std::optional<SettingElement> element = literalElement(each);
    if (!element)
      return std::nullopt;
    elements.push_back(std::move(*element));
  }
  return elements;
}

/// Nothing, and reported, unless it is a literal of that type. `what` names the place: "the default".
std::optional<Setting> checkLiteral(Scope& scope, const ast::Expr& syntax, const Type& type,
                                    llvm::StringRef what) {
  Diagnostics& diagnostics = scope.checker.diagnostics;
  std::optional<Setting> setting = literalSetting(syntax);
  if (setting) {
    const size_t errorsBefore = diagnostics.errorCount();
    const Expr value = ExpressionChecker(scope).check(syntax, type, what);
    if (diagnostics.errorCount() > errorsBefore)
      return std::nullopt;
    value.walk([&](const Expr& part) {
      if (part.kind == Expr::Call || part.isError())
        setting.reset();
    });
  }
  if (!setting)
    diagnostics.error(syntax.span, "{} must be a literal", what);
  return setting;
}

std::optional<OptionInfo> describeOption(Scope& scope, const ast::Variable& syntax, const Type& type) {
  Diagnostics& diagnostics = scope.checker.diagnostics;
  const Type element = elementOrSelf(type);
  const std::optional<OptionInfo::Kind> kind = kindOf(element);
  if (type.mentions(Type::Error))
    return std::nullopt;
  if (!kind) {
    diagnostics.error(syntax.type.span,
                      "an option is bool, int, float, str, dtype, an enumeration or a list of these, not {}",
                      type);
    return std::nullopt;
  }
  if (!syntax.defaultValue) {
    diagnostics.error(syntax.name.span, "option '{}' needs a default", syntax.name.text);
    return std::nullopt;
  }
  const std::optional<Setting> given = checkLiteral(scope, *syntax.defaultValue, type, "the default");
  if (!given)
    return std::nullopt;

  OptionInfo option;
  option.name = syntax.name.text;
  option.documentation = syntax.documentation;
  option.place =
      fmt::format("{}:{}", scope.file.source->path, diagnostics.sources().locate(syntax.name.span).line);
  option.type = type.str();
  option.kind = *kind;
  option.isList = type.is(Type::List);
  if (const Enumeration* enumeration = element.enumeration())
    option.members = {enumeration->members.begin(), enumeration->members.end()};
  if (llvm::Error error = option.fit(*given).moveInto(option.defaultValue)) {
    diagnostics.error(syntax.defaultValue->span, "{}", llvm::toString(std::move(error)));
    return std::nullopt;
  }
  return option;
}

void declareOption(Checker& checker, const ast::File& file, const ast::Variable& syntax) {
  Scope scope(checker, file);
  const Type type = syntax.isBroken ? Type::Error : resolveType(syntax.type, checker, file);
  std::optional<OptionInfo> option = describeOption(scope, syntax, type);
  if (!option)
    return;
  std::vector<OptionInfo>& all = checker.program.options;
  const auto [first, isFirst] =
      checker.options.try_emplace(option->name, Checker::Option{type, syntax.name.span, all.size()});
  if (isFirst)
    all.push_back(std::move(*option));
  else if (!all[first->second.index].agreesWith(*option))
    checker.diagnostics.error(syntax.name.span, "another file declares option '{}' differently", option->name)
        .note(first->second.span, "it is declared here");
}

} // namespace

void declareOptions(Checker& checker, const ast::File& file) {
  if (file.options.empty())
    return;
  llvm::StringMap<Span> taken;
  for (const Helper* helper : checker.helpersOf(file))
    taken.try_emplace(helper->item().name.text, helper->item().name.span);
  for (const ast::Variable& option : file.options) {
    const auto [first, isFirst] = taken.try_emplace(option.name.text, option.name.span);
    if (isFirst)
      declareOption(checker, file, option);
    else if (!option.name.text.empty())
      checker.diagnostics.error(option.name.span, "'{}' is already defined", option.name.text)
          .note(first->second, "it is defined here");
  }
}

std::vector<llvm::StringRef> optionNames(const Scope& scope) {
  std::vector<llvm::StringRef> names;
  for (const ast::File* file : scope.checker.visibleFiles(scope.file))
    for (const ast::Variable& option : file->options)
      names.emplace_back(option.name.text);
  return names;
}

std::optional<Expr> readOption(Scope& scope, llvm::StringRef name, Span span) {
  Checker& checker = scope.checker;
  if (!llvm::is_contained(optionNames(scope), name))
    return std::nullopt;
  if (const Helper* helper = checker.findHelper(scope.file, name); helper && helper->file == &scope.file)
    return std::nullopt;
  const auto option = checker.options.find(name);
  if (option == checker.options.end())
    return errorExpr(span);
  return checker.build.call(Instruction::Option, exprs(nameConstant(Name(name), span)), span,
                            option->second.type);
}

void checkTestSettings(Checker& checker, const ast::File& file, const ast::Test& test) {
  if (test.isBroken)
    return;
  Scope scope(checker, file);
  for (const ast::Argument& setting : test.settings) {
    const ast::Identifier& name = *setting.name;
    if (const auto option = checker.options.find(name.text); option != checker.options.end()) {
      checkLiteral(scope, *setting.value, option->second.type, fmt::format("option '{}'", name.text));
    } else if (const std::vector<llvm::StringRef> known = optionNames(scope);
               !llvm::is_contained(known, name.text)) {
      checker.diagnostics.error(name.span, "there is no option '{}'{}", name.text,
                                didYouMean(name.text, known));
    }
  }
}

OptionSettings settingsOf(const ast::Test& test, OptionSettings others) {
  for (const ast::Argument& setting : test.settings)
    if (std::optional<Setting> value = literalSetting(*setting.value))
      others[setting.name->text] = std::move(*value);
  return others;
}

} // namespace rulec::check
