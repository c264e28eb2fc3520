// Patterns for the elements of a list: `*Op(xs)` among operands, and `*ys = *Op(x) reading x`.
#include "compiler/check/patterns.h"
#include "compiler/check/variant.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rulec::check {

/// The inner pattern has alternatives of its own and, but for `common`, names of its own. Each of those binds
/// a list out here.
EachPattern PatternChecker::checkElement(const ast::Expr& syntax, llvm::ArrayRef<LocalId> common,
                                         Names& names) {
  EachPattern each;
  each.span = syntax.span;
  each.nodes = build_.addLocal(Type::list(Type::Node), syntax.span);
  each.innerResults = build_.addLocal(Type::list(Type::Value), syntax.span);

  PatternChecker inner(checker_);
  inner.isShared_ = isShared_;
  Scope innerScope(checker_, names.scope.file);
  each.variants = inner.collectVariants(syntax.span, innerScope, [&](Names& innerNames) {
    for (const LocalId local : common)
      innerNames.scope.bind(local);
    const LocalId element = build_.addLocal(Type::Value, syntax.span);
    inner.variant_.subject = element;
    inner.variant_.given = common.vec();
    findOpBinders(syntax, innerNames.opBinders);
    inner.match(syntax, Slot{Slot::One, element, syntax.span}, innerNames);
  });
  const llvm::SaveAndRestore purpose(purpose_, Purpose::Structure);
  for (const LocalId id : innerScope.locals().drop_front(common.size())) {
    const Local local = checker_.program.locals[id];
    const LocalId list = build_.addLocal(Type::list(local.type), local.span);
    each.gathered.emplace_back(id, list);
    bind(local.name, {build_.read(list, local.span), "", nullptr}, local.span, names);
    checker_.program.locals[*names.scope.find(local.name)].isUsed |= local.isUsed;
  }
  return each;
}

void PatternChecker::matchEach(const ast::Expr& syntax, const Slot& star, Names& names) {
  variant_.eachPatterns.emplace_back(checkElement(syntax, {}, names)).list = star.local;
}

/// The pattern is checked twice: as ordinary ops, which match one reader, and as that of an element.
void PatternChecker::matchReaders(const ast::Statement& statement, Names& names) {
  const auto& syntax = *statement.value->as<ast::ReadersExpr>();
  const auto* pattern = syntax.pattern->as<ast::StarExpr>();
  const auto* target = statement.targets.size() == 1 ? statement.targets[0].as<ast::StarExpr>() : nullptr;
  if (!target || !coreName(*target->operand) || !pattern || pattern->isDouble) {
    diagnostics_.error(statement.span, "'reading' finds a list, as in '*ys = *Relu(x) reading x'");
    for (const ast::Expr& each : statement.targets)
      slot(each, names);
    slot(*syntax.pattern, names);
    return;
  }
  const Span span = pattern->operand->span;
  const ast::Identifier& sourceName = syntax.names.front();
  const size_t errorsBefore = diagnostics_.errorCount();

  // Inside the pattern, the name of a list stands for one of its elements.
  const std::optional<LocalId> list = names.scope.find(sourceName.text);
  const bool readsList = list && checker_.program.locals[*list].type.isListOf(Type::Value);
  Names lead(checker_, names.scope.file, false);
  for (const LocalId local : names.scope.locals())
    if (!readsList || local != list)
      lead.scope.bind(local);
  if (readsList) {
    checker_.program.locals[*list].isUsed = true;
    lead.scope.declare(sourceName.text, Type::Value, sourceName.span);
  }
  std::vector<LocalId> common = lead.scope.locals().vec();

  Readers readers;
  readers.lead = build_.addLocal(Type::Value, span);
  {
    // Whether its inner results are private is asked of it as an element.
    const llvm::SaveAndRestore shared(isShared_, true);
    findOpBinders(*pattern->operand, lead.opBinders);
    match(*pattern->operand, Slot{Slot::One, readers.lead, span}, lead);
  }
  for (const ast::Identifier& name : syntax.names) {
    const std::optional<LocalId> local = lead.scope.find(name.text);
    if (!local && diagnostics_.errorCount() == errorsBefore)
      diagnostics_.error(name.span, "the pattern before 'reading' does not bind '{}'", name.text);
    if (!local || llvm::is_contained(common, *local))
      continue;
    common.push_back(*local);
    checker_.program.locals[*local].isUsed = true;
    matchParameter({name.span, ast::NameExpr{name.text}}, {build_.read(*local, name.span), "", nullptr},
                   names);
    checker_.program.locals[*names.scope.find(name.text)].isUsed = true;
  }

  EachPattern each = checkElement(*pattern->operand, common, names);
  each.list = slot(statement.targets.front(), names).local;
  if (diagnostics_.errorCount() > errorsBefore)
    return;
  readers.read = *lead.scope.find(sourceName.text);
  readers.source = readsList ? *list : readers.read;
  for (const Variant& variant : each.variants) {
    const uint64_t distances = distancesFrom(readers.read, variant);
    if (distances == 0 || !checker_.program.locals[readers.read].type.is(Type::Value))
      diagnostics_.error(sourceName.span, "'{}' must be an operand in {}the pattern before 'reading'",
                         sourceName.text, each.variants.size() > 1 ? "every alternative of " : "");
    readers.distances |= distances;
  }
  each.readers = readers;
  variant_.eachPatterns.push_back(std::move(each));
}

} // namespace rulec::check
