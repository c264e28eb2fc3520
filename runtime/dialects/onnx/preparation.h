// Trusts declared shapes, fixes sizes, freezes defaults and converts the opset.
#pragma once

#include "runtime/ir/preparation.h"

namespace rulec::onnx_format {

llvm::Error checkPreparation(const Model& model, const prepare::Preparation& preparation);
llvm::Error applyPreparation(Model& model, const prepare::Preparation& preparation);

} // namespace rulec::onnx_format
