// Who takes over the name, type and records of what a rewrite replaces, and how outputs keep their names.
#include "runtime/engine/rewrite/rewrite.h"

#include "runtime/ir/inference.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace rulec {
namespace {

/// What `value` is an unchanged copy of, or null.
const Value* identityOperand(const Value& value) {
  const Node& node = *value.producer();
  return node.isOp() && node.op() == node.graph()->model().dialect().identityOp() ? node.operand(0) : nullptr;
}

/// Whether `old` does nothing but give `substitute` another name. Replacing one such bridge by another would
/// never end.
bool isBridge(const Value& old, const Value& substitute) {
  if (old.constant)
    return sameValue(&old, &substitute);
  const Value* copied = identityOperand(old);
  return copied && (copied == &substitute || copied == identityOperand(substitute));
}

bool mayBecomeOutput(const Value& substitute, const Value& old) {
  const Node& producer = *substitute.producer();
  if (producer.graph() != old.producer()->graph() || producer.kind() == NodeKind::Input ||
      substitute.isOutput())
    return false;
  // A weight keeps its name if the output is a constant already.
  return !(producer.isLive() && old.constant && substitute.constant);
}

bool mayOmit(const Value& result) {
  const OpSchema* schema = result.producer()->schema;
  return !schema || schema->resultAt(result.position())->presence == Presence::Optional;
}

const Node* originOf(const Node& node) { return node.origin ? node.origin : &node; }

} // namespace

Value* Rewrite::stageBridge(Value& substitute) {
  if (substitute.constant)
    return context_.stageConstant(*substitute.constant);
  const Name identity = context_.model().dialect().identityOp();
  // Which sequences, maps and optionals an identity takes depends on the opset, and types do not tell them
  // apart. Runtimes have none for numbers that share a byte.
  const DType dtype = substitute.type.dtype;
  if (!identity || dtype == DType::Opaque || ((isInteger(dtype) || isFloat(dtype)) && bitWidth(dtype) < 8))
    return nullptr;
  NodeBuilder builder(graph_, identity);
  builder.addOperand(&substitute);
  NodeBuilder::Failure failure;
  const Node* bridge = builder.build(1, failure);
  return bridge ? bridge->result() : nullptr;
}

bool Rewrite::chooseHeirs() {
  // A value has one name, and outputs have the first claim on it.
  llvm::SmallPtrSet<const Value*, 4> claimed;
  for (const auto& [old, substitute] : replacements_) {
    if (!old->isOutput())
      continue;
    Fate& fate = fates_[old];
    if (mayBecomeOutput(*substitute, *old) && claimed.insert(substitute).second) {
      fate.heir = substitute;
    } else if (isBridge(*old, *substitute)) {
      fate.returned = old;
    } else {
      fate.heir = fate.returned = stageBridge(*substitute);
      if (!fate.heir)
        return false;
    }
  }
  // Of the rest, only a staged substitute inherits, since a live one has a name. An omitted result has only
  // its absence to pass on, so it comes last.
  for (const bool isOmitted : {false, true})
    for (const auto& [old, substitute] : replacements_)
      if (!old->isOutput() && old->isOmitted == isOmitted && isStaged(*substitute) &&
          claimed.insert(substitute).second)
        fates_[old].heir = substitute;
  return true;
}

bool Rewrite::planProperties() {
  if (!context_.model().hasProperties())
    return true;
  const Dialect& dialect = context_.model().dialect();
  llvm::SmallDenseMap<const Value*, const Value*, 4> predecessors;
  for (const auto& [old, fate] : fates_)
    if (fate.heir && !old->isOmitted)
      predecessors[fate.heir] = old;

  // Later values go by earlier ones, so the staged values hold their new properties until all are known.
  const llvm::scope_exit restore([&] {
    for (auto& [value, properties] : properties_)
      std::swap(value->properties, properties);
  });
  for (const Node* node : built_) {
    for (Value& value : node->results()) {
      properties_.emplace_back(&value, value.properties);
      if (llvm::Error error = dialect.settleProperties(value, predecessors.lookup(&value))) {
        listener_.rejected(RewriteListener::Fault::InvalidNode, llvm::toString(std::move(error)));
        return false;
      }
    }
  }
  return true;
}

void Rewrite::inheritValues(llvm::SmallVectorImpl<Value*>& refined) {
  for (const auto& [value, properties] : properties_)
    value->properties = properties;
  // An heir may be an old value too, so all names are given up before any is taken.
  llvm::SmallVector<std::pair<Value*, llvm::StringRef>, 4> names;
  for (const auto& [old, _] : replacements_) {
    Value* heir = fates_.at(old).heir;
    if (!heir || dead_.contains(heir->producer()))
      continue;
    if (old->isOmitted) {
      heir->isOmitted = isUnreadAfter(*heir) && mayOmit(*heir);
      continue;
    }
    names.emplace_back(heir, old->name);
    if (!dead_.contains(old->producer()))
      old->name = {};
    if (isStaged(*heir))
      heir->record = old->record;
    const Type type = supersede(heir->type, old->type, context_.dims());
    if (std::exchange(heir->type, type) != type)
      refined.push_back(heir);
  }
  for (const auto& [heir, name] : names)
    heir->name = name;
}

/// Each built node learns which node of the file it stands for. A node's name passes on only if the node
/// goes, and only once, so names stay as unique as they were.
void Rewrite::inheritNodes() {
  llvm::SmallPtrSet<const Node*, 4> bequeathed;
  for (const auto& [old, substitute] : replacements_) {
    Node& predecessor = *old->producer();
    for (const Value* successor : {substitute, fates_.at(old).returned}) {
      Node& node = *successor->producer();
      if (node.isLive() || node.origin || dead_.contains(&node))
        continue;
      node.origin = originOf(predecessor);
      if (dead_.contains(&predecessor) && bequeathed.insert(&predecessor).second)
        node.name = predecessor.name;
    }
  }
  for (Node* node : built_)
    if (!node->origin)
      node->origin = originOf(*replacements_.front().old->producer());
}

} // namespace rulec
