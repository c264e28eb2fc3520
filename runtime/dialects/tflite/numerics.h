#pragma once

#include "runtime/ir/graph.h"
#include "runtime/ir/influence.h"

namespace rulec::tflite_format {

Influence influenceOf(const Use& operand);

} // namespace rulec::tflite_format
