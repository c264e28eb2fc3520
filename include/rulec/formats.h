// The kinds of model file. Each is in a library of its own, so a program pays only for those that it names.
#pragma once

namespace rulec::api {

struct Format;

/// `.onnx` and `.onnxtxt`. Link `rulec::onnx`.
const Format& onnx();

} // namespace rulec::api
