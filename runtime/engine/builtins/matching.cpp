#include "runtime/engine/builtins/matching.h"

#include "runtime/engine/builtins/lists.h"
#include "runtime/engine/rewrite/match_memo.h"
#include "runtime/ir/arguments.h"
#include "runtime/kernels/elements.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace rulec::builtins {
namespace {

constexpr size_t firstBatchSize = 16;

const Parameter* parameterOf(const Node& node, Name name) {
  return node.schema ? node.schema->find(name) : nullptr;
}

const Parameter* operandParameter(const Node& node, size_t position) {
  return node.schema ? node.schema->operandAt(position) : nullptr;
}

bool isNamed(const Parameter* parameter, List<Name> named) {
  return parameter &&
         llvm::any_of(named, [&](Name name) { return name == parameter->name || name == parameter->alias; });
}

bool isNamed(const Node& node, const Attribute& attribute, List<Name> named) {
  return llvm::is_contained(named, attribute.name) || isNamed(parameterOf(node, attribute.name), named);
}

Value* namedOperand(const Node& node, Name name) {
  const Parameter* parameter = parameterOf(node, name);
  return parameter && parameter->storage == Storage::Operand ? node.operand(parameter->position) : nullptr;
}

/// What the node has or would have for a parameter, as a constant.
std::optional<Value*> stageDefault(MatchContext& cx, Node& node, const Parameter& parameter) {
  const auto tensor = readArgumentAs<const Tensor*>(node, parameter.name, ArgumentKind::Tensor, cx.scratch());
  return tensor ? std::optional(cx.stageConstant(**tensor)) : std::nullopt;
}

Value* unnamedOperand(const Node& node, int64_t position, int64_t order, List<Name> named) {
  return isNamed(operandParameter(node, position), named) ? nullptr : node.operand(position ^ order);
}

/// Null unless the node's lists are worth keeping.
MatchMemo::Lists* keptListsOf(MatchContext& cx, Node* node) {
  return isWide(node) && node->isLive() ? &cx.memo().listsOf(*node) : nullptr;
}

bool haveNoReaderBut(llvm::ArrayRef<Value*> values, List<Node*> nodes) {
  const llvm::SmallPtrSet<const Node*, fewNeighbours> allowed(llvm::from_range, nodes.array());
  return llvm::all_of(values, [&](const Value* value) {
    return value->constant ||
           llvm::all_of(value->uses(), [&](const Use& use) { return allowed.contains(use.user()); });
  });
}

// The usual answers need no frame, so the rest of these stays out of line.

[[gnu::noinline]] bool areOperandsDefault(MatchContext& cx, const Node& node, size_t begin,
                                          List<Name> named) {
  for (size_t position = begin; position < node.operands().size(); ++position) {
    const Parameter* parameter = operandParameter(node, position);
    if (!node.operand(position) || isNamed(parameter, named))
      continue;
    if (!parameter || !parameter->hasDefault() || !isAtDefault(node, *parameter, cx.scratch()))
      return false;
  }
  return true;
}

[[gnu::noinline]] bool areAttributesDefault(MatchContext& cx, const Node& node, List<Name> named) {
  return llvm::all_of(node.attributes(), [&](const Attribute& attribute) {
    const Parameter* parameter = parameterOf(node, attribute.name);
    return isNamed(node, attribute, named) || (parameter && parameter->storage == Storage::Attribute &&
                                               isAtDefault(node, *parameter, cx.scratch()));
  });
}

[[gnu::noinline]] std::optional<Word> convertedArgument(MatchContext& cx, Node* node, Name name,
                                                        ArgumentKind kind) {
  MatchMemo::Lists* kept = kind == ArgumentKind::Ints ? keptListsOf(cx, node) : nullptr;
  if (!kept)
    return readArgument(*node, name, kind, cx.scratch());
  for (const auto& [keptName, word] : kept->intArguments)
    if (keptName == name)
      return word;
  const std::optional<Word> word = readArgument(*node, name, kind, kept->arena);
  if (word)
    kept->intArguments.emplace_back(name, *word);
  return word;
}

/// Unlike the standard search, it is not unrolled, which would cost more than the few elements do.
template <typename T> bool isAmong(T element, List<T> few) {
  for (const T each : few) // NOLINT(readability-use-anyofallof)
    if (each == element)
      return true;
  return false;
}

} // namespace

