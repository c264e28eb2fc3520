// The steps that `before` patterns are made of.
#pragma once

#include "runtime/engine/builtins/optionals.h"

#include <algorithm>

namespace rulec::builtins {

using Attributes = List<const Attribute*>;

inline Name opOf(Node* node) { return node->op(); }
inline bool isOp(Node* node) { return node->isOp(); }
inline int64_t operandCount(Node* node) { return static_cast<int64_t>(node->operands().size()); }
inline int64_t resultCount(Node* node) { return static_cast<int64_t>(node->results().size()); }

/// Declines if the value comes from an enclosing graph.
inline std::optional<Node*> producerOf(MatchContext& cx, Value* value) {
  return value->producer()->graph() == &cx.graph() ? std::optional(value->producer()) : std::nullopt;
}
/// The ops of this graph that read a value come in batches that double in size, so that a match with an
/// early reader does not pay for listing them all.
List<int64_t> readerBatches(MatchContext& cx, Value* value);
List<Node*> readersOf(MatchContext& cx, Value* value, int64_t batch);
bool isReadOnlyBy(Value* value, List<Node*> nodes);
bool areReadOnlyBy(List<Value*> values, List<Node*> nodes);

/// Up to this many readers of a value, or slots of a node, a search costs less than the shortcuts around it.
inline constexpr int64_t fewNeighbours = 16;
inline bool hasManyReaders(Value* value) { return value->useCount() > fewNeighbours; }
inline bool isWide(Node* node) { return std::max(operandCount(node), resultCount(node)) > fewNeighbours; }
/// Whether `isReadOnlyBy` can hold for that many nodes.
bool mayBeReadOnlyBy(Value* value, int64_t nodeCount);
/// Whether the probe has yet to run; see `MatchMemo`. It fails unless `passProbe` follows. A constant passes
/// unprobed, since an op may read an equal one instead.
bool startProbe(MatchContext& cx, Value* value, int64_t probe);
void passProbe(MatchContext& cx, Value* value, int64_t probe);
bool hasPassedProbe(MatchContext& cx, Value* value, int64_t probe);

/// The orders to try the operands in: 0 is as written, and 1 swaps the two of a commutative op.
List<int64_t> operandOrders(MatchContext& cx, Node* node);

/// An absent operand stands for its default, as a constant.
std::optional<Value*> defaultOperand(MatchContext& cx, Node* node, int64_t position);
inline std::optional<Value*> operandAt(MatchContext& cx, Node* node, int64_t position, int64_t order) {
  Value* operand = node->operand(position ^ order);
  return operand ? operand : defaultOperand(cx, node, position);
}
Opt<Value*> optionalOperandAt(MatchContext& cx, Node* node, int64_t position, int64_t order);
/// Those that are absent or `named` become gaps, so that the others keep their positions.
List<Value*> operandsBetween(MatchContext& cx, Node* node, int64_t begin, int64_t end, int64_t order,
                             List<Name> named);
int64_t operandCountBetween(Node* node, int64_t begin, int64_t end, int64_t order, List<Name> named);

inline std::optional<Value*> resultAt(Node* node, int64_t position) {
  return position < resultCount(node) ? std::optional(node->result(position)) : std::nullopt;
}
Opt<Value*> optionalResultAt(MatchContext& cx, Node* node, int64_t position);
List<Value*> resultsBetween(MatchContext& cx, Node* node, int64_t begin, int64_t end);
inline int64_t resultCountBetween(Node* /*node*/, int64_t begin, int64_t end) { return end - begin; }

/// Where a star that starts at `begin` may end, among `count` slots of which `reserved` must follow it.
List<int64_t> starEnds(MatchContext& cx, int64_t begin, int64_t count, int64_t reserved);
inline std::optional<int64_t> lastStarEnd(int64_t begin, int64_t count, int64_t reserved) {
  if (reserved == 0)
    return std::max(begin, count);
  return count - reserved >= begin ? std::optional(count - reserved) : std::nullopt;
}
/// The end of a star of results that starts at `begin`, and that `next` follows.
inline std::optional<int64_t> starEndAt(Value* next, int64_t begin) {
  const auto position = static_cast<int64_t>(next->position());
  return position >= begin ? std::optional(position) : std::nullopt;
}
inline int64_t offset(int64_t position, int64_t distance) { return position + distance; }
inline bool isGap(MatchContext& cx, Value* value) { return value == cx.gap(); }

namespace untyped {
std::optional<Word> argument(MatchContext& cx, Node* node, Name name, ArgumentKind kind);
} // namespace untyped

bool isGiven(Node* node, Name name);
bool isGivenOrHasDefault(Node* node, Name name);
template <typename Result>
std::optional<Result> argument(MatchContext& cx, Node* node, Name name, ArgumentKind kind) {
  const std::optional<Word> word = untyped::argument(cx, node, name, kind);
  return word ? std::optional(fromWord<Result>(*word)) : std::nullopt;
}
/// The constant operand itself, so that a rule which forwards it makes no copy.
std::optional<Value*> constantArgument(MatchContext& cx, Node* node, Name name);
/// `number` as the argument would store it.
double asStored(MatchContext& cx, Node* node, Name name, double number);
double asElementOf(const Tensor* tensor, double number);

bool otherOperandsAreDefault(MatchContext& cx, Node* node, int64_t begin, List<Name> named);
bool otherAttributesAreDefault(MatchContext& cx, Node* node, List<Name> named);
Attributes otherAttributes(MatchContext& cx, Node* node, List<Name> named);
bool equalAttributes(Attributes a, Attributes b);

inline bool equalOptionalValues(Opt<Value*> a, Opt<Value*> b) {
  return sameValue(unwrap(a).value_or(nullptr), unwrap(b).value_or(nullptr));
}
inline bool equalValueLists(List<Value*> a, List<Value*> b) {
  return std::ranges::equal(a.array(), b.array(), sameValue);
}

bool isFilledWithInt(const Tensor* tensor, int64_t number);
bool isFilledWithFloat(const Tensor* tensor, double number);
bool isFilledWithNearly(const Tensor* tensor, double number, double tolerance);

} // namespace rulec::builtins
