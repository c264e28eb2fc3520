// What a user may change about a model before any rule sees it.
#pragma once

#include "runtime/ir/input_sizes.h"

namespace rulec::prepare {

struct Preparation {
  /// Converts the ops of the default domain.
  std::optional<int64_t> opset = {};
  /// Inputs that have a default become constants.
  bool freezes = false;
  Sizes sizes = {};
  /// Dims of one name are equal, and declared shapes hold.
  bool trustsShapes = false;

  bool empty() const { return !opset && !freezes && sizes.empty() && !trustsShapes; }
};

/// Finds the faults that lie in the request: unknown names, sizes that cannot be, no such opset.
llvm::Error checkPreparation(const Model& model, const Preparation& preparation);

/// Takes a model as it was read, and leaves it ready for `inferTypes`.
/// After a failure it is of no further use.
llvm::Error prepareModel(Model& model, const Preparation& preparation);

} // namespace rulec::prepare
