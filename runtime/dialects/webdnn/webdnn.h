// The ops of WebDNN's graph compiler, which has no file format for them. This header is public.
#pragma once

#include "runtime/ir/dialect.h"

namespace rulec::webdnn {

const Dialect& dialect();

} // namespace rulec::webdnn
