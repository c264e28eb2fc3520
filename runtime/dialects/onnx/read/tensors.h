#pragma once

#include "runtime/dialects/onnx/records.h"

namespace rulec::onnx_format {

/// The value of a `TensorProto`, as a view of it or of a data file wherever the encoding allows.
/// Data files are mapped into `record`.
llvm::Expected<Tensor> readTensor(llvm::StringRef proto, ModelRecord& record);

} // namespace rulec::onnx_format
