// Gives inputs other shapes, which is the only preparation that these models take.
#pragma once

#include "runtime/ir/preparation.h"

namespace rulec::tflite_format {

llvm::Error checkPreparation(const Model& model, const prepare::Preparation& preparation);
llvm::Error applyPreparation(Model& model, const prepare::Preparation& preparation);

} // namespace rulec::tflite_format
