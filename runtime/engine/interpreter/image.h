// Bodies as bytes, which generated code holds. As C++, those that rulec ships would take minutes to compile.
#pragma once

#include "runtime/engine/interpreter/bytecode.h"
#include "runtime/ir/op_body.h"

#include <string>

namespace rulec::bytecode {

/// Bodies whose code is still bytecode. The program has an entry for each.
struct Bodies {
  std::vector<OpBody> items;
  Program program;
};

std::string saveImage(const Bodies& bodies);
/// The image must come from this same version of rulec, and is not checked.
Bodies loadImage(llvm::StringRef image);

} // namespace rulec::bytecode