List<int64_t> readerBatches(MatchContext& cx, Value* value) {
  return List<int64_t>::generate(cx.scratch(), 1 + std::bit_width(value->useCount() / firstBatchSize),
                                 [](size_t batch) { return static_cast<int64_t>(batch); });
}

List<Node*> readersOf(MatchContext& cx, Value* value, int64_t batch) {
  const size_t end = std::min(firstBatchSize << batch, value->useCount());
  const size_t begin = batch == 0 ? 0 : firstBatchSize << (batch - 1);
  if (!cx.spend(end))
    return {};
  llvm::SmallVector<Node*, firstBatchSize> readers;
  auto use = value->uses().begin();
  for (size_t position = 0; position < end; ++position, ++use)
    if (position >= begin && use->user()->isOp() && use->user()->graph() == &cx.graph())
      readers.push_back(use->user());
  return List<Node*>::copy(cx.scratch(), readers);
}

bool areReadOnlyBy(List<Value*> values, List<Node*> nodes) { return haveNoReaderBut(values.array(), nodes); }

bool isReadOnlyBy(Value* value, List<Node*> nodes) {
  if (nodes.size() > fewNeighbours)
    return haveNoReaderBut(value, nodes);
  return value->constant ||
         llvm::all_of(value->uses(), [&](const Use& use) { return isAmong(use.user(), nodes); });
}

bool mayBeReadOnlyBy(Value* value, int64_t nodeCount) {
  llvm::SmallPtrSet<const Node*, 8> readers;
  return value->constant || llvm::all_of(value->uses(), [&](const Use& use) {
           readers.insert(use.user());
           return std::cmp_less_equal(readers.size(), nodeCount);
         });
}

bool startProbe(MatchContext& cx, Value* value, int64_t probe) {
  std::optional<bool>& answer = cx.memo().answerTo(probe, *value, cx.graph());
  if (answer)
    return false;
  answer = value->constant != nullptr;
  return !value->constant;
}

void passProbe(MatchContext& cx, Value* value, int64_t probe) {
  cx.memo().answerTo(probe, *value, cx.graph()) = true;
}

bool hasPassedProbe(MatchContext& cx, Value* value, int64_t probe) {
  return cx.memo().answerTo(probe, *value, cx.graph()) == true;
}

List<int64_t> operandOrders(MatchContext& cx, Node* node) {
  if (!cx.spend(1))
    return {};
  const bool canSwap = node->schema && node->schema->isCommutative && operandCount(node) == 2 &&
                       node->operand(0) != node->operand(1);
  // Each has its length first.
  static constexpr Word asWritten[] = {Word{1}, Word{0}};
  static constexpr Word both[] = {Word{2}, Word{0}, Word{1}};
  return fromWord<List<int64_t>>(toWord(canSwap ? +both : +asWritten));
}

std::optional<Value*> defaultOperand(MatchContext& cx, Node* node, int64_t position) {
  const Parameter* parameter = operandParameter(*node, position);
  return parameter && parameter->hasDefault() ? stageDefault(cx, *node, *parameter) : std::nullopt;
}

Opt<Value*> optionalOperandAt(MatchContext& cx, Node* node, int64_t position, int64_t order) {
  Value* operand = node->operand(position ^ order);
  return operand ? some(cx, operand) : Opt<Value*>();
}

List<Value*> operandsBetween(MatchContext& cx, Node* node, int64_t begin, int64_t end, int64_t order,
                             List<Name> named) {
  const auto listIn = [&](Arena& arena) {
    return List<Value*>::generate(arena, operandCountBetween(node, begin, end, order, named), [&](size_t i) {
      Value* operand = unnamedOperand(*node, begin + static_cast<int64_t>(i), order, named);
      return operand ? operand : cx.gap();
    });
  };
  const bool isAll = begin == 0 && end == operandCount(node) && order == 0;
  MatchMemo::Lists* kept = isAll ? keptListsOf(cx, node) : nullptr;
  if (!kept || llvm::any_of(named, [&](Name name) { return namedOperand(*node, name); }))
    return listIn(cx.scratch());
  if (!kept->operands)
    kept->operands = listIn(kept->arena);
  return *kept->operands;
}

