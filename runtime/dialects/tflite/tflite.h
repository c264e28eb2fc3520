// TFLite and its offshoot Circle, which differ only in their tables.
#pragma once

#include "runtime/io/files/format.h"

namespace rulec::tflite_format {

enum class Flavor : uint8_t { TFLite, Circle };

const Dialect& dialect(Flavor flavor);
const Format& format(Flavor flavor);

} // namespace rulec::tflite_format
