#include "runtime/engine/analyses/stored_bytes.h"

#include "runtime/ir/model.h"

namespace rulec {

int64_t StoredBytes::original(const Model& model) {
  if (!original_) {
    original_ = -added_;
    for (const Graph* graph : model.graphs())
      walk(*graph, [&](const Node& node) { *original_ += bytesStoredIn(node); });
  }
  return *original_;
}

int64_t StoredBytes::added() {
  retries().deferCurrent();
  return added_;
}

void StoredBytes::prepare(const Model& model) {
  // A function that has lost its calls goes without a rewrite, so its constants could not be counted later.
  if (model.hasFunctions())
    original(model);
}

} // namespace rulec
