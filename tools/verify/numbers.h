// The verifier handles the elements of every dtype, and numeric attributes, as lists of doubles.
#pragma once

#include "tools/verify/guides/op_guide.h"
#include "tools/verify/random.h"

namespace rulec::verify {

using Numbers = std::vector<double>;
using Shape = Tensor::Shape;

/// No value of an instance has more elements.
inline constexpr size_t maxElements = 1 << 14;

/// Nothing if an extent is negative, or there would be more than `maxElements`.
std::optional<size_t> countElements(llvm::ArrayRef<int64_t> shape);

/// The nearest `int64_t`, so that the extremes survive a trip through a double.
int64_t saturate(double number);

/// Empty if the dtype is not numeric.
Numbers numbersOf(const Tensor& tensor);
/// A dtype counts as the number of its enumerator. Empty for the kinds that hold no numbers.
Numbers numbersOf(ArgumentKind kind, Word word);

/// Repeats or cuts `numbers` to fill the shape, and makes each the nearest that the dtype has.
std::optional<Tensor> makeTensor(DType dtype, llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<double> numbers);
std::optional<Word> makeArgument(ArgumentKind kind, llvm::ArrayRef<double> numbers, Arena& arena);
/// Nothing unless the kind is `Strs`, or `Str` and there is a text.
std::optional<Word> makeTexts(ArgumentKind kind, llvm::ArrayRef<std::string> texts, Arena& arena);

/// The largest magnitude among the finite elements, or 0.
double largestFinite(const Tensor& tensor);

/// The distance from 1 to the next float of `dtype`.
double epsilonOf(DType dtype);

/// Makes up elements.
struct Palette {
  enum class Style : uint8_t {
    Plain,
    Whole,
    Small,
    /// Large enough to lift a product with tiny weights into the normal range.
    Huge,
    /// All are the same.
    Filled,
    /// Many are zero, one, or at or next to a literal.
    Edges,
    /// Some are huge, tiny, infinite or NaN.
    Extreme,
    /// Some are infinite, as in a mask.
    Masking,
  };

  /// The numbers that the rule mentions.
  Numbers literals;
  /// Where rounding may change, so may the point of overflow, and extremes would prove nothing.
  bool isModerate = false;
  /// Whether a moderate palette has infinities all the same, and instances are tried in harsh variants too.
  bool isHarsh = false;

  double edge(Random& random) const;
  double extreme(Random& random) const;
  Style style(Random& random) const;
  std::optional<Tensor> draw(DType dtype, llvm::ArrayRef<int64_t> shape, ElementRange range, Style style,
                             Random& random) const;
};

} // namespace rulec::verify
