// The free-form attributes of a Plugin or an Extra, as one list for each field: `attr.key`, `attr.tensor`.
// The opaque argument `attr` holds the tables themselves, so that forwarding it keeps what the lists cannot
// say.
#pragma once

#include "runtime/dialects/mnn/catalog.h"

namespace rulec::mnn_format {

std::vector<Parameter> attributeListParameters();

void readAttributeList(const Table& parameters, Model& model, llvm::SmallVectorImpl<Attribute>& attributes);

/// Changes the attributes in `parameters` where the node's lists differ from them, or makes them if it has
/// none.
llvm::Error writeAttributeList(const Node& node, Table& parameters, Arena& arena);

/// Until April 2020 a Plugin held blobs in place of attributes. Those decode without an error, but their
/// elements are lost.
bool mayHoldBareBlobs(const Table& plugin);

} // namespace rulec::mnn_format
