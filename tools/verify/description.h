// Between the values of an instance and the descriptions that a guide reads and writes.
#pragma once

#include "tools/verify/builder.h"

namespace rulec::verify {

Description descriptionOf(const Datum& datum, const Value& built);

/// Has the guide describe the results of a step, and the leaves that the builder has not come to.
void describeStep(Sketch& sketch, const Step& step, Instance& instance, const Builder& builder,
                  const Subject& subject, Random& random);

} // namespace rulec::verify
