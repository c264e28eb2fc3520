// Checks one rule: its pattern, then `let`, `when` and `after` as one list of steps.
#include "compiler/check/rules.h"

#include "compiler/check/declarations.h"
#include "compiler/check/exclusivity.h"
#include "compiler/check/expressions.h"
#include "compiler/check/host_functions.h"
#include "compiler/check/patterns.h"
#include "compiler/check/variant.h"

#include "runtime/ir/dialect.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

using SectionKind = ast::Section::Kind;

/// A name on the left of `=`.
struct Target {
  llvm::StringRef name;
  Span span;
  bool isStar = false;
  /// The result of a matched op that it replaces.
  std::optional<LocalId> replaced;
};

class RuleChecker {
public:
  RuleChecker(Checker& checker, const ast::File& file, const ast::Rule& syntax)
      : checker_(checker), build_(checker.build), diagnostics_(checker.diagnostics), syntax_(syntax),
        scope_(checker, file), expressions_(scope_) {}

  std::optional<Rule> run() {
    const size_t errorsBefore = diagnostics_.errorCount();
    if (!checkSectionOrder())
      return std::nullopt;
    checkSections();

    const bool usesBrokenHelper =
        llvm::any_of(rule_.body, [](const Step& step) { return hasError(step.value); });
    if (diagnostics_.errorCount() > errorsBefore || usesBrokenHelper)
      return std::nullopt;
    if (replacements_.empty() && !isCommitted_) {
      diagnostics_.error(
          syntax_.sections.back().keyword,
          "'after' replaces nothing; assign to a name that 'before' binds to the result of an op");
      return std::nullopt;
    }
    scope_.leave({});
    addExclusivityTests(rule_, replacements_.getArrayRef(), build_);
    if (!isCommitted_)
      commit(syntax_.sections.back().keyword);
    summarize();
    return std::move(rule_);
  }

  std::optional<Rule> runAsQuery() {
    const size_t errorsBefore = diagnostics_.errorCount();
    for (const ast::Section& section : llvm::drop_begin(syntax_.sections))
      if (section.kind == SectionKind::Before || section.kind == SectionKind::After)
        diagnostics_.error(section.keyword, "only 'let' and 'when' can follow a pattern to find");
    if (diagnostics_.errorCount() == errorsBefore)
      checkSections();
    for (const LocalId local : rule_.bindings)
      rule_.body.push_back({Purpose::Binding, local, build_.read(local, syntax_.span)});
    return diagnostics_.errorCount() == errorsBefore ? std::optional(std::move(rule_)) : std::nullopt;
  }

private:
  void checkSections() {
    describe();
    rule_.matched = build_.addLocal(Type::list(Type::Node), syntax_.name.span, "matched");
    rule_.variants = PatternChecker(checker_).checkBefore(syntax_.sections.front(), scope_);
    rule_.bindings = scope_.locals().vec();
    for (const ast::Section& section : llvm::drop_begin(syntax_.sections))
      for (const ast::Statement& statement : section.statements)
        section.kind == SectionKind::When ? checkCondition(statement)
                                          : checkAssignment(statement, section.kind == SectionKind::After);
  }

  static bool hasError(const Expr& expr) {
    bool found = false;
    expr.walk([&](const Expr& part) { found |= part.isError(); });
    return found;
  }

  bool checkSectionOrder() {
    const llvm::ArrayRef<ast::Section> sections = syntax_.sections;
    for (const auto& [kind, word] :
         {std::pair(SectionKind::Before, "before"), std::pair(SectionKind::After, "after")}) {
      const auto isKind = [kind = kind](const ast::Section& section) { return section.kind == kind; };
      const auto* first = llvm::find_if(sections, isKind);
      const auto* second = first == sections.end() ? first : std::find_if(first + 1, sections.end(), isKind);
      if (first == sections.end())
        diagnostics_.error(syntax_.name.span, "rule '{}' has no '{}'", syntax_.name.text, word);
      else if (second != sections.end())
        diagnostics_.error(second->keyword, "a rule has one '{}'; put several statements in braces", word);
      else if (first != (kind == SectionKind::Before ? &sections.front() : &sections.back()))
        diagnostics_.error(first->keyword, "'{}' must come {} in a rule", word,
                           kind == SectionKind::Before ? "first" : "last");
      else
        continue;
      return false;
    }
    return true;
  }

