// Models to text and back.
#pragma once

#include "compiler/source/diagnostics.h"
#include "runtime/ir/model.h"

namespace rulec::property {

std::string textOf(const Diagnostics& diagnostics);
std::string textOf(Model& model);

/// Of an ONNX `.graph` file. Throws if the text has mistakes, which fails the test.
std::unique_ptr<Model> read(const std::string& text);

} // namespace rulec::property
