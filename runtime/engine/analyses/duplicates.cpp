#include "runtime/engine/analyses/duplicates.h"

#include "runtime/ir/arguments.h"
#include "runtime/ir/model.h"
#include "runtime/support/hashing.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

namespace rulec {
namespace {

/// The operands from this position on are summed up in `laterOperands_`.
constexpr size_t leadingOperands = 16;
/// Up to this size a constant is hashed as quickly as its hash is looked up.
constexpr size_t smallConstantBytes = 128;

/// Avoids 0, and the keys that `DenseMap` reserves.
uint64_t asKey(uint64_t hash) { return (hash >> 1) | 1; }

bool isCommutative(const Node& node) { return node.schema->isCommutative && node.operands().size() == 2; }

bool mayHaveDuplicates(const Node& node) {
  return node.literal() || (node.schema && node.schema->isDeterministic && !node.schema->hasSideEffects &&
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
  if (a.literal())
    return sameValue(a.result(), b.result());
  if (!llvm::equal(a.results(), b.results(),
                   [](const Value& x, const Value& y) { return x.isOmitted == y.isOmitted; }))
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
    sum += hashWith(attribute.name.id(), word ? hashArgument(parameter->kind, *word)
                                              : hashArgument(attribute.kind, attribute.value));
  }
  return sum;
}

} // namespace

/// Most weights differ in the sample that `Tensor::hash` reads, and are read no further. The first tensor
/// with a sample, and those equal to it, go by the sample; all others by a hash of every byte.
uint64_t Duplicates::contentKey(const Value& constant) {
  if (constant.constant->bytes().size() <= smallConstantBytes)
    return constant.constant->hash();
  uint64_t& key = contentKeys_[&constant];
  if (key != 0)
    return key;
  key = asKey(constant.constant->hash());
  Sample& sample = samples_.try_emplace(key, Sample{*constant.constant}).first->second;
  if (sample.first == *constant.constant)
    ++sample.constants;
  else
    key = asKey(hashWith(key, llvm::xxh3_64bits(constant.constant->bytes())));
  return key;
}

void Duplicates::forget(const Node& node) {
  if (node.operands().size() > leadingOperands)
    laterOperands_.erase(&node);
  const auto key = node.literal() ? contentKeys_.find(node.result()) : contentKeys_.end();
  if (key == contentKeys_.end())
    return;
  if (const auto sample = samples_.find(key->second);
      sample != samples_.end() && --sample->second.constants == 0)
    sample->second.first = Tensor();
  contentKeys_.erase(key);
}

uint64_t Duplicates::termOf(size_t position, const Value* operand) {
  if (!operand)
    return 0;
  if (!operand->constant)
    return hashWith(position, operand);
  uint64_t key = contentKey(*operand);
  // The sum for later operands is kept up term by term, so it must not depend on what rules can change.
  if (position < leadingOperands)
    for (const Attribute* set : operand->properties)
      if (const Parameter* property = findProperty(operand->producer()->graph()->model(), set->name);
          property && readUnlessDefault(*operand, *property))
        key += hashArgument(set->kind, set->value);
  return hashWith(position, key);
}

uint64_t Duplicates::keyOf(const Node& node) {
  uint64_t hash = node.op().id();
  if (node.literal())
    return hashWith(hash, contentKey(*node.result()));

  hash = hashWith(hash, node.results().size());
  for (const Value& result : node.results())
    if (result.isOmitted)
      hash = hashWith(hash, result.position());
  scratch_.Reset();
  uint64_t operands = laterOperands_.lookup(&node);
  for (const Use& use : node.operands().take_front(leadingOperands)) {
    const Parameter* parameter = node.schema->operandAt(use.position());
    if (!parameter || parameter->presence == Presence::Variadic || !isAtDefault(node, *parameter, scratch_))
      operands += termOf(isCommutative(node) ? 0 : use.position(), use.value());
  }
  return hashWith(hashWith(hash, operands), hashAttributes(node, scratch_));
}

void Duplicates::track(Node& node) {
  if (!mayHaveDuplicates(node))
    return;
  if (node.operands().size() > leadingOperands) {
    uint64_t later = 0;
    for (size_t position = leadingOperands; position < node.operands().size(); ++position)
      later += termOf(position, node.operand(position));
    laterOperands_[&node] = later;
  }
  statuses_[node] = Status::Unfiled;
  unfiled_.push_back(&node);
}

void Duplicates::unfile(Node& node) {
  Status& status = statuses_[node];
  if (status == Status::Untracked || status == Status::Unfiled)
    return;
  if (std::exchange(status, Status::Unfiled) == Status::Grouped)
    groups_.erase(*node.result());
  watchers_.wake(node, retries());
  unfiled_.push_back(&node);
}

void Duplicates::file(Node& node) {
  const bool isAlone = isOnlyReaderOfAnOperand(node);
  statuses_[node] = isAlone ? Status::Alone : Status::Grouped;
  if (isAlone)
    return;
  // If the next one was the earliest until now, all answers in this group rested on it.
  if (const Value* next = groups_.insert(*node.result(), keyOf(node)))
    watchers_.wake(*next->producer(), retries());
}

void Duplicates::fileAll() {
  for (Node* node : unfiled_)
    if (statuses_[*node] == Status::Unfiled)
      file(*node);
  unfiled_.clear();
}

void Duplicates::update(const GraphChange& change) {
  if (!isBuilt_)
    return;
  for (Node* node : change.removed) {
    unfile(*node);
    statuses_[*node] = Status::Untracked;
  }
  for (Node* node : change.moved)
    unfile(*node);
  for (const auto& [use, former] : change.rewired) {
    Node& reader = *use->user();
    // An equal constant leaves the key as it is.
    if (former->constant && sameOperand(former, use->value()))
      watchers_.wake(reader, retries());
    else
      unfile(reader);
    if (const size_t position = use->position();
        position >= leadingOperands && statuses_[reader] != Status::Untracked)
      laterOperands_[&reader] += termOf(position, use->value()) - termOf(position, former);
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
      if (Node& reader = *value->uses().begin()->user(); statuses_[reader] == Status::Alone)
        file(reader);
  for (Node* node : change.added)
    track(*node);
  fileAll();
  for (const Node* node : change.removed)
    if (!node->isLive())
      forget(*node);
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
  if (statuses_[node] != Status::Grouped)
    return nullptr;
  for (const Value* member : groups_.groupOf(*node.result())) {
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
