// Gives one step its arguments and leaves, as the dialect's guide proposes.
#pragma once

#include "tools/verify/builder.h"

namespace rulec::verify {

/// The builder has added the steps before it. Each argument stays with the chance `keep` in a hundred.
/// Without that, all do, and only dtypes and properties change.
void sketchStep(size_t index, std::optional<unsigned> keep, Instance& instance, const Builder& builder,
                const Subject& subject, Random& random);

/// Mostly a shape that broadcasts to `target`, and now and then one that makes it larger.
Shape drawBroadcastable(llvm::ArrayRef<int64_t> target, Random& random);

} // namespace rulec::verify
