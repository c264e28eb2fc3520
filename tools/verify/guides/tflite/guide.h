#pragma once

#include "tools/verify/guides/op_guide.h"

namespace rulec::tflite_format {

/// For TFLite and Circle. It refuses what LiteRT runs without a check, reading whatever memory is there.
const OpGuide& guide();

} // namespace rulec::tflite_format
