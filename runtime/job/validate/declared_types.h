#pragma once

#include "runtime/ir/model.h"

namespace rulec::validate {

/// Gives the values their types back when it goes, so that what is inferred meanwhile never reaches a
/// runtime.
class DeclaredTypes {
public:
  explicit DeclaredTypes(const Model& model) {
    for (const Graph* graph : model.graphs())
      walk(*graph, [&](const Node& node) {
        for (Value& result : node.results())
          types_.emplace_back(&result, result.type);
      });
  }
  DeclaredTypes(const DeclaredTypes&) = delete;
  DeclaredTypes& operator=(const DeclaredTypes&) = delete;
  ~DeclaredTypes() {
    for (const auto& [value, type] : types_)
      value->type = type;
  }

private:
  std::vector<std::pair<Value*, Type>> types_;
};

} // namespace rulec::validate
