// A graph or a function, taken apart but not yet interpreted.
#pragma once

#include "runtime/dialects/onnx/op_identity.h"

#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace rulec::onnx_format {

struct NodeOutline {
  explicit NodeOutline(llvm::StringRef nodeProto);

  /// The names that the node reads: its operands, then what its subgraphs take from outside.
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

struct GraphOutline {
  static GraphOutline ofGraph(llvm::StringRef graphProto);
  static GraphOutline ofFunction(llvm::StringRef functionProto);

  llvm::StringRef proto;
  llvm::StringRef name;
  std::vector<llvm::StringRef> nodes;
  std::vector<Named> inputs;
  std::vector<Named> outputs;
  std::vector<Named> initializers;
  std::vector<Named> sparseInitializers;
  std::vector<Named> valueInfos;
  std::vector<Named> annotations;
};

} // namespace rulec::onnx_format
