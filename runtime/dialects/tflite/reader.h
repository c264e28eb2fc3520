#pragma once

#include "runtime/dialects/tflite/catalog.h"

namespace rulec::tflite_format {

/// Each subgraph becomes a top-level graph, since ops refer to them by number and may share them.
llvm::Expected<std::unique_ptr<Model>> readModel(const Catalog& catalog, llvm::StringRef path,
                                                 const Limits& limits);

} // namespace rulec::tflite_format
