// A match starts at one root and walks from operands to their producers. An op that this does not reach is
// found among the readers of a value that is already bound. Each step of the pattern runs as soon as the
// locals it reads are bound, so that a choice is given up early.
//
// The code has no stack of choices. Each choice, which is an order of operands, the end of a star or a
// reader, is a `Choose` loop, and all that is emitted later lands inside it. So a test that declines goes on
// with the latest choice, and the lowering reads as if there were one way to match. Loops nest in the order
// of the walk and run in the order of their lists, which fixes the match that is found first.
//
// The lowering keeps no list of what is done. A slot is bound, and an op is placed, if `locals_` has its
// local. The first place that reaches a local binds it, and every later one tests that it holds the same. The
// checker has made sure that the pattern is connected, so in the end every op is placed and every step has
// run.
//
// Choices multiply: three ops among the n readers of a value are n^3 ways to match. So where a value turns
// out to have many readers, or a node many slots, the code first takes the shortcuts that may spare it the
// search. They never change what matches. Elsewhere they are skipped, and `--explain` sees the rule as
// written. There are three:
// - the guards that can already be evaluated, from early_guards.h;
// - a bound on the readers of a value that only the match may read;
// - a probe for each op that is yet to be found among the readers, which asks whether any reader fits that op
//   on its own. If one op has no such reader, n^3 ways shrink to 3n tests.
#include "compiler/plan/lower_pattern.h"

#include "compiler/plan/lower_each.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <functional>

namespace rulec::plan {
namespace {

using check::Expr;
using check::LocalId;
using check::OpPattern;
using check::Slot;

struct PendingStep {
  const check::Step* step;
  llvm::SmallVector<LocalId> freeLocals;
};

/// The walk meets a `Let` or a `For` before the reads of its local.
PendingStep pend(const check::Step& step) {
  PendingStep pending{&step, {}};
  llvm::SmallVector<LocalId> boundInside;
  step.value.walk([&](const Expr& expr) {
    if (expr.kind == Expr::Let || expr.kind == Expr::For)
      boundInside.push_back(expr.local);
    else if (expr.kind == Expr::Local && !llvm::is_contained(boundInside, expr.local))
      pending.freeLocals.push_back(expr.local);
  });
  return pending;
}

/// The operands or the results of one node.
struct SlotList {
  Operand node;
  Overload count;
  Overload one;
  Overload optional;
  Overload between;
  Overload countBetween;
  /// What the primitives take after the positions.
  std::vector<Operand> extra;
  std::vector<Name> named;
};

/// A star whose place is known, and whose values have yet to be listed.
struct PendingStar {
  Operand node;
  Span span;
  std::function<void()> list;
};

/// Each root probes for each other one, so the code grows with their square.
constexpr size_t maxProbingRoots = 8;

class PatternLowering {
public:
  /// `shortcuts` is null for the pattern of an element, of which guards see only the lists.
  PatternLowering(const check::Variant& variant, FunctionBuilder& builder, ExpressionLowering& locals,
                  Shortcuts* shortcuts)
      : variant_(variant), builder_(builder), locals_(locals), shortcuts_(shortcuts) {
    for (const check::Step& step : variant.steps)
      pendingSteps_.push_back(pend(step));
  }

  void run(const check::Rule& rule, unsigned anchor, const Operand& root) {
    matchOp(anchor, root, false);
    matchRest();
    gatherReaders();

    // Only now is the list of matched nodes known, so the tests of exclusivity, which read it, come last.
    std::vector<Operand> matched{root};
    for (const auto& [index, op] : llvm::enumerate(variant_.ops))
      if (index != anchor)
        matched.push_back(*locals_.find(op.node));
    Operand all = builder_.makeList(Type::list(Type::Node), std::move(matched), rule.span);
    if (!variant_.eachPatterns.empty()) {
      const Operand buffer = builder_.startList(rule.span);
      builder_.appendAllTo(buffer, all, rule.span);
      for (const check::EachPattern& each : variant_.eachPatterns)
        builder_.appendAllTo(buffer, *locals_.find(each.nodes), rule.span);
      all = builder_.finishList(buffer, all.type, rule.span);
    }
    locals_.bind(rule.matched, all);
    runReadySteps();
    runOwnLines();
  }

