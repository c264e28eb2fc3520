#pragma once

#include <string>

namespace rulec::cache {

/// Bytes that change whenever the running program, or a library that it has loaded, is built from other code.
std::string programIdentity();

} // namespace rulec::cache
