// PNNX, the format in which ncnn's converter stores PyTorch models.
#pragma once

#include "runtime/io/files/format.h"

namespace rulec::pnnx {

const Dialect& dialect();

/// `NAME.pnnx.param`, with the weights in `NAME.pnnx.bin`.
const Format& format();

} // namespace rulec::pnnx
