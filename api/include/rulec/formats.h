// The kinds of model file. Each is in a library of its own, so a program pays only for those that it names.
#pragma once

namespace rulec::api {

struct Format;

/// `.onnx` and `.onnxtxt`. Link `rulec::onnx`.
const Format& onnx();
/// `.tflite` and `.circle`. Link `rulec::tflite` for either.
const Format& tflite();
const Format& circle();
/// `.mnn`. Link `rulec::mnn`.
const Format& mnn();
/// `.pnnx.param`, with its `.pnnx.bin`. Link `rulec::pnnx`.
const Format& pnnx();

} // namespace rulec::api
