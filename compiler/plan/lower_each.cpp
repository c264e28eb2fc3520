// Each element takes the first alternative, and the first way, in which it matches. `Leave` ends the search
// there, so a later failure never comes back to an element, and the time stays linear in their number. An
// attempt adds to the lists only once it has matched.
#include "compiler/plan/lower_each.h"

#include "compiler/plan/lower_pattern.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace rulec::plan {
namespace {

using check::LocalId;
using check::OpPattern;
using check::Slot;

class EachLowering {
public:
  EachLowering(const check::EachPattern& each, const check::Variant& outer, FunctionBuilder& builder,
               ExpressionLowering& locals)
      : each_(each), outer_(outer), builder_(builder), locals_(locals), span_(each.span) {}

  void matchStar() {
    startLists();
    builder_.forEach(bound(each_.list), span_, [&](const Operand& element) {
      builder_.enclose(Statement::Search, [&] {
        gather(element, std::nullopt);
        giveUp();
      });
    });
    finishLists();
  }

  Operand matchReaders() {
    const Operand source = bound(each_.readers->source);
    const Operand lead = bound(each_.readers->lead);
    const bool readsList = source.type.is(Type::List);
    if (!readsList)
      require(builder_.call(Overload::MayListReaders, {}, span_));
    builder_.call(Overload::WatchReaders, {}, span_);
    {
      const auto purpose = builder_.serve(Purpose::Shortcut);
      readsList ? leaveToFirstElement(source, lead) : leaveToEarlierLead(source, lead);
    }
    startLists();
    members_ = builder_.startList(span_);
    const Operand candidates = readsList ? source : candidatesFor(source);
    builder_.forEach(candidates, span_, [&](const Operand& each) {
      builder_.enclose(Statement::Search,
                       [&] { readsList ? gatherFirstReaderOf(each) : gather(each, source); });
    });
    finishLists();
    Operand members = builder_.finishList(*members_, Type::list(Type::Value), span_);
    require(builder_.call(Overload::IsLeadOf, {lead, members}, span_));
    return members;
  }

private:
  using OnMatch = llvm::function_ref<void(const check::Variant&, ExpressionLowering&)>;

  Operand bound(LocalId local) const { return *locals_.find(local); }
  void require(const Operand& test) { builder_.expect(test, boolConstant(true), span_); }

  void giveUp() {
    const auto purpose = builder_.serve(Purpose::Unmatched);
    require(boolConstant(false));
  }

  void startLists() {
    for (const LocalId list : llvm::make_second_range(each_.gathered))
      buffers_[list] = builder_.startList(span_);
    for (const LocalId list : {each_.nodes, each_.innerResults})
      buffers_[list] = builder_.startList(span_);
  }

  void finishLists() {
    for (const auto& [list, buffer] : buffers_)
      locals_.bind(list, builder_.finishList(buffer, locals_.typeOf(list), span_));
  }

  Operand candidatesFor(const Operand& value) {
    const Operand distances = intConstant(static_cast<int64_t>(each_.readers->distances));
    return builder_.call(Overload::ValuesBehind, {value, distances}, span_);
  }

  void gatherFirstReaderOf(const Operand& value) {
    builder_.forEach(candidatesFor(value), span_, [&](const Operand& each) { gather(each, value); });
    giveUp();
  }

  /// Leaves the enclosing `Search`, after `onMatch`, if the element matches. `read` is what a reader must
  /// read.
  void tryElement(const Operand& element, const std::optional<Operand>& read, OnMatch onMatch) {
    for (const check::Variant& variant : each_.variants) {
      builder_.enclose(Statement::Try, [&] {
        ExpressionLowering inner = locals_.nested(variant);
        for (const LocalId local : variant.given)
          inner.bind(local, local == each_.readers->read ? *read : bound(local));
        lowerElementPattern(variant, element, builder_, inner);
        if (read)
          requireOwnOps(variant, inner);
        onMatch(variant, inner);
        builder_.add(Statement::Leave);
      });
    }
  }

