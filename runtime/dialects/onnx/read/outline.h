// A graph or a function, taken apart but not yet interpreted.
#pragma once

#include "runtime/dialects/onnx/op_identity.h"

#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace rulec::onnx_format {

struct NodeOutline {
  /// Of the field that starts there.
  explicit NodeOutline(const char* nodeField);

  /// The names that its subgraphs take from outside.
  llvm::SmallVector<llvm::StringRef, 4> captures() const;
  /// Its operands, then its captures.
  llvm::SmallVector<llvm::StringRef, 4> reads() const;

  llvm::StringRef name;
  OpIdentity op;
  llvm::SmallVector<llvm::StringRef, 4> inputs;
  llvm::SmallVector<llvm::StringRef, 2> outputs;
  llvm::SmallVector<llvm::StringRef, 6> attributes;
};

/// An encoded message, with the name of the value that it is about.
struct Named {
  llvm::StringRef name;
  /// Empty for an input or an output of a function, which is only a name.
  llvm::StringRef proto;
};

/// An initializer, by the start of its field.
struct Stored {
  llvm::StringRef name;
  const char* field;
};

struct GraphOutline {
  static GraphOutline ofGraph(llvm::StringRef graphProto);
  static GraphOutline ofFunction(llvm::StringRef functionProto);

  llvm::StringRef proto;
  llvm::StringRef name;
  /// The starts of their fields.
  std::vector<const char*> nodes;
  std::vector<Named> inputs;
  std::vector<Named> outputs;
  std::vector<Stored> initializers;
  std::vector<Stored> sparseInitializers;
  std::vector<Named> valueInfos;
  std::vector<Named> annotations;
};

} // namespace rulec::onnx_format
