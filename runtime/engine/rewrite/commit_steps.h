// What `Rewrite` and `LocalRewrite` do alike.
#pragma once

#include "runtime/ir/model.h"

namespace rulec {

/// Whether the readers of one may get other types by reading the other.
inline bool canInferenceTellApart(const Value& a, const Value& b) {
  return a.type != b.type || a.constant || b.constant || !a.properties.isSameAs(b.properties);
}

/// Whether `isUnread` holds for each result of the producer of `value`. Looks outwards from `value`, so that
/// a node whose n results lose their readers one by one costs O(n log n) in all.
template <typename IsUnread> bool areAllResultsUnread(const Value& value, IsUnread isUnread) {
  const llvm::ArrayRef<Value> results = value.producer()->results();
  if (results.size() == 1)
    return isUnread(value);
  const size_t center = value.position();
  for (size_t distance = 0; distance <= center || center + distance < results.size(); ++distance) {
    if (distance <= center && !isUnread(results[center - distance]))
      return false;
    if (center + distance < results.size() && !isUnread(results[center + distance]))
      return false;
  }
  return true;
}

/// Lets the graph of a new node import the domain that a rule file has declared it in. A function's imports
/// must be the model's too, at the same version.
inline void importDomainOf(const Node& node) {
  if (!node.schema || !node.schema->isDeclared || !node.schema->domain)
    return;
  const Name domain = node.schema->domain;
  Opsets& modelOpsets = node.graph()->model().mainGraph().opsets();
  const int64_t version = modelOpsets.versionOf(domain).value_or(1);
  for (Opsets* opsets : {&modelOpsets, &node.graph()->opsets()})
    if (!opsets->versionOf(domain))
      opsets->imports.push_back({domain, version});
}

/// Once all have heard of the change.
inline void releaseConstants(Model& model, llvm::ArrayRef<Node*> removed) {
  for (Node* node : removed)
    if (node->kind() == NodeKind::Constant && !node->isLive())
      model.releaseConstant(*node);
}

} // namespace rulec
