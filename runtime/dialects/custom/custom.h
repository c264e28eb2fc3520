#pragma once

#include "runtime/ir/dialect.h"

namespace rulec::custom {

/// The dialect of a host program's own IR. It has no ops but those that rule files declare.
const Dialect& dialect();

} // namespace rulec::custom
