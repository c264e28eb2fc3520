#pragma once

#include "runtime/ir/model.h"

namespace rulec::mnn_format {

/// Each subgraph becomes a top-level graph, since ops refer to them by name and may share them.
llvm::Expected<std::unique_ptr<Model>> readModel(llvm::StringRef path, const Limits& limits);

} // namespace rulec::mnn_format
