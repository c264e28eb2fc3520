#pragma once

#include "runtime/dialects/onnx/records.h"

namespace rulec::onnx_format {

/// Reads `record->bytes`, and gives the record to the model.
llvm::Expected<std::unique_ptr<Model>> readModel(std::unique_ptr<ModelRecord> record, const Limits& limits);

/// The imports in the fields `number` of a model or a function. Of two for one domain the last counts.
Opsets readOpsets(llvm::StringRef message, uint32_t number);

} // namespace rulec::onnx_format
