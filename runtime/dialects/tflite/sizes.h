// What may be believed of the sizes that a model states, and other sizes for its inputs.
#pragma once

#include "runtime/ir/signatures.h"

#include <llvm/ADT/SetVector.h>

namespace rulec::tflite_format {

/// Runtimes let a caller resize any input, and then work out all other shapes anew. So what a model states is
/// at best presumed, and is dropped where the size may vary although the inputs keep theirs.
void weighStatedSizes(Model& model);

/// The graphs that an application calls: the main one, and every other that has a signature. Graph text has
/// no signatures, so there it is every other that no op calls, under its own name.
std::vector<Signature> listSignatures(const Model& model);
llvm::SetVector<const Graph*> entryGraphs(const Model& model);
/// Their inputs.
std::vector<Value*> resizableInputs(const Model& model);

struct Resizing {
  Value* input;
  /// One for each axis. A number is fixed from then on, and a negative one makes the size dynamic.
  llvm::ArrayRef<int64_t> sizes;
};

/// Fails if the model cannot run at those sizes.
llvm::Error resizeInputs(Model& model, llvm::ArrayRef<Resizing> resizings);

} // namespace rulec::tflite_format