  void runOnElement(const Operand& element) {
    bind(*variant_.subject, element, variant_.span);
    matchProducer({Slot::One, *variant_.subject, variant_.span});
    runReadySteps();
    matchRest();
    gatherReaders();
    runOwnLines();
  }

private:
  /// The `let` and `when` of a pattern may be costly, and one may protect the next. So they wait for all the
  /// ops, and run as written.
  void runOwnLines() {
    runsOwnLines_ = true;
    runReadySteps();
  }

  void gatherReaders() {
    for (const check::EachPattern& each : variant_.eachPatterns) {
      if (!each.readers)
        continue;
      runOwnLines();
      bind(each.list, lowerReaders(each, variant_, builder_, locals_), each.span);
      runReadySteps();
    }
  }

  /// Stars come first, since listing one may bind the value among whose readers the next op is found.
  void matchRest() {
    do
      bindStars();
    while (matchReader());
  }

  bool isPlaced(const OpPattern& op) const {
    return locals_.find(op.node) || (prober_ && prober_->isPlaced(op));
  }

  /// Places op `index` at `node`, and then the producers of its operands, depth first. `resultIsBound` says
  /// that the node was reached from one of its results, so a lone result needs no second look.
  void matchOp(unsigned index, const Operand& node, bool resultIsBound) {
    const OpPattern& op = variant_.ops[index];
    testOp(op, node);
    // Two roots are two nodes. Inner ops may coincide, as in `Add(Neg(x), Neg(x))` on one Neg.
    if (llvm::is_contained(variant_.roots, index))
      for (const unsigned other : variant_.roots)
        if (const Operand* otherNode = locals_.find(variant_.ops[other].node))
          builder_.expect(builder_.call(Overload::SameNode, {*otherNode, node}, op.span), boolConstant(false),
                          op.span);
    locals_.bind(op.node, node);

    testResultCount(op, node);
    if (!resultIsBound || op.results.size() > 1 || op.results[0].kind != Slot::One)
      bindSlots(op.results, {node,
                             Overload::ResultCount,
                             Overload::ResultAt,
                             Overload::OptionalResultAt,
                             Overload::ResultsBetween,
                             Overload::ResultCountBetween,
                             {},
                             {}});
    const Operand order =
        op.mayCommute ? builder_.choose(builder_.call(Overload::OperandOrders, {node}, op.span), op.span)
                      : intConstant(0);
    bindSlots(op.operands, {node,
                            Overload::OperandCount,
                            Overload::OperandAt,
                            Overload::OptionalOperandAt,
                            Overload::OperandsBetween,
                            Overload::OperandCountBetween,
                            {order},
                            op.named});

    for (const Slot& operand : op.operands)
      matchProducer(operand);
    runReadySteps();
  }

  void testOp(const OpPattern& op, const Operand& node) {
    if (op.ops.empty())
      return builder_.expect(builder_.call(Overload::IsOp, {node}, op.span), boolConstant(true), op.span);
    std::vector<Operand> names;
    for (const Name name : op.ops)
      names.push_back(constant(Type::Op, name));
    builder_.expect(builder_.call(Overload::Op, {node}, op.span), names, op.span);
  }

  void testResultCount(const OpPattern& op, const Operand& node) {
    if (countOf(op.results, Slot::Star) > 0)
      return;
    std::vector<Operand> counts;
    for (size_t count = countOf(op.results, Slot::One); count <= op.results.size(); ++count)
      counts.push_back(intConstant(static_cast<int64_t>(count)));
    builder_.expect(builder_.call(Overload::ResultCount, {node}, op.span), counts, op.span);
  }

