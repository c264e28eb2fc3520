// What is run of a model. Only ONNX has a runtime here, so any other model is run a signature at a time, as
// its translation.
#pragma once

#include "runtime/ir/input_sizes.h"

namespace rulec::validate {

/// Two graphs that should compute the same, by their places in `Model::graphs`.
struct Pairing {
  /// Of the signature in the first model.
  std::string name;
  size_t first = 0;
  size_t second = 0;
  /// Those of its graph in the first model.
  std::vector<std::string> inputs;
};

struct Pairings {
  /// Never empty.
  std::vector<Pairing> all;
  /// A warning about the signatures that only one of the models has, if there are any.
  std::string leftOut;
};

/// Just the `chosen` signature, unless that is empty.
llvm::Expected<Pairings> pairSignatures(const Model& first, const Model& second, llvm::StringRef chosen);

/// A model that its dialect's runtime takes, or else the translation of one of its graphs at those sizes.
llvm::Expected<std::unique_ptr<Model>> makeRunnable(llvm::Expected<std::unique_ptr<Model>> model,
                                                    size_t graph, const prepare::Sizes& sizes);

} // namespace rulec::validate