  void describe() {
    const Location location = diagnostics_.sources().locate(syntax_.name.span);
    rule_.span = syntax_.span;
    rule_.info.name = syntax_.name.text;
    rule_.info.documentation = syntax_.documentation;
    rule_.info.file = location.file->path;
    rule_.info.line = location.line;
    rule_.info.column = location.column;
    rule_.info.priority = syntax_.priority.value_or(0);
    for (const ast::Identifier& change : syntax_.changes) {
      if (change.text == "rounding")
        roundingClause_ = change.span;
      else if (change.text == "jumps")
        rule_.changesJumps = true;
      else if (change.text == "interface")
        rule_.info.changesInterface = true;
      else
        diagnostics_.error(change.span, "expected 'rounding', 'jumps' or 'interface' after 'changes'");
    }
    rule_.info.changesRounding = roundingClause_ || rule_.changesJumps;
  }

  void summarize() {
    const auto noteQuestions = [&](const Step& step) { rule_.info.questions |= questionsOf(step.value); };
    llvm::for_each(rule_.body, noteQuestions);
    for (const Variant& variant : rule_.variants) {
      rule_.info.opCount = std::max<unsigned>(rule_.info.opCount, variant.ops.size());
      llvm::for_each(variant.steps, noteQuestions);
      addTriggers(variant, rule_.info.triggers);
      addHostFunctions(variant, rule_.info.hostFunctions);
    }
    for (const Step& step : rule_.body)
      addHostFunctions(step.value, rule_.info.hostFunctions);
  }

  void checkCondition(const ast::Statement& statement) {
    if (statement.kind != ast::Statement::Kind::Bare) {
      diagnostics_.error(statement.span,
                         "'when' takes a condition; use '==' to compare, or 'let' to bind a name");
      return;
    }
    rule_.body.push_back({Purpose::Guard, std::nullopt, expressions_.condition(*statement.value)});
    expressions_.assume(*statement.value, true);
  }

  /// The matched result that assigning to `name` replaces, if any.
  std::optional<LocalId> replacedBy(llvm::StringRef name, Span span) {
    const auto binding = llvm::find_if(
        rule_.bindings, [&](LocalId local) { return checker_.program.locals[local].name == name; });
    if (binding == rule_.bindings.end())
      return std::nullopt;
    const size_t asResult = llvm::count_if(rule_.variants, [&](const Variant& variant) {
      return variant.producerOf(variant.resolve(*binding)).has_value();
    });
    if (asResult > 0 && asResult < rule_.variants.size())
      diagnostics_.error(
          span, "'{}' cannot be replaced, since it is the result of an op in only some alternatives", name);
    if (asResult == 0)
      return std::nullopt;
    checker_.program.locals[*binding].isUsed = true;
    return *binding;
  }

  std::vector<Target> targetsOf(const ast::Statement& statement, bool isAfter) {
    std::vector<Target> targets;
    for (const ast::Expr& syntax : statement.targets) {
      const auto* star = syntax.as<ast::StarExpr>();
      const ast::Expr& inner = star ? *star->operand : syntax;
      const ast::NameExpr* name = coreName(inner);
      if (!inner.is<ast::NameExpr>())
        diagnostics_.error(inner.span, "expected a plain name on the left of '='");
      else if (star && llvm::any_of(targets, std::mem_fn(&Target::isStar)))
        diagnostics_.error(syntax.span, "only one name on the left of '=' can have a star");
      Target& target = targets.emplace_back(
          Target{name ? llvm::StringRef(name->name) : "_", inner.span, star != nullptr, {}});
      if (isAfter)
        target.replaced = replacedBy(target.name, target.span);
    }
    return targets;
  }

  /// An op has as many results as there are targets, where a star counts as many as it matched.
  ResultShape resultShape(llvm::ArrayRef<Target> targets, Span span) {
    ResultShape shape;
    const Target* star = llvm::find_if(targets, std::mem_fn(&Target::isStar));
    shape.hasStar = star != targets.end();
    shape.writtenCount = targets.size() - (shape.hasStar ? 1 : 0);
    if (shape.hasStar || targets.size() > 1)
      shape.count = intConstant(static_cast<int64_t>(shape.writtenCount), span);
    if (shape.hasStar && star->replaced && checker_.program.locals[*star->replaced].type.is(Type::List))
      shape.count = build_.call(
          Instruction::Add,
          {*shape.count, build_.call(Instruction::Length, {build_.read(*star->replaced, span)}, span)}, span);
    else if (shape.hasStar && !rule_.variants.empty())
      diagnostics_.error(
          star->span,
          "the number of results is not known here; a star can only replace the results that a star matched");
    if (const std::optional<LocalId> first = targets.front().replaced;
        first && checker_.program.locals[*first].type.is(Type::Value))
      shape.replaced = build_.read(*first, span);
    return shape;
  }

