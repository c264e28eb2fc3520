#pragma once

#include <cstdint>
#include <string>

namespace rulec::property {

/// The text of a valid ONNX `.graph` file, which is the same for a seed on every platform.
std::string randomGraph(uint32_t seed);

} // namespace rulec::property
