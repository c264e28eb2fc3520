// Inputs for a model that says no more about them than their types.
#pragma once

#include "runtime/ir/executor.h"
#include "runtime/ir/input_sizes.h"
#include "runtime/job/validate/axes.h"
#include "runtime/job/validate/dependence.h"

#include <map>

namespace rulec::validate {

/// Later kinds are accepted by more models, and show less.
struct Numbers {
  enum class Integers : uint8_t { Varied, Small, Ones, Zeros };
  enum class Floats : uint8_t { Varied, Positive, Ones };
  Integers integers = Integers::Varied;
  Floats floats = Floats::Varied;

  bool operator==(const Numbers&) const = default;
};

/// A bell curve.
struct Spread {
  double mean = 0;
  double deviation = 0;
};

/// A guess at inputs that the model accepts. Only running it can tell.
struct Recipe {
  Layout layout;
  Scale scale;
  Numbers numbers;
  /// By the name of an input. They take the place of `numbers`, and of a default.
  std::map<llvm::StringRef, Spread> spreads;
  unsigned seed = 0;
};

/// An input whose value is not given.
struct OpenInput {
  /// What its name and its readers suggest.
  enum class Purpose : uint8_t { Data, Mask, Lengths, Indices, Parameters };

  llvm::StringRef name;
  Type type;
  Purpose purpose = Purpose::Data;
  /// For indices.
  int64_t tableSize = 0;
  bool hasDefault = false;
  /// Its integers stand for real numbers, so the model takes any.
  bool isQuantized = false;

  bool hasOneElement() const;
};

class FeedMaker {
public:
  /// The model must outlive it. Fails if `sizes` or `given` do not fit the inputs, or leave a rank open.
  /// An input with a default is open only if it is `free` and that is one number, all zeros or bools.
  static llvm::Expected<FeedMaker> create(const Model& model, const prepare::Sizes& sizes,
                                          const execute::Feed& given, const FreeInputs& free);

  llvm::ArrayRef<OpenInput> inputs() const { return open_; }
  const OpenAxes& axes() const { return axes_; }
  /// One for each open input.
  std::vector<Tensor::Shape> shapesFor(const Recipe& recipe) const;
  /// What was given, and values for the open inputs. Fails if one is too large.
  llvm::Expected<execute::Feed> make(const Recipe& recipe) const;

private:
  FeedMaker() = default;

  llvm::Error give(const Model& model, const execute::Feed& given, prepare::Sizes& sizes);

  size_t maxBytes_ = 0;
  execute::Feed given_;
  std::vector<OpenInput> open_;
  OpenAxes axes_;
};

/// Does nothing if the shape contradicts the model or `sizes`.
void addShapeIfItFits(prepare::Sizes& sizes, const Model& model, llvm::StringRef input,
                      llvm::ArrayRef<int64_t> shape);

} // namespace rulec::validate
