#include "compiler/check/variant.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

bool holds(llvm::ArrayRef<Slot> slots, LocalId local) {
  return llvm::any_of(slots, [&](const Slot& slot) { return slot.local == local; });
}

/// Whether one of `operands` is in `slots`.
bool overlap(const Variant& variant, llvm::ArrayRef<Slot> operands, llvm::ArrayRef<Slot> slots) {
  return llvm::any_of(operands, [&](const Slot& slot) { return holds(slots, variant.wholeOf(slot.local)); });
}

bool isReadBy(const Variant& variant, const OpPattern& op, llvm::ArrayRef<OpPattern> readers) {
  return llvm::any_of(readers,
                      [&](const OpPattern& reader) { return overlap(variant, reader.operands, op.results); });
}

bool checkReaders(const Variant& variant, const Program& program, Diagnostics& diagnostics) {
  for (const EachPattern& each : variant.eachPatterns) {
    if (!each.readers)
      continue;
    if (each.readers->source != variant.resolve(each.readers->read) &&
        !variant.producerOf(each.readers->source))
      diagnostics.error(each.span,
                        "'{}' is a list, but not the results of one op, so 'reading' cannot take it",
                        program.locals[each.readers->read].name);
    else if (variant.reads(each.list) || variant.producerOf(each.list))
      diagnostics.error(each.span, "no other op of a pattern can have the list that 'reading' finds");
    else
      continue;
    return false;
  }
  return true;
}

bool checkDefinedOnce(const Variant& variant, const Program& program, Diagnostics& diagnostics) {
  std::vector<Slot> defined;
  for (const OpPattern& op : variant.ops) {
    for (const Slot& result : op.results) {
      if (holds(defined, result.local)) {
        diagnostics.error(result.span, "'{}' is already a result in this pattern",
                          program.locals[result.local].name);
        return false;
      }
      defined.push_back(result);
    }
  }
  return true;
}

/// Puts readers first, and otherwise keeps the written order.
bool sortOps(Variant& variant, Diagnostics& diagnostics) {
  for (auto next = variant.ops.begin(); next != variant.ops.end(); ++next) {
    const llvm::ArrayRef<OpPattern> unsorted(&*next, variant.ops.end() - next);
    const auto unread = std::find_if(next, variant.ops.end(),
                                     [&](const OpPattern& op) { return !isReadBy(variant, op, unsorted); });
    if (unread == variant.ops.end()) {
      diagnostics.error(next->span, "this op reads its own result, which no graph can match");
      return false;
    }
    std::rotate(next, unread, unread + 1);
  }
  return true;
}

bool checkConnected(const Variant& variant, Diagnostics& diagnostics) {
  if (variant.ops.empty())
    return true;
  std::vector<const OpPattern*> reached{&variant.ops.front()};
  for (size_t i = 0; i < reached.size(); ++i)
    for (const OpPattern& op : variant.ops)
      if (!llvm::is_contained(reached, &op) &&
          (overlap(variant, op.operands, reached[i]->operands) || isReadBy(variant, *reached[i], op) ||
           isReadBy(variant, op, *reached[i])))
        reached.push_back(&op);
  for (const OpPattern& op : variant.ops) {
    if (llvm::is_contained(reached, &op))
      continue;
    diagnostics.error(op.span, "this op is not connected to the rest of the pattern; they must share a value")
        .note(variant.ops.front().span, "the rest is here");
    return false;
  }
  return true;
}

/// A statement such as `z: const` or `z = 1` says something of a value, but cannot find one.
bool checkAllBound(const Variant& variant, const Program& program, Diagnostics& diagnostics) {
  for (const LocalId alias : llvm::make_second_range(variant.aliases)) {
    const bool isComputed = llvm::any_of(
        variant.steps, [&](const Step& step) { return step.local && variant.resolve(*step.local) == alias; });
    if (!isComputed && alias != variant.subject && !variant.reads(alias) && !variant.isResult(alias) &&
        !llvm::is_contained(variant.given, alias)) {
      diagnostics.error(program.locals[alias].span, "'{}' is not connected to any op of the pattern",
                        program.locals[alias].name);
      return false;
    }
  }
  return true;
}

uint64_t oneReaderUp(uint64_t depths) {
  constexpr uint64_t deepest = uint64_t{1} << 63;
  return depths << 1 | (depths & deepest);
}

