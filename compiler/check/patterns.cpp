// The structure of a pattern: ops, their slots, and the names that join them.
#include "compiler/check/patterns.h"

#include "compiler/check/variant.h"
#include "runtime/ir/graph.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rulec::check {
namespace {

const ast::BinaryExpr* asChoice(const ast::Expr& syntax) {
  const auto* binary = syntax.as<ast::BinaryExpr>();
  return binary && binary->op == ast::BinaryOperator::BitOr ? binary : nullptr;
}

void collectAlternatives(const ast::Expr& syntax, std::vector<const ast::Expr*>& alternatives) {
  if (const ast::BinaryExpr* choice = asChoice(syntax)) {
    collectAlternatives(*choice->left, alternatives);
    collectAlternatives(*choice->right, alternatives);
  } else {
    alternatives.push_back(&syntax);
  }
}

/// Whether the call starts with a name that only an op could bind.
bool startsWithNewName(const ast::CallExpr& call, const Scope& scope) {
  if (call.arguments.empty())
    return false;
  const ast::Expr& first = *call.arguments.front().value;
  if (const auto* inner = first.as<ast::CallExpr>())
    return startsWithNewName(*inner, scope);
  const ast::NameExpr* name = coreName(first);
  return name && !findInstruction(Notation::Name, name->name) && !scope.find(name->name);
}

/// Calls that stand for a number, such as `approx(0.7)` and `sqrt(2)`. `sqrt(x)` is a slip for an op.
bool callsFunction(const ast::CallExpr& call, const Helper* helper, const Scope& scope) {
  const std::string& name = call.callees.front().text;
  if (helper)
    return helper->as<ast::Function>() != nullptr;
  return name == "approx" || (findInstruction(Notation::Function, name) && !startsWithNewName(call, scope));
}

/// `pattern Zero = 0` is used by its bare name, unless a local hides it.
Helper* itemWithoutParameters(const ast::Expr& syntax, const Scope& scope) {
  const auto* name = syntax.as<ast::NameExpr>();
  Helper* helper =
      name && !scope.find(name->name) ? scope.checker.findHelper(scope.file, name->name) : nullptr;
  const auto* item = helper ? helper->as<ast::Pattern>() : nullptr;
  return item && item->parameters.empty() ? helper : nullptr;
}

void checkSlotOrder(llvm::ArrayRef<Slot> slots, Diagnostics& diagnostics) {
  for (const auto& [index, slot] : llvm::enumerate(slots))
    if (slot.kind == Slot::Optional && countOf(slots.take_front(index), Slot::Star) > 0)
      diagnostics.error(slot.span, "what follows a star cannot be optional");
}

} // namespace

const ast::NameExpr* coreName(const ast::Expr& syntax) {
  if (const auto* typed = syntax.as<ast::TypedExpr>())
    return coreName(*typed->operand);
  if (const auto* optional = syntax.as<ast::OptionalExpr>())
    return coreName(*optional->operand);
  return syntax.as<ast::NameExpr>();
}

bool isOptionalPattern(const ast::Expr& syntax) {
  const auto* typed = syntax.as<ast::TypedExpr>();
  return (typed ? *typed->operand : syntax).is<ast::OptionalExpr>();
}

void PatternChecker::findOpBinders(const ast::Expr& syntax, llvm::StringMap<const ast::CallExpr*>& binders) {
  if (const ast::BinaryExpr* choice = asChoice(syntax)) {
    findOpBinders(*choice->left, binders);
    findOpBinders(*choice->right, binders);
  } else if (const auto* typed = syntax.as<ast::TypedExpr>()) {
    findOpBinders(*typed->operand, binders);
  } else if (const auto* block = syntax.as<ast::BlockExpr>()) {
    findOpBinders(*block->value, binders);
    for (const ast::Section& line : block->lines)
      if (line.kind == ast::Section::Kind::Before && line.statements.front().value)
        findOpBinders(*line.statements.front().value, binders);
  } else if (const auto* call = syntax.as<ast::CallExpr>()) {
    if (call->opBinding)
      binders.try_emplace(call->opBinding->text, call);
    for (const ast::Argument& argument : call->arguments)
      findOpBinders(*argument.value, binders);
  }
}

