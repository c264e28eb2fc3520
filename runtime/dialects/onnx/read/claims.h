// What a file says about sizes, and nothing enforces. Exporters give one name to sizes that differ, and tools
// that edit a model leave its `value_info` as it was.
#pragma once

#include "runtime/ir/model.h"

namespace rulec::onnx_format {

/// Gives a symbol of its own to each axis of the inputs that shares its name with another.
void separateNamesakes(const Graph& graph);

/// For a user who vouches for the file: sizes of one name are equal, declared ranks hold, and so do the
/// declared sizes of what an unknown op gives in the main graph. Types must yet be inferred.
void trustClaims(Model& model);

} // namespace rulec::onnx_format
