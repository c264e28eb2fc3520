#pragma once

#include "runtime/ir/model.h"

namespace rulec::mnn_format {

llvm::Error writeModel(Model& model, llvm::StringRef path);

} // namespace rulec::mnn_format