/// Counts through the choices like an odometer, so that written order decides which variant comes first.
void PatternChecker::forEachVariant(Span span, llvm::function_ref<void()> walk) {
  const size_t errorsBefore = diagnostics_.errorCount();
  for (size_t count = 0; count < maxVariants; ++count) {
    variant_ = Variant();
    variant_.span = span;
    nextChoice_ = 0;
    itemUses_ = 0;
    walk();
    while (!choices_.empty() && ++choices_.back().taken == choices_.back().count)
      choices_.pop_back();
    if (choices_.empty())
      return;
  }
  if (diagnostics_.errorCount() == errorsBefore)
    diagnostics_.error(span, "the alternatives of this pattern combine in more than {} ways", maxVariants);
}

const ast::Expr& PatternChecker::chooseAlternative(const ast::Expr& syntax) {
  if (!asChoice(syntax))
    return syntax;
  std::vector<const ast::Expr*> alternatives;
  collectAlternatives(syntax, alternatives);
  if (nextChoice_ == choices_.size())
    choices_.push_back({0, alternatives.size(), {}});
  Choice& choice = choices_[nextChoice_++];
  choice.span = alternatives[choice.taken]->span;
  return *alternatives[choice.taken];
}

std::vector<Variant> PatternChecker::checkBefore(const ast::Section& before, Scope& scope) {
  return collectVariants(before.keyword, scope, [&](Names& names) {
    const size_t errorsBefore = diagnostics_.errorCount();
    for (const ast::Statement& statement : before.statements)
      if (statement.value)
        findOpBinders(*statement.value, names.opBinders);
    checkStatements(llvm::to_vector(llvm::make_pointer_range(before.statements)), names);
    if (diagnostics_.errorCount() == errorsBefore && variant_.ops.empty())
      matchStoredConstant(before, names);
  });
}

std::vector<Variant> PatternChecker::collectVariants(Span span, Scope& scope,
                                                     llvm::function_ref<void(Names&)> walk) {
  const size_t errorsBefore = diagnostics_.errorCount();
  std::vector<Variant> variants;
  std::optional<Scope> first;
  bool namesAgree = true;
  forEachVariant(span, [&] {
    const size_t errorsBeforeVariant = diagnostics_.errorCount();
    Names names(checker_, scope.file, true);
    walk(names);
    for (const LocalId local : names.scope.locals())
      if (!llvm::is_contained(scope.locals(), local))
        scope.bind(local);
    if (diagnostics_.errorCount() > errorsBeforeVariant)
      return;
    if (!first)
      first.emplace(names.scope);
    namesAgree = namesAgree && bindSameNames(*first, names.scope);
    for (auto& [local, target] : variant_.aliases)
      target = representative(target);
    if (finishVariant(variant_, checker_.program, diagnostics_))
      variants.push_back(std::move(variant_));
  });
  return diagnostics_.errorCount() == errorsBefore ? std::move(variants) : std::vector<Variant>();
}

bool PatternChecker::bindSameNames(const Scope& first, const Scope& other) {
  for (const auto& [has, lacks] : {std::pair(&first, &other), std::pair(&other, &first)}) {
    for (const LocalId id : has->locals()) {
      if (llvm::is_contained(lacks->locals(), id))
        continue;
      // The variants so far agreed, so the choice that has just moved on is to blame.
      const auto moved =
          llvm::find_if(llvm::reverse(choices_), [](const Choice& choice) { return choice.taken > 0; });
      const Local& local = checker_.program.locals[id];
      diagnostics_.error(moved->span, "alternatives must bind the same names, but {} '{}'",
                         has == &first ? "this one does not bind" : "only this one binds", local.name);
      return false;
    }
  }
  return true;
}

