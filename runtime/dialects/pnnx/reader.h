#pragma once

#include "runtime/dialects/pnnx/records.h"

namespace rulec::pnnx {

/// Builds the graph that the listing and the archive of `record` describe.
llvm::Expected<std::unique_ptr<Model>> readModel(std::unique_ptr<ModelRecord> record, const Limits& limits);

/// What rules see of a parameter. `parameter` describes it, or is null. Text that is not of the kind that
/// rules expect becomes opaque, so that they can pass it on but not misread it.
Attribute readParameter(Item item, const Parameter* parameter, Arena& arena);

} // namespace rulec::pnnx
