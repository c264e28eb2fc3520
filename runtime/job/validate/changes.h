// Where two models differ. This goes by the models alone, so it holds whatever made one from the other.
#pragma once

#include "runtime/ir/model.h"

namespace rulec::validate {

struct Changes {
  std::vector<Node*> inFirst;
  std::vector<Node*> inSecond;
};

/// The nodes of each model that the other lacks: it has none in the same place with that op, those attributes
/// and those values. Constants count by their elements, and other values by their names. The last node of a
/// subgraph also counts as changed if the node that holds the subgraph does.
Changes findChanges(const Model& first, const Model& second);

} // namespace rulec::validate
