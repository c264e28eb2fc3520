// What rules may do to the properties of a tensor that is in the model already.
#pragma once

#include "runtime/ir/graph.h"

#include <llvm/Support/Error.h>

namespace rulec::mnn_format {

/// `Dialect::checkPropertyChange`
llvm::Error checkPropertyChange(const Value& before, const Value& after);

} // namespace rulec::mnn_format
