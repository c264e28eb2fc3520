// Checks one rule: its pattern, then `let`, `when` and `after` as one list of steps.
#include "compiler/check/rules.h"

#include "compiler/check/declarations.h"
#include "compiler/check/descriptions.h"
#include "compiler/check/exclusivity.h"
#include "compiler/check/host_functions.h"
#include "compiler/check/patterns.h"
#include "compiler/check/statements.h"
#include "compiler/check/variant.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

using SectionKind = ast::Section::Kind;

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
    if (!prepareEdits(rule_, build_) && replacements_.empty() && !isCommitted_) {
      const bool describes =
          llvm::any_of(rule_.body, [](const Step& step) { return findDescription(step.value); });
      diagnostics_.error(
          syntax_.sections.back().keyword,
          "'after' replaces nothing; assign to a name that 'before' binds to the result of an op{}",
          describes ? ", or change a matched value by its own name" : "");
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
    for (const LocalId local : rule_.bindings)
      checker_.program.locals[local].origin.isMatched = true;
    for (const Variant& variant : rule_.variants)
      variant.forEachStep([&](const Step& step) {
        if (const Expr* description = findDescription(step.value))
          diagnostics_.error(description->span, "this uses 'like' or 'with', which a pattern cannot");
      });
    scope_.rule = &rule_;
    for (const ast::Section& section : llvm::drop_begin(syntax_.sections)) {
      const size_t start = rule_.body.size();
      for (const ast::Statement& statement : section.statements) {
        if (section.kind == SectionKind::After)
          checkAfter(statement);
        else if (section.kind == SectionKind::When)
          StatementChecker(scope_, rule_.body, Purpose::Guard).checkCondition(statement);
        else
          StatementChecker(scope_, rule_.body, Purpose::Binding).check(statement);
      }
      for (const Step& step : llvm::drop_begin(rule_.body, start))
        if (const Expr* edit = section.kind == SectionKind::After ? nullptr : findEdit(step.value))
          diagnostics_.error(edit->span, "only 'after' can change a matched value");
    }
  }

  void checkAfter(const ast::Statement& statement) {
    const auto* call =
        statement.kind == ast::Statement::Kind::Bare ? statement.value->as<ast::CallExpr>() : nullptr;
    if (const auto change =
            call ? findInstruction(Notation::Statement, call->callees.front().text) : std::nullopt)
      checkInterfaceChange(*change, *call, statement);
    else
      StatementChecker(scope_, rule_.body, Purpose::Build, &replacements_).check(statement);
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
    const auto noteNeeds = [&](const Step& step) {
      rule_.info.questions |= questionsOf(step.value);
      addHostFunctions(step.value, rule_.info.hostFunctions);
    };
    for (const Variant& variant : rule_.variants) {
      rule_.info.opCount = std::max<unsigned>(rule_.info.opCount, variant.ops.size());
      variant.forEachStep(noteNeeds);
      addTriggers(variant, rule_.info.triggers);
    }
    llvm::for_each(rule_.body, noteNeeds);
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
      if (parts.empty())
        return makeExpr(Expr::Constant, Type::list(Type::Value), span);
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
  Replacements replacements_;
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
