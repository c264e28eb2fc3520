// MNN's ops, and its `.mnn` files.
#pragma once

#include "runtime/io/files/format.h"

namespace rulec::mnn_format {

const Dialect& dialect();
const Format& format();

} // namespace rulec::mnn_format
