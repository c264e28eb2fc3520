#pragma once

#include "runtime/ir/model.h"

#include <string>

namespace rulec::property {

/// Each way in which the order of nodes or the lists of uses break what runtime/ir/graph.h promises.
std::vector<std::string> brokenInvariants(const Model& model);

} // namespace rulec::property
