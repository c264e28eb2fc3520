#pragma once

#include "tools/verify/guides/op_guide.h"

namespace rulec::mnn_format {

const OpGuide& guide();

} // namespace rulec::mnn_format
