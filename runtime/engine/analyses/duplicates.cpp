#include "runtime/engine/analyses/duplicates.h"

#include "runtime/ir/arguments.h"
#include "runtime/ir/model.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

namespace rulec {
namespace {

/// Avoids 0, and the keys that `DenseMap` reserves.
uint64_t asKey(uint64_t hash) { return (hash >> 1) | 1; }

bool isConstant(const Node& node) { return node.results().size() == 1 && node.result()->constant; }

bool isCommutative(const Node& node) { return node.schema->isCommutative && node.operands().size() == 2; }

bool mayHaveDuplicates(const Node& node) {
  if (isConstant(node))
    return true;
  bool hasSubgraph = false;
  node.forEachSubgraph([&](Graph&) { hasSubgraph = true; });
  return node.schema && node.schema->isDeterministic && !node.schema->hasSideEffects && !hasSubgraph;
}

/// Equal bytes stand for other numbers under another quantization.
bool sameOperand(const Value* a, const Value* b) {
  return sameValue(a, b) && (a == b || sameProperties(*a, *b));
}

bool areDuplicates(const Node& a, const Node& b, Arena& scratch) {
  if (a.graph() != b.graph() || a.op() != b.op())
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

DuplicateTable::NodeState& DuplicateTable::stateOf(const Node& node) {
  if (node.id() >= states_.size())
    states_.resize(node.graph()->model().nodeIdLimit());
  return states_[node.id()];
}

/// Most weights differ in the sample that `Tensor::hash` reads, and are read no further. The first tensor
/// with a sample, and those equal to it, go by the sample; all others by a hash of every byte.
uint64_t DuplicateTable::contentKey(const Value& constant) {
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

uint64_t DuplicateTable::operandKey(const Value& value) {
  if (!value.constant)
    return llvm::hash_value(&value);
  uint64_t key = contentKey(value);
  for (const Attribute* property : value.properties)
    key += hashArgument(property->kind, property->value);
  return key;
}

uint64_t DuplicateTable::keyOf(const Node& node, Arena& scratch) {
  llvm::hash_code hash = llvm::hash_combine(node.graph(), node.op().id());
  if (isConstant(node))
    return asKey(llvm::hash_combine(hash, contentKey(*node.result())));

  for (const Value& result : node.results())
    hash = llvm::hash_combine(hash, result.isOmitted);
  uint64_t operands = 0;
  for (const Use& use : node.operands()) {
    const Parameter* parameter = node.schema->operandAt(use.position());
    if (!use.value() ||
        (parameter && parameter->presence != Presence::Variadic && isAtDefault(node, *parameter, scratch)))
      continue;
    operands += llvm::hash_combine(isCommutative(node) ? 0 : use.position(), operandKey(*use.value()));
  }
  return asKey(llvm::hash_combine(hash, operands, hashAttributes(node, scratch)));
}

void DuplicateTable::file(Node& node, uint64_t key, Bucket& bucket) {
  uint32_t& entry = stateOf(node).entry;
  if (entries_[entry].key == key)
    return;
  entry = entries_.size();
  entries_.push_back({&node, key});
  (bucket.first ? entries_[bucket.last].next : bucket.first) = entry;
  bucket.last = entry;
}

Node* DuplicateTable::find(Node& node, Arena& scratch) {
  if (!node.isLive() || !mayHaveDuplicates(node))
    return nullptr;
  const uint64_t key = keyOf(node, scratch);
  Bucket& bucket = buckets_[key];
  file(node, key, bucket);

  // The search ends at the node's own entry at the latest, so the last entry is never dropped.
  for (uint32_t* link = &bucket.first;;) {
    Entry& entry = entries_[*link];
    Node& other = *entry.node;
    const bool counts = other.isLive() && stateOf(other).entry == *link;
    if (counts && &other == &node)
      return nullptr;
    if (counts && areDuplicates(node, other, scratch))
      return &other;
    if (counts && keyOf(other, scratch) == key) {
      link = &entry.next;
      continue;
    }
    if (counts)
      stateOf(other).entry = 0;
    *link = entry.next;
  }
}

} // namespace rulec