  /// Positions are constants up to the first star, which lets a decision tree share them, and computed after
  /// it.
  void bindSlots(llvm::ArrayRef<Slot> slots, const SlotList& list) {
    Operand position = intConstant(0);
    for (const auto& [index, slot] : llvm::enumerate(slots)) {
      if (slot.kind == Slot::Star) {
        position = placeStar(slot, slots.drop_front(index + 1), position, list);
        continue;
      }
      std::vector<Operand> arguments{list.node, position};
      llvm::append_range(arguments, list.extra);
      bind(slot.local,
           builder_.call(slot.kind == Slot::One ? list.one : list.optional, std::move(arguments), slot.span),
           slot.span);
      if (index + 1 < slots.size())
        position = position.variable ? builder_.call(Overload::Offset, {position, intConstant(1)}, slot.span)
                                     : intConstant(fromWord<int64_t>(position.word) + 1);
    }
  }

  /// Returns where the star ends. Listing its values waits until the rest has matched, since doing so for
  /// every split would take quadratic time.
  Operand placeStar(const Slot& slot, llvm::ArrayRef<Slot> following, const Operand& begin,
                    const SlotList& list) {
    Operand end = findStarEnd(slot, following, begin, list);
    const auto callOnRange = [=, this](Overload overload) {
      std::vector<Operand> arguments{list.node, begin, end};
      llvm::append_range(arguments, list.extra);
      if (!list.extra.empty()) {
        std::vector<Operand> names;
        for (const Name name : list.named)
          names.push_back(constant(Type::Op, name));
        arguments.push_back(builder_.makeList(Type::list(Type::Op), std::move(names), slot.span));
      }
      return builder_.call(overload, std::move(arguments), slot.span);
    };
    const auto listValues = [=, this] {
      bind(slot.local, callOnRange(list.between), slot.span);
      matchProducer(slot);
      for (const check::EachPattern& each : variant_.eachPatterns) {
        if (!each.readers && each.list == slot.local)
          lowerStar(each, variant_, builder_, locals_);
        // Any reader of the list can be the lead, so that of the first element will do.
        else if (each.readers && each.readers->source == slot.local && !locals_.find(each.readers->read))
          locals_.bind(each.readers->read, anyValueOf(slot));
      }
    };
    locals_.bindLength(slot.local, [=] { return callOnRange(list.countBetween); });
    pendingStars_.push_back({list.node, slot.span, listValues});
    return end;
  }

  /// Opens a choice only if it must. The last star takes all that the slots after it leave.
  Operand findStarEnd(const Slot& star, llvm::ArrayRef<Slot> following, const Operand& begin,
                      const SlotList& list) {
    const bool isLast = countOf(following, Slot::Star) == 0;
    // A result knows its own position.
    if (!isLast && list.extra.empty() && following.front().kind == Slot::One)
      if (const Operand* next = locals_.find(following.front().local))
        return builder_.call(Overload::StarEndAt, {*next, begin}, star.span);
    const std::vector<Operand> room{begin, builder_.call(list.count, {list.node}, star.span),
                                    intConstant(static_cast<int64_t>(countOf(following, Slot::One)))};
    return isLast ? builder_.call(Overload::LastStarEnd, room, star.span)
                  : builder_.choose(builder_.call(Overload::StarEnds, room, star.span), star.span);
  }

  /// Lists the pending stars. That may place ops with stars of their own, hence the outer loop. Before the
  /// stars of a wide node, guards get a chance to reject the split, since `len` can measure a star that is
  /// not listed yet.
  void bindStars() {
    while (!pendingStars_.empty()) {
      std::optional<Operand> guarded;
      for (const PendingStar& star : std::exchange(pendingStars_, {})) {
        if (std::exchange(guarded, star.node) != star.node && !readyGuards().empty())
          shortcutIf(Overload::IsWide, star.node, star.span, [&] { testReadyGuards(); });
        star.list();
        runReadySteps();
      }
    }
  }

  /// Whether the pattern names `local` in several places, which equal constants can fill.
  bool mayBeEqualConstants(LocalId local) const {
    auto places = llvm::count_if(variant_.steps, [&](const check::Step& step) {
      return step.local && variant_.resolve(*step.local) == local;
    });
    for (const OpPattern& op : variant_.ops)
      places += llvm::count_if(op.operands, [&](const Slot& slot) { return slot.local == local; });
    return places > 1 && local != probed_ && locals_.typeOf(local).mentions(Type::Value);
  }

