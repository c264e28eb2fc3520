#include "runtime/dialects/onnx/onnx.h"

#include "api/src/state.h"

const rulec::api::Format& rulec::api::onnx() {
  using namespace onnx_format;
  static const Format format{&dialect(), {&binaryFormat(), &textFormat()}, readBytes, writeBytes};
  return format;
}
