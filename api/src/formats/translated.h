#pragma once

#include "api/src/state.h"
#include "runtime/dialects/onnx/onnx.h"

namespace rulec::api::detail {

/// For a dialect with one kind of file, whose models can also be written as ONNX.
inline Format translatedFormat(const Dialect& dialect, const rulec::Format& file) {
  return {.dialect = &dialect,
          .files = {&file},
          .translations = {&onnx_format::binaryFormat(), &onnx_format::textFormat()}};
}

} // namespace rulec::api::detail
