#include "runtime/engine/analyses/duplicates.h"

#include "runtime/ir/arguments.h"
#include "runtime/ir/model.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

namespace rulec {
namespace {

/// The operands from this position on are summed up in `NodeState::laterOperands`.
constexpr size_t leadingOperands = 16;

/// Avoids 0, and the keys that `DenseMap` reserves.
uint64_t asKey(uint64_t hash) { return (hash >> 1) | 1; }

bool isConstant(const Node& node) { return node.results().size() == 1 && node.result()->constant; }

bool isCommutative(const Node& node) { return node.schema->isCommutative && node.operands().size() == 2; }

bool mayHaveDuplicates(const Node& node) {
  return isConstant(node) || (node.schema && node.schema->isDeterministic && !node.schema->hasSideEffects &&
                              !node.hasSubgraphs() && !node.results().empty());
}

/// A duplicate would have to read that value too, whereas for a constant an equal one would do.
bool isOnlyReaderOfAnOperand(const Node& node) {
  return llvm::any_of(node.operands().take_front(leadingOperands), [](const Use& use) {
    return use.value() && !use.value()->constant && use.value()->useCount() == 1;
  });
}

/// Equal bytes stand for other numbers under another quantization.
bool sameOperand(const Value* a, const Value* b) {
  return sameValue(a, b) && (a == b || sameProperties(*a, *b));
}

bool areDuplicates(const Node& a, const Node& b, Arena& scratch) {
  if (a.op() != b.op())
    return false;
  if (isConstant(a))
    return sameValue(a.result(), b.result());
  if (!std::ranges::equal(a.results(), b.results(), {}, &Value::isOmitted, &Value::isOmitted))
    return false;
  const bool isSwapped = isCommutative(a) && isCommutative(b) && sameOperand(a.operand(0), b.operand(1)) &&
                         sameOperand(a.operand(1), b.operand(0));
  return sameOperation(a, b, scratch,
                       [&](const Value* x, const Value* y) { return isSwapped || sameOperand(x, y); });
}

/// A sum, since attributes come in any order. One at its default counts as absent.
uint64_t hashAttributes(const Node& node, Arena& scratch) {
  uint64_t sum = 0;
  for (const Attribute& attribute : node.attributes()) {
    const Parameter* parameter = node.schema->find(attribute.name);
    if (parameter && isAtDefault(node, *parameter, scratch))
      continue;
    const std::optional<Word> word =
        parameter ? readArgument(node, attribute.name, parameter->kind, scratch) : std::nullopt;
    sum += llvm::hash_combine(attribute.name.id(), word ? hashArgument(parameter->kind, *word)
                                                        : hashArgument(attribute.kind, attribute.value));
  }
  return sum;
}

} // namespace

Duplicates::NodeState& Duplicates::stateOf(const Node& node) {
  if (node.id() >= states_.size())
    states_.resize(node.graph()->model().nodeIdLimit());
  return states_[node.id()];
}

/// Most weights differ in the sample that `Tensor::hash` reads, and are read no further. The first tensor
/// with a sample, and those equal to it, go by the sample; all others by a hash of every byte.
uint64_t Duplicates::contentKey(const Value& constant) {
  uint64_t& key = stateOf(*constant.producer()).contentKey;
  if (key != 0)
    return key;
  key = asKey(constant.constant->hash());
  const auto [entry, isFirst] = firstWithSample_.try_emplace(key);
  auto& equals = entry->second;
  while (!equals.empty() && !equals.back()->producer()->isLive())
    equals.pop_back();
  if (isFirst || (!equals.empty() && sameValue(equals.back(), &constant)))
    equals.push_back(&constant);
  else
    key = asKey(llvm::hash_combine(key, constant.constant->bytes()));
  return key;
}

uint64_t Duplicates::termOf(size_t position, const Value* operand) {
  if (!operand)
    return 0;
  if (!operand->constant)
    return llvm::hash_combine(position, operand);
  uint64_t key = contentKey(*operand);
  // The sum for later operands is kept up term by term, so it must not depend on what rules can change.
  if (position < leadingOperands)
    for (const Attribute* set : operand->properties)
      if (const Parameter* property = findProperty(operand->producer()->graph()->model(), set->name);
          property && readUnlessDefault(*operand, *property))
        key += hashArgument(set->kind, set->value);
  return llvm::hash_combine(position, key);
}

uint64_t Duplicates::keyOf(const Node& node) {
  llvm::hash_code hash = llvm::hash_value(node.op().id());
  if (isConstant(node))
    return llvm::hash_combine(hash, contentKey(*node.result()));

  hash = llvm::hash_combine(hash, node.results().size());
  for (const Value& result : node.results())
    if (result.isOmitted)
      hash = llvm::hash_combine(hash, result.position());
  scratch_.Reset();
  uint64_t operands = stateOf(node).laterOperands;
  for (const Use& use : node.operands().take_front(leadingOperands)) {
    const Parameter* parameter = node.schema->operandAt(use.position());
    if (!parameter || parameter->presence == Presence::Variadic || !isAtDefault(node, *parameter, scratch_))
      operands += termOf(isCommutative(node) ? 0 : use.position(), use.value());
  }
  return llvm::hash_combine(hash, operands, hashAttributes(node, scratch_));
}

void Duplicates::track(Node& node) {
  if (!mayHaveDuplicates(node))
    return;
  uint64_t later = 0;
  for (size_t position = leadingOperands; position < node.operands().size(); ++position)
    later += termOf(position, node.operand(position));
  stateOf(node).laterOperands = later;
  stateOf(node).status = Status::Unfiled;
  unfiled_.push_back(&node);
}

void Duplicates::unfile(Node& node) {
  Status& status = stateOf(node).status;
  if (status == Status::Untracked || status == Status::Unfiled)
    return;
  if (std::exchange(status, Status::Unfiled) == Status::Grouped)
    groups_.erase(*node.result());
  watchers_.wake(node, retries());
  unfiled_.push_back(&node);
}

void Duplicates::file(Node& node) {
  const bool isAlone = isOnlyReaderOfAnOperand(node);
  stateOf(node).status = isAlone ? Status::Alone : Status::Grouped;
  if (isAlone)
    return;
  // If the next one was the earliest until now, all answers in this group rested on it.
  if (const Value* next = groups_.insert(*node.result(), keyOf(node)))
    watchers_.wake(*next->producer(), retries());
}

void Duplicates::fileAll() {
  for (Node* node : unfiled_)
    if (stateOf(*node).status == Status::Unfiled)
      file(*node);
  unfiled_.clear();
}

void Duplicates::update(const GraphChange& change) {
  if (!isBuilt_)
    return;
  for (Node* node : change.removed) {
    unfile(*node);
    stateOf(*node).status = Status::Untracked;
  }
  for (Node* node : change.moved)
    unfile(*node);
  for (const auto& [use, former] : change.rewired) {
    Node& reader = *use->user();
    unfile(reader);
    if (const size_t position = use->position();
        position >= leadingOperands && stateOf(reader).status != Status::Untracked) {
      const uint64_t difference = termOf(position, use->value()) - termOf(position, former);
      stateOf(reader).laterOperands += difference;
    }
  }
  // Whether an argument is at its default may depend on types, and what a constant means on its properties.
  for (const Value* value : change.refined) {
    unfile(*value->producer());
    for (const Use& use : value->uses())
      unfile(*use.user());
  }
  // New readers go to the end of the list, so one that was alone is the first. Nothing is woken for it, since
  // a table that was built at another time might have grouped it all along.
  for (const Value* value : change.recounted)
    if (value->useCount() > 1)
      if (Node& reader = *value->uses().begin()->user(); stateOf(reader).status == Status::Alone)
        file(reader);
  for (Node* node : change.added)
    track(*node);
  fileAll();
}

Node* Duplicates::earlierThan(Node& node) {
  if (!node.isLive() || !mayHaveDuplicates(node))
    return nullptr;
  if (!std::exchange(isBuilt_, true)) {
    for (const Graph* graph : node.graph()->model().graphs())
      walk(*graph, [&](Node& each) {
        track(each);
        fileAll();
      });
  }
  watchers_.add(node, retries());
  if (stateOf(node).status != Status::Grouped)
    return nullptr;
  for (const Value* member : *groups_.groupOf(*node.result())) {
    Node& other = *member->producer();
    if (&other == &node)
      break;
    scratch_.Reset();
    if (areDuplicates(node, other, scratch_)) {
      watchers_.add(other, retries());
      return &other;
    }
  }
  return nullptr;
}

} // namespace rulec
