#pragma once

#include "runtime/format/op_guide.h"

namespace rulec::mnn_format {

const OpGuide& guide();

} // namespace rulec::mnn_format
