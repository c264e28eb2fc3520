#include "compiler/syntax/item_parser.h"

#include "compiler/syntax/expression_builder.h"
#include "compiler/syntax/literals.h"

namespace rulec::syntax {
namespace {

using enum TokenKind;

class ItemBuilder {
public:
  ItemBuilder(ast::File& file, size_t maxNesting, Diagnostics& diagnostics)
      : file_(file), diagnostics_(diagnostics), build_(maxNesting, diagnostics) {}

  void add(const Parser::ItemContext& item) {
    if (item.asDialect)
      addDialects(*item.asDialect);
    else if (item.asImport)
      addImports(*item.asImport);
    else if (item.asPass)
      addPass(*item.asPass);
    else if (item.asRule)
      addRule(*item.asRule);
    else if (item.asTest)
      addTest(*item.asTest);
    else if (item.asFunction)
      addFunction(*item.asFunction);
    else if (item.asPattern)
      addPattern(*item.asPattern);
    else if (item.asOpSet)
      addOpSet(*item.asOpSet);
    else if (item.asEnumeration)
      addEnumeration(*item.asEnumeration);
    else if (item.asVariable)
      addVariable(*item.asVariable);
    else
      addOp(*item.asOp);
  }

  void add(const Parser::GraphLineContext& line) {
    if (line.asDialect)
      addDialects(*line.asDialect);
    else
      file_.statements.push_back(build_.statement(*line.asStatement));
  }

private:
  template <typename Item, typename Context>
  Item& addNamed(std::vector<Item>& items, const Context& context) {
    Item& item = items.emplace_back();
    item.name = build_.newName(context.name);
    return item;
  }

  void append(std::vector<ast::Identifier>& names, const Parser::NameListContext& context) {
    for (const antlr4::Token* name : context.names)
      names.push_back(build_.identifier(name));
  }

  void addDialects(const Parser::DialectLineContext& context) {
    if (file_.dialects.empty())
      return append(file_.dialects, *context.dialects);
    diagnostics_
        .error(spanOf(context), "a file has one 'dialect' line, which may list several: 'dialect a, b'")
        .note(file_.dialects.front().span, "the first is here");
  }

  void addImports(const Parser::ImportLineContext& context) {
    for (const antlr4::Token* path : context.paths)
      file_.imports.push_back(build_.identifier(path));
  }

  void addPass(const Parser::PassLineContext& context) {
    ast::Pass& pass = addNamed(file_.passes, context);
    for (const Parser::PassClauseContext* clause : context.clauses) {
      const Token& keyword = unwrap(clause->start);
      if (keyword.is(Optional))
        pass.isOptional = true;
      else if (keyword.is(With))
        append(pass.with, *clause->passes);
      else
        append(keyword.is(After) ? pass.after : pass.before, *clause->passes);
    }
  }

  void addRule(const Parser::RuleItemContext& context) {
    ast::Rule& rule = addNamed(file_.rules, context);
    if (!file_.passes.empty())
      rule.pass = file_.passes.size() - 1;
    for (const Parser::RuleLineContext* line : context.lines) {
      if (line->body) {
        rule.sections.push_back(section(unwrap(line->start), *line->body));
      } else if (line->words) {
        append(rule.changes, *line->words);
      } else {
        if (rule.priority)
          diagnostics_.error(spanOf(*line), "this rule already has a priority");
        rule.priority =
            intValue(unwrap(line->number), line->sign && unwrap(line->sign).is(Minus), diagnostics_);
      }
    }
  }

  ast::Section section(const Token& keyword, const Parser::SectionBodyContext& body) {
    using Kind = ast::Section::Kind;
    Kind kind = Kind::When;
    if (keyword.is(Before, After))
      kind = keyword.is(Before) ? Kind::Before : Kind::After;
    else if (keyword.is(Let))
      kind = Kind::Let;
    else
      for (const Parser::StatementContext* condition : statementsOf(body))
        if (condition->assign)
          reportAssignment(unwrap(condition->assign).span(), diagnostics_);
    return {kind, keyword.span(), statements(body)};
  }

  static llvm::ArrayRef<Parser::StatementContext*> statementsOf(const Parser::SectionBodyContext& body) {
    return body.one ? llvm::ArrayRef(body.one) : llvm::ArrayRef(body.several->statements);
  }

  std::vector<ast::Statement> statements(const Parser::SectionBodyContext& body) {
    if (body.several)
      return build_.block(*body.several);
    std::vector<ast::Statement> one;
    one.push_back(build_.statement(*body.one));
    return one;
  }

  void addTest(const Parser::TestItemContext& context) {
    ast::Test& test = addNamed(file_.tests, context);
    test.isOfPass = context.ofPass != nullptr;
    if (context.settings)
      test.settings = build_.settings(*context.settings);
    if (context.remark)
      test.remark = textValue(unwrap(context.remark), diagnostics_);
    for (const Parser::TestSectionContext* section : context.sections) {
      const Token& keyword = unwrap(section->start);
      if (keyword.is(Given)) {
        test.given = statements(*section->body);
        continue;
      }
      test.expectKeyword = keyword.span();
      test.expect = statements(*section->body);
      if (test.expect->size() == 1 && test.expect->front().span.text() == "unchanged")
        test.expect.reset();
    }
  }

  void addFunction(const Parser::FunctionItemContext& context) {
    ast::Function& function = addNamed(file_.functions, context);
    function.parameters = parameters(*context.signature);
    if (context.result)
      function.result = typeName(*context.result);
    function.body = boxed(helperBody(*context.body));
  }

  void addPattern(const Parser::PatternItemContext& context) {
    ast::Pattern& pattern = addNamed(file_.patterns, context);
    if (context.signature)
      pattern.parameters = parameters(*context.signature);
    pattern.body = boxed(helperBody(*context.body));
  }