  void checkAssignment(const ast::Statement& statement, bool isAfter) {
    const auto* bareCall =
        statement.kind == ast::Statement::Kind::Bare ? statement.value->as<ast::CallExpr>() : nullptr;
    if (bareCall && isAfter)
      if (const auto change = findInstruction(Notation::Statement, bareCall->callees.front().text))
        return checkInterfaceChange(*change, *bareCall, statement);
    if (statement.kind != ast::Statement::Kind::Assign) {
      diagnostics_.error(statement.span, "expected 'NAME = ...' in '{}'", isAfter ? "after" : "let");
      return;
    }
    if (const auto* member = statement.targets.front().as<ast::MemberExpr>();
        member && isAfter && statement.targets.size() == 1)
      return checkSetProperty(*member, *statement.value, statement.span);
    const std::vector<Target> targets = targetsOf(statement, isAfter);
    const ast::Expr& source = *statement.value;
    const auto* call = source.as<ast::CallExpr>();
    const bool isPlainOp = call && !call->isShared && !call->opBinding && call->callees.size() == 1 &&
                           expressions_.buildsOp(*call);
    Expr value = isPlainOp ? expressions_.buildOp(*call, source.span, resultShape(targets, source.span))
                           : expressions_.infer(source);

    const Purpose purpose = isAfter ? Purpose::Build : Purpose::Binding;
    if (targets.size() == 1) {
      assign(targets.front(), std::move(value), purpose);
      return;
    }
    const auto star = llvm::find_if(targets, std::mem_fn(&Target::isStar));
    std::vector<Expr> parts = expressions_.unpack(
        std::move(value), targets.size(),
        star == targets.end() ? std::nullopt : std::optional<size_t>(star - targets.begin()), purpose,
        rule_.body);
    for (auto [target, part] : llvm::zip(targets, parts))
      assign(target, std::move(part), purpose);
  }

  /// `replace_input(x, y)` or `replace_output(y, x)`, which commits the rewrite by itself.
  void checkInterfaceChange(Instruction change, const ast::CallExpr& call, const ast::Statement& statement) {
    const ast::Identifier& name = call.callees.front();
    if (!rule_.info.changesInterface)
      diagnostics_.error(name.span, "'{}' needs the line 'changes interface' in its rule", name.text);
    else if (!replacements_.empty() || &statement != &syntax_.sections.back().statements.back())
      diagnostics_.error(name.span, "'{}' must end an 'after' that replaces nothing else", name.text);
    else if (call.arguments.size() != 2)
      diagnostics_.error(name.span, "'{}' takes 2 arguments, but is given {}", name.text,
                         call.arguments.size());
    std::vector<Expr> arguments = exprs(build_.read(rule_.matched, name.span));
    for (const ast::Argument& argument : call.arguments)
      arguments.push_back(
          expressions_.check(*argument.value, Type::Value, fmt::format("an argument of '{}'", name.text)));
    if (arguments.size() == 3)
      rule_.body.push_back(
          {Purpose::Commit, std::nullopt, build_.call(change, std::move(arguments), statement.span)});
    isCommitted_ = true;
  }

  /// `t.mode = RGBA`
  void checkSetProperty(const ast::MemberExpr& target, const ast::Expr& source, Span span) {
    const auto* name = target.base->as<ast::NameExpr>();
    Expr value = expressions_.check(*target.base, Type::Value, "what has properties");
    if (name && !value.isError() && llvm::is_contained(rule_.bindings, *scope_.find(name->name)))
      diagnostics_.error(
          target.base->span,
          "'{}' is a matched value, which never changes; set properties on what 'after' builds", name->name);
    // A tensor becomes a constant here, and its name goes on to mean that constant.
    if (name && value.kind != Expr::Local) {
      const LocalId local = scope_.declare(name->name, value.type, target.base->span);
      checker_.program.locals[local].isUsed = true;
      rule_.body.push_back({Purpose::Build, local, std::exchange(value, build_.read(local, span))});
    }

    const Name property(target.member.text);
    auto set = [&](Instruction setter, std::vector<Expr> arguments, const Type& type) {
      arguments.insert(arguments.begin(), std::move(value));
      arguments.push_back(expressions_.check(source, type, fmt::format("'{}'", property)));
      rule_.body.push_back({Purpose::Build, std::nullopt, build_.call(setter, std::move(arguments), span)});
    };
    if (const Parameter* parameter = findProperty(checker_.dialect, property))
      set(Instruction::SetProperty,
          {nameConstant(property, span), constant(Type::ArgumentKind, parameter->kind, span)},
          Type::of(*parameter));
    else if (property.str() == spellingOf(Instruction::Type))
      set(Instruction::SetType, {}, Type::ValueType);
    else if (property.str() == spellingOf(Instruction::Shape))
      set(Instruction::SetShape, {}, Type::list(Type::Dim));
    else
      diagnostics_.error(target.member.span, "a value has no property '{}' that can be set", property);
  }