/// Readers come last, since they go by which names the other lines bind.
void PatternChecker::checkStatements(llvm::ArrayRef<const ast::Statement*> statements, Names& names) {
  for (const bool readers : {false, true})
    for (const ast::Statement* statement : statements)
      if (readers == (statement->value && statement->value->is<ast::ReadersExpr>()))
        readers ? matchReaders(*statement, names) : checkStatement(*statement, names);
}

void PatternChecker::checkStatement(const ast::Statement& statement, Names& names) {
  if (statement.loop) {
    diagnostics_.error(statement.span, "'for' belongs in 'after'; a pattern takes many ops with a star");
    return;
  }
  if (statement.kind == ast::Statement::Kind::Bare) {
    slot(*statement.value, names);
    return;
  }
  if (statement.kind != ast::Statement::Kind::Assign) {
    diagnostics_.error(statement.span,
                       "this line belongs in a test's graph; a pattern has lines like 'y = Relu(x)'");
    return;
  }
  std::vector<Slot> results;
  for (const ast::Expr& target : statement.targets) {
    const auto* star = target.as<ast::StarExpr>();
    if (!coreName(star ? *star->operand : target))
      diagnostics_.error(target.span, "expected a name for a result");
    results.push_back(slot(target, names));
  }
  checkSlotOrder(results, diagnostics_);
  if (statement.value->is<ast::StarExpr>()) {
    diagnostics_.error(statement.value->span, "say what these ops read, as in '*ys = *Relu(x) reading x'");
    slot(*statement.value, names);
    return;
  }
  match(*statement.value, results, names);
}

/// `before c: const` has no op, and matches each constant that the graph stores.
void PatternChecker::matchStoredConstant(const ast::Section& before, Names& names) {
  const auto* typed =
      before.statements.size() == 1 ? before.statements[0].value->as<ast::TypedExpr>() : nullptr;
  if (!typed || !typed->type.isConst || names.scope.locals().empty()) {
    diagnostics_.error(before.keyword, "a pattern needs an op, as in 'y = Relu(x)'");
    return;
  }
  OpPattern& op = variant_.ops.emplace_back();
  op.span = before.statements[0].span;
  op.node = build_.addLocal(Type::Node, op.span);
  op.ops = {pseudoOp(NodeKind::Constant)};
  op.results = {{Slot::One, names.scope.locals().front(), op.span}};
}

LocalId PatternChecker::representative(LocalId local) const {
  while (variant_.aliases.contains(local))
    local = variant_.aliases.at(local);
  return local;
}

LocalId PatternChecker::declare(llvm::StringRef name, const Type& type, Span span, Names& names) {
  const auto earlier = ruleLocals_.find(name);
  if (!names.belongToRule || earlier == ruleLocals_.end()) {
    const LocalId local = names.scope.declare(name, type, span);
    if (names.belongToRule)
      ruleLocals_[name] = local;
    return local;
  }
  const Local& local = checker_.program.locals[earlier->second];
  if (local.type != type && !type.mentions(Type::Error) && !local.type.mentions(Type::Error))
    diagnostics_
        .error(span, "'{}' is {} here, but {} in another alternative{}", name, type, local.type,
               purpose_ == Purpose::Binding && commonType(type, local.type)
                   ? "; as a parameter of a 'pattern' item, it can be both"
                   : "")
        .note(local.span, "it is bound here");
  names.scope.bind(earlier->second);
  return earlier->second;
}

void PatternChecker::nameSlot(llvm::StringRef name, const Slot& slot, Names& names) {
  if (name == "_")
    return;
  const Type type = checker_.program.locals[slot.local].type;
  const std::optional<LocalId> earlier = names.scope.find(name);
  const LocalId named = earlier ? *earlier : declare(name, type, slot.span, names);
  Local& local = checker_.program.locals[named];
  local.isUsed |= earlier.has_value();
  if (earlier && local.type != type && !local.type.mentions(Type::Error))
    diagnostics_.error(slot.span, "'{}' is {} here, but is already {}", name, type, local.type)
        .note(local.span, "it is bound here");
  if (const LocalId from = representative(slot.local), to = representative(named); from != to)
    variant_.aliases[from] = to;
}

