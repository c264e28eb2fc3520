// A match starts at one root and walks from operands to their producers. An op that this does not reach is
// found among the readers of a value that is already bound. Each step of the pattern runs as soon as the
// locals it reads are bound, so that a choice is given up early.
#include "compiler/plan/lower_pattern.h"

#include <llvm/ADT/MapVector.h>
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
  llvm::StringRef count;
  llvm::StringRef one;
  llvm::StringRef optional;
  llvm::StringRef between;
  /// What the primitives take after the positions.
  std::vector<Operand> extra;
  std::vector<Name> named;
};

class PatternLowering {
public:
  PatternLowering(const check::Variant& variant, FunctionBuilder& builder, ExpressionLowering& locals)
      : variant_(variant), builder_(builder), locals_(locals) {
    for (const check::Step& step : variant.steps)
      pendingSteps_.push_back(pend(step));
  }

  void run(const check::Rule& rule, unsigned anchor, const Operand& root) {
    matchOp(anchor, root, false);
    do
      bindStars();
    while (matchReader());

    std::vector<Operand> matched{root};
    for (const auto& [index, op] : llvm::enumerate(variant_.ops))
      if (index != anchor)
        matched.push_back(*locals_.find(op.node));
    Operand all = builder_.makeList(Type::list(Type::Node), std::move(matched), rule.span);
    if (!variant_.eachPatterns.empty()) {
      const Operand buffer = builder_.startList(rule.span);
      appendAll(buffer, all, rule.span);
      for (const check::EachPattern& each : variant_.eachPatterns)
        appendAll(buffer, *locals_.find(each.nodes), rule.span);
      all = builder_.finishList(buffer, all.type, rule.span);
    }
    locals_.bind(rule.matched, all);
    runReadySteps();
  }

private:
  void appendAll(const Operand& buffer, const Operand& list, Span span) {
    builder_.forEach(list, span, [&](const Operand& element) { builder_.appendTo(buffer, element, span); });
  }

  /// Matches the variant against one element of a star, and adds what it matched to the two buffers.
  void matchElement(const Operand& element, const Operand& nodes, const Operand& innerResults, Span span) {
    locals_.bind(*variant_.subject, element);
    matchProducer({Slot::One, *variant_.subject, span});
    runReadySteps();
    bindStars();
    for (const OpPattern& op : variant_.ops) {
      builder_.appendTo(nodes, *locals_.find(op.node), span);
      if (!op.isShared)
        builder_.appendTo(innerResults, *locals_.find(op.results.front().local), span);
    }
    for (const check::EachPattern& each : variant_.eachPatterns) {
      appendAll(nodes, *locals_.find(each.nodes), span);
      appendAll(innerResults, *locals_.find(each.innerResults), span);
    }
  }

  void matchEach(const check::EachPattern& each) {
    const Span span = each.span;
    llvm::MapVector<LocalId, Operand> buffers;
    for (const LocalId list : llvm::make_second_range(each.gathered))
      buffers[list] = builder_.startList(span);
    for (const LocalId list : {each.nodes, each.innerResults})
      buffers[list] = builder_.startList(span);

    auto tryVariant = [&](const check::Variant& variant, const Operand& element) {
      ExpressionLowering inner = locals_.nested(variant);
      PatternLowering(variant, builder_, inner)
          .matchElement(element, buffers[each.nodes], buffers[each.innerResults], span);
      for (const auto& [local, list] : each.gathered)
        builder_.appendTo(buffers[list], *inner.find(local), span);
      builder_.add(Statement::Leave);
    };
    builder_.forEach(Operand(*locals_.find(each.list)), span, [&](const Operand& element) {
      builder_.enclose(Statement::Search, [&] {
        for (const check::Variant& variant : each.variants)
          builder_.enclose(Statement::Try, [&] { tryVariant(variant, element); });
        builder_.expect(boolConstant(false), boolConstant(true), span);
      });
    });
    for (const auto& [list, buffer] : buffers)
      locals_.bind(list, builder_.finishList(buffer, locals_.typeOf(list), span));
  }
  void matchOp(unsigned index, const Operand& node, bool resultIsBound) {
    const OpPattern& op = variant_.ops[index];
    testOp(op, node);
    if (llvm::is_contained(variant_.roots, index))
      for (const unsigned other : variant_.roots)
        if (const Operand* otherNode = locals_.find(variant_.ops[other].node))
          builder_.expect(builder_.call("$sameNode", {*otherNode, node}, op.span), boolConstant(false),
                          op.span);
    locals_.bind(op.node, node);

    testResultCount(op, node);
    if (!resultIsBound || op.results.size() > 1 || op.results[0].kind != Slot::One)
      bindSlots(op.results,
                {node, "$resultCount", "$resultAt", "$optionalResultAt", "$resultsBetween", {}, {}});
    const Operand order = op.mayCommute
                              ? builder_.choose(builder_.call("$operandOrders", {node}, op.span), op.span)
                              : intConstant(0);
    bindSlots(
        op.operands,
        {node, "$operandCount", "$operandAt", "$optionalOperandAt", "$operandsBetween", {order}, op.named});

    for (const Slot& operand : op.operands)
      matchProducer(operand);
    runReadySteps();
  }

  void testOp(const OpPattern& op, const Operand& node) {
    if (op.ops.empty())
      return builder_.expect(builder_.call("$isOp", {node}, op.span), boolConstant(true), op.span);
    std::vector<Operand> names;
    for (const Name name : op.ops)
      names.push_back(constant(Type::Op, name));
    builder_.expect(builder_.call("$op", {node}, op.span), names, op.span);
  }