  ast::Expr helperBody(const Parser::HelperBodyContext& context) {
    if (context.value)
      return build_.expression(*context.value);
    ast::BlockExpr block;
    for (const Parser::HelperLineContext* line : context.lines) {
      if (line->body) {
        block.lines.push_back(section(unwrap(line->start), *line->body));
        continue;
      }
      ast::Statement statement = build_.statement(*line->plain);
      if (statement.kind != ast::Statement::Kind::Bare) {
        const auto kind = statement.loop ? ast::Section::Kind::Let : ast::Section::Kind::Before;
        block.lines.push_back({kind, unwrap(line->start).span(), {}});
        block.lines.back().statements.push_back(std::move(statement));
      } else if (block.value) {
        diagnostics_.error(statement.span, "a helper has one result; a condition starts with 'when'")
            .note(block.value->span, "the first is here");
      } else {
        block.value = std::move(statement.value);
      }
    }
    if (block.value)
      return {spanOf(context), std::move(block)};
    diagnostics_.error(unwrap(context.stop).span(), "expected a line with the result before '}}'");
    return {spanOf(context), {}};
  }

  void addEnumeration(const Parser::EnumItemContext& context) {
    ast::EnumDeclaration& enumeration = addNamed(file_.enumerations, context);
    for (const antlr4::Token* member : context.members)
      enumeration.members.push_back(build_.newName(member));
  }

  void addVariable(const Parser::VariableItemContext& context) {
    ast::Variable& variable =
        addNamed(unwrap(context.start).is(Option) ? file_.options : file_.properties, context);
    variable.type = typeName(*context.type);
    if (context.defaultValue)
      variable.defaultValue = boxed(build_.expression(*context.defaultValue));
  }

  void addOpSet(const Parser::OpSetItemContext& context) {
    addNamed(file_.opSets, context).members = build_.opChoice(*context.members);
  }

  void addOp(const Parser::OpItemContext& context) {
    ast::OpDeclaration& op = file_.opDeclarations.emplace_back();
    op.otherNames = build_.opChoice(*context.ops);
    op.name = op.otherNames.front();
    op.otherNames.erase(op.otherNames.begin());
    op.parameters = parameters(*context.signature);
    for (const antlr4::Token* trait : context.traits)
      op.traits.push_back(build_.identifier(trait));
    if (context.results)
      op.results = build_.unpacked(*context.results);
    if (context.body)
      op.body = boxed(helperBody(*context.body));
  }

  std::vector<ast::Parameter> parameters(const Parser::ParameterListContext& context) {
    std::vector<ast::Parameter> result;
    for (const Parser::ParameterContext* each : context.parameters) {
      ast::Parameter& parameter = result.emplace_back();
      parameter.name = build_.newName(each->name);
      for (const antlr4::Token* token : each->members) {
        const ast::Identifier member = build_.identifier(token);
        parameter.name = {parameter.name.text + '.' + member.text, parameter.name.span.through(member.span)};
      }
      parameter.isOptional = each->question != nullptr;
      parameter.isVariadic = each->star && unwrap(each->star).is(TokenKind::Star);
      parameter.takesRest = each->star && !parameter.isVariadic;
      if (each->type)
        parameter.type = typeName(*each->type);
      if (each->defaultValue)
        parameter.defaultValue = boxed(build_.expression(*each->defaultValue));
    }
    return result;
  }

  ast::TypeExpr typeName(const Parser::TypeNameContext& context) {
    using Kind = ast::TypeExpr::Kind;
    ast::TypeExpr type;
    if (context.name) {
      type = {Kind::Named, unwrap(context.name).span(), build_.identifier(context.name).text, nullptr};
    } else {
      const Span span = unwrap(context.start).span().through(unwrap(context.close).span());
      type = {Kind::List, span, {}, std::make_unique<ast::TypeExpr>(typeName(*context.element))};
    }
    if (!context.question)
      return type;
    return {Kind::Optional, spanOf(context), {}, std::make_unique<ast::TypeExpr>(std::move(type))};
  }

  ast::File& file_;
  Diagnostics& diagnostics_;
  ExpressionBuilder build_;
};

} // namespace

struct ItemParser::Impl {
  AntlrTokenStream stream;
  Parser parser{&stream};
  ItemBuilder builder;

  Impl(ast::File& file, size_t maxNesting, Diagnostics& diagnostics)
      : builder(file, maxNesting, diagnostics) {
    parser.setBuildParseTree(false);
    parser.setErrorHandler(std::make_shared<StopAtFirstError>());
  }

  template <typename Context>
  std::optional<SyntaxError> parse(llvm::ArrayRef<Token> tokens, Context* (Parser::*rule)()) {
    // This frees the contexts of the previous item, so memory does not grow with the file.
    parser.reset();
    stream.assign(tokens);
    try {
      builder.add(*(parser.*rule)());
      return std::nullopt;
    } catch (const SyntaxError& error) {
      return error;
    }
  }
};

ItemParser::ItemParser(ast::File& file, size_t maxNesting, Diagnostics& diagnostics)
    : impl_(std::make_unique<Impl>(file, maxNesting, diagnostics)) {}
ItemParser::~ItemParser() = default;

std::optional<SyntaxError> ItemParser::parseItem(llvm::ArrayRef<Token> tokens) {
  return impl_->parse(tokens, &Parser::item);
}

std::optional<SyntaxError> ItemParser::parseGraphLine(llvm::ArrayRef<Token> tokens) {
  return impl_->parse(tokens, &Parser::graphLine);
}

} // namespace rulec::syntax
