// Whether two models are the same graph.
#pragma once

#include "compiler/graph_text/reader.h"

namespace rulec::comparison {

/// The first difference in structure or data, in terms of `actual`'s names; nothing if there is none.
///
/// Ops correspond one to one, so sharing counts. Constants are compared where they are read, so sharing them
/// does not. Inner names, the order of nodes and whether a default is written out do not count either.
/// What `statedTypes` say of values of `expected` must be known of their counterparts.
std::optional<std::string> findDifference(const Model& expected, const Model& actual,
                                          llvm::ArrayRef<graph_text::StatedType> statedTypes = {});

} // namespace rulec::comparison
