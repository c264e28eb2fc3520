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

/// Changes with the list of built-in functions, which an image calls by number.
inline constexpr uint32_t imageVersion = [] {
  constexpr std::string_view overloads = ""
#define OVERLOAD(id, ...) #id
#include "runtime/engine/builtins/primitives.def"
      ;
  uint32_t hash = 0;
  for (const char letter : overloads)
    hash = (hash * 31) + letter;
  return hash;
}();

std::string saveImage(const Bodies& bodies);
/// The image must have been saved at this `imageVersion`, and is not checked.
Bodies loadImage(llvm::StringRef image);

} // namespace rulec::bytecode
