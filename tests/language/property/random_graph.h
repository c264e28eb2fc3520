#pragma once

#include <cstdint>
#include <string>

namespace rulec::property {

enum class Ops : uint8_t {
  /// Those that features.rules matches.
  Few,
  /// Also those that analyses tell apart: sizes, jumps, layers and constants in branches.
  Many,
};

/// The text of a valid ONNX `.graph` file, which is the same for a seed on every platform.
std::string randomGraph(uint32_t seed, Ops ops = Ops::Few);

} // namespace rulec::property
