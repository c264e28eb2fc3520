#pragma once

#include "runtime/ir/model.h"

namespace rulec::validate {

/// Makes a run fail before it divides an integer by zero, on which ONNX Runtime would kill the process.
void guardDivisors(Model& model);

} // namespace rulec::validate