Slot PatternChecker::slot(const ast::Expr& syntax, Names& names) {
  const Span span = syntax.span;
  const auto* star = syntax.as<ast::StarExpr>();
  if (!star && !isOptionalPattern(syntax)) {
    const Slot one{Slot::One, build_.addLocal(Type::Value, span), span};
    match(syntax, one, names);
    return one;
  }

  const Slot many{star ? Slot::Star : Slot::Optional,
                  build_.addLocal(star ? Type::list(Type::Value) : Type::optional(Type::Value), span), span};
  const ast::Expr& inner = star ? *star->operand : syntax;
  const ast::NameExpr* name = coreName(inner);
  if (name)
    nameSlot(name->name, many, names);
  if (!star) {
    constrainOptional(syntax, {build_.read(many.local, span), "an operand", nullptr}, names);
  } else if (inner.is<ast::CallExpr>() || inner.is<ast::BlockExpr>() || asChoice(inner)) {
    matchEach(inner, many, names);
  } else if (!name || isOptionalPattern(inner)) {
    diagnostics_.error(inner.span, "expected a name or an op after '*'{}", hintAtDTypeAsName(inner.span));
  } else if (const auto* typed = inner.as<ast::TypedExpr>()) {
    constrainEachType(typed->type, build_.read(many.local, span), names);
  }
  return many;
}

void PatternChecker::match(const ast::Expr& written, llvm::ArrayRef<Slot> results, Names& names) {
  const ast::Expr& syntax = chooseAlternative(written);
  if (const auto* block = syntax.as<ast::BlockExpr>())
    return matchBlock(*block, results, names);
  if (Helper* item = itemWithoutParameters(syntax, names.scope)) {
    ast::CallExpr use;
    use.callees.push_back({item->item().name.text, syntax.span});
    return expand(*item, use, results, names);
  }
  const auto* call = syntax.as<ast::CallExpr>();
  const bool isOpName = call && names.opBinders.contains(call->callees.front().text);
  Helper* helper =
      call && !isOpName ? checker_.findHelper(names.scope.file, call->callees.front().text) : nullptr;
  if (helper && helper->as<ast::Pattern>() && call->callees.size() == 1 && !call->opBinding)
    return expand(*helper, *call, results, names);
  if (call && (isOpName || !callsFunction(*call, helper, names.scope)))
    return matchOp(*call, syntax.span, results, names);

  Slot result = results.front();
  const bool isLoneItem = !names.belongToRule && result.kind == Slot::Star && results.size() == 1;
  if (isLoneItem) {
    result = {Slot::One, build_.addLocal(Type::Value, syntax.span), syntax.span};
  } else if (results.size() > 1 || result.kind != Slot::One) {
    diagnostics_.error(syntax.span, "expected an op, since only an op has several or optional results");
    return;
  }
  const Subject subject{build_.read(result.local, syntax.span), "an operand", nullptr};
  if (const auto* name = syntax.as<ast::NameExpr>()) {
    nameSlot(name->name, {Slot::One, result.local, syntax.span}, names);
  } else if (const auto* typed = syntax.as<ast::TypedExpr>()) {
    match(*typed->operand, result, names);
    constrainType(typed->type, subject, names);
  } else {
    constrain(syntax, subject, names);
  }
}

/// Also binds the name after which the op is to be known, or tests that it is the same op again.
std::optional<OpChoice> PatternChecker::opsOf(const ast::CallExpr& call, const Expr& node, Names& names) {
  const ast::Identifier& callee = call.callees.front();
  const ast::CallExpr* binder =
      call.opBinding || call.callees.size() > 1 ? nullptr : names.opBinders.lookup(callee.text);
  const ast::CallExpr& definition = binder ? *binder : call;
  const bool isAny = definition.callees.size() == 1 && definition.callees.front().text == "_";
  std::optional<OpChoice> ops =
      isAny ? OpChoice() : checker_.resolveOps(names.scope.file, definition.callees);
  if (!definition.opBinding || definition.opBinding->text == "_")
    return ops;

  const llvm::SaveAndRestore purpose(purpose_, Purpose::Structure);
  const ast::Identifier& name = binder ? callee : *call.opBinding;
  bind(name.text, {ops ? build_.call(Instruction::Op, {node}, name.span) : errorExpr(name.span), "", nullptr},
       name.span, names);
  if (ops)
    llvm::append_range(checker_.opBindings[*names.scope.find(name.text)], *ops);
  return ops;
}