/// Given the depths of the ops at which a match starts.
std::vector<uint64_t> spreadDepths(const Variant& variant, std::vector<uint64_t> depths) {
  for (const auto& [index, op] : llvm::enumerate(variant.ops))
    for (const Slot& operand : op.operands)
      if (const std::optional<unsigned> producer = variant.producerOf(operand.local))
        depths[*producer] |= oneReaderUp(depths[index]);
  return depths;
}

} // namespace

std::optional<unsigned> Variant::producerOf(LocalId local) const {
  const auto found =
      llvm::find_if(ops, [&](const OpPattern& op) { return holds(op.results, wholeOf(local)); });
  return found == ops.end() ? std::nullopt : std::optional<unsigned>(found - ops.begin());
}

void Variant::forEachStep(llvm::function_ref<void(const Step&)> visit) const {
  llvm::for_each(steps, visit);
  for (const EachPattern& each : eachPatterns)
    for (const Variant& inner : each.variants)
      inner.forEachStep(visit);
}

bool Variant::isResult(LocalId local) const {
  return producerOf(local) || llvm::any_of(eachPatterns, [&](const EachPattern& each) {
           return each.readers && each.list == local;
         });
}

bool Variant::isLead(const OpPattern& op) const {
  return llvm::any_of(eachPatterns, [&](const EachPattern& each) {
    return each.readers && holds(op.results, each.readers->lead);
  });
}

LocalId Variant::wholeOf(LocalId local) const {
  for (const EachPattern& each : eachPatterns)
    if (each.readers && resolve(each.readers->read) == local)
      return each.readers->source;
  return local;
}

bool Variant::reads(LocalId local) const {
  const Slot slot{Slot::One, wholeOf(local), {}};
  return llvm::any_of(ops, [&](const OpPattern& op) { return overlap(*this, op.operands, slot); });
}

bool Variant::tests(Instruction instruction, LocalId local) const {
  return llvm::any_of(steps, [&](const Step& step) {
    return !step.local && step.value.calls(instruction) && step.value.operands[0].kind == Expr::Local &&
           resolve(step.value.operands[0].local) == resolve(local);
  });
}

bool finishVariant(Variant& variant, const Program& program, Diagnostics& diagnostics) {
  for (OpPattern& op : variant.ops)
    for (Slot& slot : llvm::concat<Slot>(op.operands, op.results))
      slot.local = variant.resolve(slot.local);
  if (variant.subject)
    variant.subject = variant.resolve(*variant.subject);
  for (EachPattern& each : variant.eachPatterns)
    if (each.readers)
      for (LocalId* local : {&each.list, &each.readers->source, &each.readers->lead})
        *local = variant.resolve(*local);
  if (!checkReaders(variant, program, diagnostics) || !checkDefinedOnce(variant, program, diagnostics) ||
      !sortOps(variant, diagnostics) || !checkConnected(variant, diagnostics) ||
      !checkAllBound(variant, program, diagnostics))
    return false;
  for (const auto& [index, op] : llvm::enumerate(variant.ops))
    if (!isReadBy(variant, op, variant.ops))
      variant.roots.push_back(index);
  return true;
}

std::vector<uint64_t> depthsOf(const Variant& variant, uint64_t rootDepths) {
  std::vector<uint64_t> depths(variant.ops.size());
  for (const unsigned root : variant.roots)
    depths[root] = rootDepths;
  return spreadDepths(variant, std::move(depths));
}

uint64_t distancesFrom(LocalId operand, const Variant& variant) {
  std::vector<uint64_t> start(variant.ops.size());
  if (const std::optional<unsigned> top = variant.producerOf(*variant.subject))
    start[*top] = 1;
  uint64_t distances = 0;
  for (const auto& [op, depths] : llvm::zip_equal(variant.ops, spreadDepths(variant, std::move(start))))
    if (holds(op.operands, variant.resolve(operand)))
      distances |= depths;
  return distances;
}

void addTriggers(const Variant& variant, std::vector<Trigger>& triggers, uint64_t rootDepths) {
  const std::vector<uint64_t> depths = depthsOf(variant, rootDepths);
  for (const auto& [index, op] : llvm::enumerate(variant.ops)) {
    for (const EachPattern& each : variant.eachPatterns)
      if (holds(op.operands, each.list))
        for (const Variant& inner : each.variants)
          addTriggers(inner, triggers, oneReaderUp(depths[index]));

    for (const Name name : op.ops.empty() ? std::vector<Name>{Name()} : op.ops) {
      const auto known = llvm::find_if(triggers, [&](const Trigger& trigger) { return trigger.op == name; });
      (known == triggers.end() ? triggers.emplace_back(Trigger{name, 0}) : *known).depths |= depths[index];
    }
  }
}

} // namespace rulec::check
