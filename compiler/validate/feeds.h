// Inputs for a model that says no more about them than their types.
#pragma once

#include "compiler/execute/executor.h"
#include "compiler/prepare/sizes.h"

namespace rulec::validate {

/// A guess at inputs that the model accepts. Only running it can tell.
struct Recipe {
  /// For an open size that is the first of some input, such as a batch.
  int64_t leadingSize = 1;
  /// The other open sizes take these in turn.
  std::array<int64_t, 2> innerSizes{1, 1};
  /// A decoder's cache is empty, so that the total length is that of the new tokens.
  bool hasEmptyPast = false;

  /// Each is accepted by more models than the one before, and shows less.
  enum class Numbers : uint8_t { Varied, Positive, Ones, Zeros };
  Numbers numbers = Numbers::Varied;
  /// Also the value of a single bool, so that two seeds take both branches of an If.
  unsigned seed = 0;
};

class FeedMaker {
public:
  /// The model must outlive it. Fails if `sizes` or `given` do not fit the inputs, or leave a rank open.
  static llvm::Expected<FeedMaker> create(const Model& model, const prepare::Sizes& sizes,
                                          const execute::Feed& given);

  /// Whether the recipe matters at all.
  bool generates() const { return !open_.empty(); }
  /// What was given, and a value for each other input that has no default. Fails if one is too large.
  llvm::Expected<execute::Feed> make(const Recipe& recipe) const;

private:
  struct OpenInput {
    const Value* value;
    Type type;
  };

  explicit FeedMaker(const Model& model) : model_(&model) {}

  llvm::DenseMap<uint32_t, int64_t> chooseSizes(const Recipe& recipe) const;

  const Model* model_;
  execute::Feed given_;
  std::vector<OpenInput> open_;
};

} // namespace rulec::validate