  void bind(LocalId local, const Operand& value, Span span) {
    // A probe might pick another of them than the match does, with other readers.
    if (prober_ && mayBeEqualConstants(variant_.resolve(local)))
      return;
    const Operand* earlier = locals_.find(local);
    if (!earlier)
      return locals_.bind(local, value);
    const Overload same = value.type.is(Type::Value)  ? Overload::SameValue
                          : value.type.is(Type::List) ? Overload::SameValues
                                                      : Overload::SameOptionalValue;
    builder_.expect(builder_.call(same, {*earlier, value}, span), boolConstant(true), span);
  }

  /// One of the values in a bound slot.
  Operand anyValueOf(const Slot& slot) {
    Operand bound = *locals_.find(slot.local);
    if (bound.type.is(Type::List))
      return builder_.call(Overload::ListAt, {bound, intConstant(0)}, slot.span, Type::Value);
    return bound.type.is(Type::Optional) ? builder_.call(Overload::Unwrap, {bound}, slot.span, Type::Value)
                                         : bound;
  }

  void matchProducer(const Slot& slot) {
    const std::optional<unsigned> producer = variant_.producerOf(slot.local);
    if (producer && locals_.find(slot.local) && !isPlaced(variant_.ops[*producer]))
      matchOp(*producer, builder_.call(Overload::Producer, {anyValueOf(slot)}, slot.span), true);
  }

  bool mustBeConstant(LocalId local) const { return variant_.tests(Instruction::IsConst, local); }
  bool mustBePrivate(LocalId local) const { return variant_.tests(Instruction::IsReadOnlyBy, local); }

  Operand chooseReader(const Operand& value, Span span) {
    const Operand batch = builder_.choose(builder_.call(Overload::ReaderBatches, {value}, span), span);
    return builder_.choose(builder_.call(Overload::Readers, {value, batch}, span), span);
  }

  /// Matches op `index`, as a reader of `value`, and all that it leads to.
  void matchAmongReaders(unsigned index, const Operand& value) {
    const auto purpose = builder_.serve(Purpose::Structure);
    matchOp(index, chooseReader(value, variant_.ops[index].span), false);
    matchRest();
  }

  /// Emits shortcuts that run only if `isWorthwhile` is true of `subject`.
  void shortcutIf(Overload isWorthwhile, const Operand& subject, Span span, FunctionBuilder::Emit shortcuts) {
    const auto purpose = builder_.serve(Purpose::Shortcut);
    builder_.branch(builder_.call(isWorthwhile, {subject}, span), shortcuts, [] {});
  }

  /// Matches one more op, if any is left. Constants are the last resort for finding it, since the op may
  /// read an equal one instead.
  bool matchReader() {
    for (const bool viaConstant : {false, true}) {
      for (const auto& [index, op] : llvm::enumerate(variant_.ops)) {
        for (const Slot& operand : op.operands) {
          if (isPlaced(op) || !locals_.find(operand.local) || operand.local == probed_ ||
              mustBeConstant(operand.local) != viaConstant)
            continue;
          const Operand value = anyValueOf(operand);
          shortcutIf(Overload::HasManyReaders, value, op.span, [&] { takeShortcuts(operand, value); });
          matchOp(index, chooseReader(value, op.span), false);
          return true;
        }
      }
    }
    return false;
  }

  std::vector<const EarlyGuards::Part*> readyGuards() const {
    return shortcuts_ ? shortcuts_->guards.readyWith(locals_) : std::vector<const EarlyGuards::Part*>();
  }
  void testReadyGuards() { EarlyGuards::lower(readyGuards(), builder_, locals_); }

