#pragma once

#include "runtime/io/files/transaction.h"
#include "runtime/ir/model.h"

namespace rulec::mnn_format {

llvm::Error writeModel(Model& model, Transaction& transaction);

} // namespace rulec::mnn_format