void PatternChecker::matchOp(const ast::CallExpr& call, Span span, llvm::ArrayRef<Slot> results,
                             Names& names) {
  OpPattern op;
  op.span = span;
  op.node = build_.addLocal(Type::Node, span);
  op.isShared = isShared_ || call.isShared;
  op.results = results.vec();
  const Expr node = build_.read(op.node, span);
  const size_t errorsBefore = diagnostics_.errorCount();
  const std::optional<OpChoice> ops = opsOf(call, node, names);
  if (!ops)
    diagnostics_.noteEarlierError();

  OpUse use;
  use.span = call.callees.front().span.through(call.callees.back().span);
  use.isPattern = true;
  const ast::Expr* rest = nullptr;
  for (const ast::Argument& argument : call.arguments) {
    const auto* star = argument.value->as<ast::StarExpr>();
    if (argument.name) {
      if (llvm::is_contained(op.named, Name(argument.name->text)))
        diagnostics_.error(argument.name->span, "'{}' is given twice", argument.name->text);
      op.named.emplace_back(argument.name->text);
      use.named.push_back(&*argument.name);
      if (ops)
        matchArgument(argument, *ops, node, names);
      else
        constrain(*argument.value, {errorExpr(span), "", nullptr}, names);
    } else if (!star || !star->isDouble) {
      op.operands.push_back(slot(*argument.value, names));
    } else if (rest || !star->operand->is<ast::NameExpr>()) {
      diagnostics_.error(argument.value->span, "an op takes one '**', followed by a name or '_'{}",
                         hintAtDTypeAsName(argument.value->span));
    } else {
      rest = star->operand.get();
    }
  }
  checkSlotOrder(op.operands, diagnostics_);

  const llvm::SaveAndRestore purpose(purpose_, Purpose::Argument);
  std::vector<Expr> namedConstants;
  for (const Name name : op.named)
    namedConstants.push_back(nameConstant(name, span));
  const Expr named = listOf(Type::Op, std::move(namedConstants), span);
  use.operandCount = op.operands.size() - countOf(op.operands, Slot::Star);
  use.hasOperandStar = use.operandCount < op.operands.size();
  use.hasAttributeStar = rest != nullptr;
  use.resultCount = results.size() - countOf(results, Slot::Star);
  use.hasResultStar = use.resultCount < results.size();
  if (!use.hasOperandStar)
    require(build_.call(Instruction::OtherOperandsAreDefault,
                        {node, intConstant(static_cast<int64_t>(use.operandCount), span), named}, span));
  if (rest)
    bind(rest->as<ast::NameExpr>()->name,
         {build_.call(Instruction::OtherAttributes, {node, named}, rest->span), "", nullptr}, rest->span,
         names);
  else
    require(build_.call(Instruction::OtherAttributesAreDefault, {node, named}, span));

  if (diagnostics_.errorCount() > errorsBefore)
    return;
  for (const OpSignature& signature : *ops) {
    signature.check(use, diagnostics_);
    op.ops.push_back(signature.name);
  }
  const bool hasOrder = use.operandCount > 0 && op.operands.size() > 1;
  op.mayCommute = hasOrder && (ops->empty() || llvm::any_of(*ops, std::mem_fn(&OpSignature::mayCommute)));
  if (variant_.ops.size() == maxPatternOps)
    diagnostics_.error(span, "a pattern cannot have more than {} ops", maxPatternOps);
  variant_.ops.push_back(std::move(op));
}

} // namespace rulec::check