  /// `y = none` removes a result that nothing reads.
  Expr nothingFor(Expr old) {
    const Span span = old.span;
    if (!old.type.is(Type::List))
      return build_.call(Instruction::Nothing, exprs(std::move(old)), span);
    Expr each =
        build_.forEach(std::move(old), [&](Expr element) { return yield(nothingFor(std::move(element))); });
    return makeExpr(Expr::Collect, Type::list(Type::Value), span, exprs(std::move(each)));
  }

  void assign(const Target& target, Expr value, Purpose purpose) {
    if (target.replaced && value.type == Type::optional(Type::Never))
      value = nothingFor(build_.read(*target.replaced, value.span));
    if (target.replaced) {
      const bool isList = checker_.program.locals[*target.replaced].type.is(Type::List);
      value = build_.expect(std::move(value), isList ? Type::list(Type::Value) : Type::Value,
                            fmt::format("the replacement of '{}'", target.name));
    }
    const LocalId local = scope_.declare(target.name, value.type, target.span);
    rule_.body.push_back({purpose, local, std::move(value)});
    if (target.replaced) {
      checker_.program.locals[local].isUsed = true;
      replacements_[*target.replaced] = local;
    }
  }

  void commit(Span span) {
    const auto require = [&](Expr test) {
      rule_.body.push_back({Purpose::Commit, std::nullopt, std::move(test)});
    };
    std::vector<Expr> olds;
    std::vector<Expr> substitutes;
    for (const auto& [oldLocal, newLocal] : replacements_) {
      Expr old = build_.read(oldLocal, span);
      Expr substitute = build_.read(newLocal, span);
      if (old.type.is(Type::List)) {
        require(build_.equal(build_.call(Instruction::Length, {old}, span),
                             build_.call(Instruction::Length, {substitute}, span), span));
        olds.push_back(build_.forEach(std::move(old), yield));
        substitutes.push_back(build_.forEach(std::move(substitute), yield));
      } else if (old.type.is(Type::Optional)) {
        const Expr isPresent = build_.negate(build_.call(Instruction::IsNone, {old}, span));
        olds.push_back(ifThen(isPresent, yield(build_.call(Instruction::Unwrap, {old}, span))));
        substitutes.push_back(ifThen(isPresent, yield(std::move(substitute))));
      } else {
        olds.push_back(yield(std::move(old)));
        substitutes.push_back(yield(std::move(substitute)));
      }
    }
    auto collect = [&](std::vector<Expr> parts) {
      return makeExpr(Expr::Collect, Type::list(Type::Value), span, exprs(sequence(std::move(parts), span)));
    };
    if (roundingClause_ && !rule_.changesJumps)
      require(build_.call(Instruction::MayChangeRounding,
                          exprs(build_.read(rule_.matched, span), collect(olds)), *roundingClause_));
    require(build_.call(
        Instruction::Replace,
        exprs(build_.read(rule_.matched, span), collect(std::move(olds)), collect(std::move(substitutes))),
        span));
  }

  Checker& checker_;
  ExprBuilder& build_;
  std::optional<Span> roundingClause_;
  Diagnostics& diagnostics_;
  const ast::Rule& syntax_;
  Scope scope_;
  ExpressionChecker expressions_;
  Rule rule_;
  /// From a matched result to what replaces it.
  llvm::MapVector<LocalId, LocalId> replacements_;
  bool isCommitted_ = false;
};

} // namespace

std::optional<Rule> checkRule(Checker& checker, const ast::File& file, const ast::Rule& syntax) {
  return syntax.isBroken ? std::nullopt : RuleChecker(checker, file, syntax).run();
}

std::optional<Rule> checkQuery(Checker& checker, const ast::File& file, const ast::Rule& syntax) {
  return RuleChecker(checker, file, syntax).runAsQuery();
}

} // namespace rulec::check