  /// Declines if searching the readers of `value`, which is in `slot`, is sure to be in vain.
  void takeShortcuts(const Slot& slot, const Operand& value) {
    testReadyGuards();
    if (prober_ || !shortcuts_ || slot.kind != Slot::One || !variant_.eachPatterns.empty() ||
        !searched_.insert(slot.local).second)
      return;
    if (mustBePrivate(slot.local)) {
      const Operand opCount = intConstant(static_cast<int64_t>(variant_.ops.size()));
      builder_.expect(builder_.call(Overload::MayBeReadOnlyBy, {value, opCount}, slot.span),
                      boolConstant(true), slot.span);
    }
    if (variant_.roots.size() > maxProbingRoots)
      return;
    for (const auto& [index, op] : llvm::enumerate(variant_.ops))
      if (!isPlaced(op) &&
          llvm::any_of(op.operands, [&](const Slot& each) { return each.local == slot.local; }))
        probe(index, slot.local, value);
  }

  /// Declines unless some reader of `value` matches op `index` and what hangs on it, whatever the ops placed
  /// so far are. The answer depends on the value alone, so all its readers share one search.
  ///
  /// A probe must pass wherever the real match could, so it may only ask less: it starts with nothing but
  /// `value` bound, does not enter ops that are placed, and skips the steps and guards that read anything
  /// else.
  void probe(unsigned index, LocalId local, const Operand& value) {
    const Span span = variant_.ops[index].span;
    const std::vector<Operand> key{value, intConstant(shortcuts_->probeCount++)};
    const auto tryReaders = [&] {
      ExpressionLowering locals = locals_.nested(variant_);
      locals.bind(local, value);
      PatternLowering part(variant_, builder_, locals, shortcuts_);
      part.prober_ = this;
      part.probed_ = local;
      part.matchAmongReaders(index, value);
      part.testReadyGuards();
      builder_.call(Overload::PassProbe, key, span);
      builder_.add(Statement::Leave);
    };
    builder_.branch(
        builder_.call(Overload::StartProbe, key, span),
        [&] { builder_.enclose(Statement::Search, [&] { builder_.enclose(Statement::Try, tryReaders); }); },
        [] {});
    builder_.expect(builder_.call(Overload::HasPassedProbe, key, span), boolConstant(true), span);
  }

  /// A step may bind what an earlier one waits for, so the search starts over after each.
  void runReadySteps() {
    auto isReady = [&](const PendingStep& pending) {
      const bool isOwnLine = llvm::is_contained({Purpose::Binding, Purpose::Guard}, pending.step->purpose);
      return (runsOwnLines_ || !isOwnLine) &&
             llvm::all_of(pending.freeLocals, [&](LocalId local) { return locals_.find(local) != nullptr; });
    };
    for (auto next = llvm::find_if(pendingSteps_, isReady); next != pendingSteps_.end();
         next = llvm::find_if(pendingSteps_, isReady)) {
      const check::Step& step = *next->step;
      pendingSteps_.erase(next);
      const auto purpose = builder_.serve(step.purpose);
      if (step.isChoice)
        locals_.bind(*step.local, builder_.choose(locals_.lower(step.value), step.value.span));
      else if (step.local)
        bind(*step.local, locals_.lower(step.value), step.value.span);
      else
        locals_.require(step.value);
    }
  }

  const check::Variant& variant_;
  FunctionBuilder& builder_;
  ExpressionLowering& locals_;
  Shortcuts* shortcuts_;
  std::vector<PendingStep> pendingSteps_;
  bool runsOwnLines_ = false;
  std::vector<PendingStar> pendingStars_;
  /// The values among whose readers an op has been looked for.
  llvm::SmallDenseSet<LocalId> searched_;
  /// In a probe: the lowering that it serves, and the value that it starts from.
  const PatternLowering* prober_ = nullptr;
  std::optional<LocalId> probed_;
};

} // namespace

void lowerPattern(const check::Rule& rule, Shortcuts& shortcuts, const check::Variant& variant,
                  unsigned anchor, const Operand& root, FunctionBuilder& builder,
                  ExpressionLowering& locals) {
  const auto purpose = builder.serve(Purpose::Structure);
  PatternLowering(variant, builder, locals, &shortcuts).run(rule, anchor, root);
}

void lowerElementPattern(const check::Variant& variant, const Operand& element, FunctionBuilder& builder,
                         ExpressionLowering& locals) {
  PatternLowering(variant, builder, locals, nullptr).runOnElement(element);
}

} // namespace rulec::plan