  void testResultCount(const OpPattern& op, const Operand& node) {
    if (countOf(op.results, Slot::Star) > 0)
      return;
    std::vector<Operand> counts;
    for (size_t count = countOf(op.results, Slot::One); count <= op.results.size(); ++count)
      counts.push_back(intConstant(static_cast<int64_t>(count)));
    builder_.expect(builder_.call("$resultCount", {node}, op.span), counts, op.span);
  }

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
        position = position.variable ? builder_.call("$offset", {position, intConstant(1)}, slot.span)
                                     : intConstant(fromWord<int64_t>(position.word) + 1);
    }
  }

  /// Returns where the star ends. Listing its values waits until the rest has matched, since doing so for
  /// every split would take quadratic time.
  Operand placeStar(const Slot& slot, llvm::ArrayRef<Slot> following, const Operand& begin,
                    const SlotList& list) {
    const std::vector<Operand> room{begin, builder_.call(list.count, {list.node}, slot.span),
                                    intConstant(static_cast<int64_t>(countOf(following, Slot::One)))};
    Operand end = countOf(following, Slot::Star) > 0
                      ? builder_.choose(builder_.call("$starEnds", room, slot.span), slot.span)
                      : builder_.call("$lastStarEnd", room, slot.span);
    pendingStars_.emplace_back([=, this] {
      std::vector<Operand> arguments{list.node, begin, end};
      llvm::append_range(arguments, list.extra);
      if (!list.extra.empty()) {
        std::vector<Operand> names;
        for (const Name name : list.named)
          names.push_back(constant(Type::Op, name));
        arguments.push_back(builder_.makeList(Type::list(Type::Op), std::move(names), slot.span));
      }
      bind(slot.local, builder_.call(list.between, std::move(arguments), slot.span), slot.span);
      matchProducer(slot);
      for (const check::EachPattern& each : variant_.eachPatterns)
        if (each.list == slot.local)
          matchEach(each);
    });
    return end;
  }

  void bindStars() {
    while (!pendingStars_.empty()) {
      for (const std::function<void()>& bindStar : std::exchange(pendingStars_, {})) {
        bindStar();
        runReadySteps();
      }
    }
  }

  void bind(LocalId local, const Operand& value, Span span) {
    const Operand* earlier = locals_.find(local);
    if (!earlier)
      return locals_.bind(local, value);
    const llvm::StringRef same = value.type.is(Type::Value)  ? "$sameValue"
                                 : value.type.is(Type::List) ? "$sameValues"
                                                             : "$sameOptionalValue";
    builder_.expect(builder_.call(same, {*earlier, value}, span), boolConstant(true), span);
  }

  /// One of the values in a bound slot.
  Operand anyValueOf(const Slot& slot) {
    Operand bound = *locals_.find(slot.local);
    if (bound.type.is(Type::List))
      return builder_.call("[]", {bound, intConstant(0)}, slot.span, Type::Value);
    return bound.type.is(Type::Optional) ? builder_.call("$unwrap", {bound}, slot.span, Type::Value) : bound;
  }

  void matchProducer(const Slot& slot) {
    const std::optional<unsigned> producer = variant_.producerOf(slot.local);
    if (producer && locals_.find(slot.local) && !locals_.find(variant_.ops[*producer].node))
      matchOp(*producer, builder_.call("$producer", {anyValueOf(slot)}, slot.span), true);
  }

  bool mustBeConstant(LocalId local) const {
    return llvm::any_of(variant_.steps, [&](const check::Step& step) {
      return step.value.calls("is_const") && step.value.operands[0].kind == Expr::Local &&
             variant_.resolve(step.value.operands[0].local) == local;
    });
  }

  Operand chooseReader(const Operand& value, Span span) {
    const Operand batch = builder_.choose(builder_.call("$readerBatches", {value}, span), span);
    return builder_.choose(builder_.call("$readers", {value, batch}, span), span);
  }

  /// Matches one more op, if any is left. Constants are the last resort for finding it, since the op may
  /// read an equal one instead.
  bool matchReader() {
    for (const bool viaConstant : {false, true}) {
      for (const auto& [index, op] : llvm::enumerate(variant_.ops)) {
        for (const Slot& operand : op.operands) {
          if (locals_.find(op.node) || !locals_.find(operand.local) ||
              mustBeConstant(operand.local) != viaConstant)
            continue;
          matchOp(index, chooseReader(anyValueOf(operand), op.span), false);
          return true;
        }
      }
    }
    return false;
  }

  void runReadySteps() {
    auto isReady = [&](const PendingStep& pending) {
      return llvm::all_of(pending.freeLocals, [&](LocalId local) { return locals_.find(local) != nullptr; });
    };
    for (auto next = llvm::find_if(pendingSteps_, isReady); next != pendingSteps_.end();
         next = llvm::find_if(pendingSteps_, isReady)) {
      const check::Step& step = *next->step;
      pendingSteps_.erase(next);
      if (step.local)
        bind(*step.local, locals_.lower(step.value), step.value.span);
      else
        locals_.require(step.value);
    }
  }

  const check::Variant& variant_;
  FunctionBuilder& builder_;
  ExpressionLowering& locals_;
  std::vector<PendingStep> pendingSteps_;
  std::vector<std::function<void()>> pendingStars_;
};

} // namespace

void lowerPattern(const check::Rule& rule, const check::Variant& variant, unsigned anchor,
                  const Operand& root, FunctionBuilder& builder, ExpressionLowering& locals) {
  PatternLowering(variant, builder, locals).run(rule, anchor, root);
}

} // namespace rulec::plan