int64_t operandCountBetween(Node* node, int64_t begin, int64_t end, int64_t order, List<Name> named) {
  if (end >= operandCount(node))
    while (end > begin && !unnamedOperand(*node, end - 1, order, named))
      --end;
  return end - begin;
}

Opt<Value*> optionalResultAt(MatchContext& cx, Node* node, int64_t position) {
  const std::optional<Value*> result = resultAt(node, position);
  return result && !(*result)->isOmitted ? some(cx, *result) : Opt<Value*>();
}

List<Value*> resultsBetween(MatchContext& cx, Node* node, int64_t begin, int64_t end) {
  const auto listIn = [&](Arena& arena) {
    return List<Value*>::generate(arena, end - begin, [&](size_t i) { return node->result(begin + i); });
  };
  MatchMemo::Lists* kept = end - begin == resultCount(node) ? keptListsOf(cx, node) : nullptr;
  if (!kept)
    return listIn(cx.scratch());
  if (!kept->results)
    kept->results = listIn(kept->arena);
  return *kept->results;
}

List<int64_t> starEnds(MatchContext& cx, int64_t begin, int64_t count, int64_t reserved) {
  const List<int64_t> ends = rangeFrom(cx, begin, count - reserved + 1).value_or(List<int64_t>());
  return cx.spend(ends.size()) ? ends : List<int64_t>();
}

std::optional<Word> untyped::argument(MatchContext& cx, Node* node, Name name, ArgumentKind kind) {
  if (const Attribute* attribute = node->attribute(name); attribute && attribute->kind == kind)
    if (const Parameter* parameter = parameterOf(*node, name);
        parameter && parameter->name == name && parameter->storage == Storage::Attribute)
      return attribute->value;
  return convertedArgument(cx, node, name, kind);
}

bool isGiven(Node* node, Name name) { return hasArgument(*node, name); }

bool isGivenOrHasDefault(Node* node, Name name) {
  const Parameter* parameter = parameterOf(*node, name);
  return hasArgument(*node, name) || (parameter && parameter->hasDefault());
}

std::optional<Value*> constantArgument(MatchContext& cx, Node* node, Name name) {
  if (Value* operand = namedOperand(*node, name))
    return operand->constant ? std::optional(operand) : std::nullopt;
  const Parameter* parameter = parameterOf(*node, name);
  return parameter ? stageDefault(cx, *node, *parameter) : std::nullopt;
}

double asStored(MatchContext& cx, Node* node, Name name, double number) {
  const Value* operand = namedOperand(*node, name);
  return operand && operand->constant ? asElementOf(operand->constant, number)
                                      : cx.model().dialect().roundAttribute(number);
}

double asElementOf(const Tensor* tensor, double number) {
  return isFloat(tensor->dtype()) ? kernels::roundTo(number, tensor->dtype()) : number;
}

bool otherOperandsAreDefault(MatchContext& cx, Node* node, int64_t begin, List<Name> named) {
  return begin >= operandCount(node) || areOperandsDefault(cx, *node, begin, named);
}

bool otherAttributesAreDefault(MatchContext& cx, Node* node, List<Name> named) {
  for (const Attribute& attribute : node->attributes())
    if (!isAmong(attribute.name, named))
      return areAttributesDefault(cx, *node, named);
  return true;
}

Attributes otherAttributes(MatchContext& cx, Node* node, List<Name> named) {
  ListBuffer others;
  for (const Attribute& attribute : node->attributes())
    if (!isNamed(*node, attribute, named))
      append(cx, &others, &attribute);
  return finishList<Attributes>(cx, &others);
}

bool equalAttributes(Attributes a, Attributes b) {
  return std::ranges::is_permutation(a.array(), b.array(), [](const Attribute* x, const Attribute* y) {
    return x->name == y->name && x->kind == y->kind && sameArgument(x->kind, x->value, y->value);
  });
}

bool isFilledWithInt(const Tensor* tensor, int64_t number) { return kernels::allEqual(*tensor, number); }
bool isFilledWithFloat(const Tensor* tensor, double number) { return kernels::allEqual(*tensor, number); }
bool isFilledWithNearly(const Tensor* tensor, double number, double tolerance) {
  return kernels::allClose(*tensor, number, tolerance);
}

} // namespace rulec::builtins