  /// The nodes that an element has matched, and their results that must be private.
  void listOps(const check::Variant& variant, const ExpressionLowering& inner, const Operand& nodes,
               const Operand& innerResults) {
    for (const OpPattern& op : variant.ops) {
      builder_.appendTo(nodes, *inner.find(op.node), span_);
      for (const Slot& result : op.results) {
        const bool isInner = result.local == variant.subject ? !each_.readers : variant.reads(result.local);
        if (isInner && !op.isShared && result.kind == Slot::One)
          builder_.appendTo(innerResults, *inner.find(result.local), span_);
        else if (isInner && !op.isShared && result.kind == Slot::Star)
          builder_.appendAllTo(innerResults, *inner.find(result.local), span_);
      }
    }
    for (const check::EachPattern& each : variant.eachPatterns) {
      builder_.appendAllTo(nodes, *inner.find(each.nodes), span_);
      builder_.appendAllTo(innerResults, *inner.find(each.innerResults), span_);
    }
  }

  /// A reader is left out if it is another root of the pattern, or if its inner results are read elsewhere.
  void requireOwnOps(const check::Variant& variant, const ExpressionLowering& inner) {
    const Operand node = *inner.find(variant.ops[*variant.producerOf(*variant.subject)].node);
    for (const unsigned root : outer_.roots)
      if (!outer_.isLead(outer_.ops[root]))
        builder_.expect(builder_.call(Overload::SameNode, {bound(outer_.ops[root].node), node}, span_),
                        boolConstant(false), span_);
    if (variant.ops.size() == 1 && variant.eachPatterns.empty())
      return;
    const auto purpose = builder_.serve(Purpose::Exclusivity);
    const Operand nodes = builder_.startList(span_);
    const Operand results = builder_.startList(span_);
    listOps(variant, inner, nodes, results);
    require(builder_.call(Overload::AreReadOnlyBy,
                          {builder_.finishList(results, Type::list(Type::Value), span_),
                           builder_.finishList(nodes, Type::list(Type::Node), span_)},
                          span_));
  }

  void gather(const Operand& element, const std::optional<Operand>& read) {
    tryElement(element, read, [&](const check::Variant& variant, ExpressionLowering& inner) {
      listOps(variant, inner, buffers_[each_.nodes], buffers_[each_.innerResults]);
      for (const auto& [local, list] : each_.gathered)
        builder_.appendTo(buffers_[list], *inner.find(local), span_);
      if (members_)
        builder_.appendTo(*members_, element, span_);
    });
  }

  /// Declines if the first of `candidates` that is a member is not the lead.
  void leaveToFirstOf(const Operand& candidates, const Operand& read, const Operand& lead) {
    const Operand goesOn = builder_.declare(boolConstant(true));
    builder_.enclose(Statement::Search, [&] {
      builder_.forEach(candidates, span_, [&](const Operand& candidate) {
        tryElement(candidate, read, [&](const check::Variant& /*variant*/, ExpressionLowering& /*inner*/) {
          builder_.assign(goesOn, builder_.call(Overload::SameValue, {candidate, lead}, span_));
        });
      });
    });
    require(goesOn);
  }

  void leaveToEarlierLead(const Operand& source, const Operand& lead) {
    const auto shortcut = [&] {
      leaveToFirstOf(builder_.call(Overload::EarlierLeads, {source, lead}, span_), source, lead);
      builder_.call(Overload::NoteLead, {source, lead}, span_);
    };
    builder_.branch(builder_.call(Overload::HasManyReaders, {source}, span_), shortcut, [] {});
  }

  void leaveToFirstElement(const Operand& source, const Operand& lead) {
    const Operand first = builder_.call(Overload::ListAt, {source, intConstant(0)}, span_, Type::Value);
    const Operand producer = builder_.call(Overload::Producer, {first}, span_);
    builder_.branch(
        builder_.call(Overload::IsWide, {producer}, span_),
        [&] { leaveToFirstOf(candidatesFor(first), first, lead); }, [] {});
  }

  const check::EachPattern& each_;
  const check::Variant& outer_;
  FunctionBuilder& builder_;
  ExpressionLowering& locals_;
  Span span_;
  llvm::MapVector<LocalId, Operand> buffers_;
  /// The readers that have matched.
  std::optional<Operand> members_;
};

} // namespace

void lowerStar(const check::EachPattern& each, const check::Variant& variant, FunctionBuilder& builder,
               ExpressionLowering& locals) {
  EachLowering(each, variant, builder, locals).matchStar();
}

Operand lowerReaders(const check::EachPattern& each, const check::Variant& variant, FunctionBuilder& builder,
                     ExpressionLowering& locals) {
  return EachLowering(each, variant, builder, locals).matchReaders();
}

} // namespace rulec::plan
