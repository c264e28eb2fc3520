// Starts a rule from a piece of a real model.
#pragma once

#include "runtime/ir/model.h"

namespace rulec::draft {

/// A rule file that passes its test: the ops between the values named by `from` and `to` as the `before` of
/// a rule that changes nothing yet, and as the `given` of a test. The model's values must have names.
llvm::Expected<std::string> draftRule(const Model& model, llvm::ArrayRef<llvm::StringRef> from,
                                      llvm::ArrayRef<llvm::StringRef> to);

} // namespace rulec::draft
