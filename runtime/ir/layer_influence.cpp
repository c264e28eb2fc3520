#include "runtime/ir/layer_influence.h"

#include "runtime/ir/model.h"
#include "runtime/ir/node_facts.h"
#include "runtime/ir/stored_source.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace rulec::influence {
namespace {

/// Products of geometry and of colours have no more, and every runtime gives them the same bits or nearly.
constexpr int64_t fewTerms = 4;

bool isFew(Dim terms) { return terms.isNumber() && terms.value() <= fewTerms; }

/// A permutation, a diagonal or a filter is mostly zeros or has few magnitudes. Trained weights are not so.
bool isHandMade(const Tensor& weights) {
  constexpr size_t fewMagnitudes = 3;
  const auto sample = firstElementsOf(weights);
  llvm::SmallVector<double, fewMagnitudes + 1> magnitudes;
  for (const double weight : sample)
    if (weight != 0 && magnitudes.size() <= fewMagnitudes &&
        !llvm::is_contained(magnitudes, std::abs(weight)))
      magnitudes.push_back(std::abs(weight));
  return !sample.empty() &&
         (magnitudes.size() <= fewMagnitudes || 4 * llvm::count(sample, 0.0) >= 3 * std::ssize(sample));
}

/// Floats that are made of computed integers are a mask or one-hot rows.
bool picks(const Value* factor) {
  if (!factor)
    return false;
  const Value& source = sourceOf(*factor);
  return source.constant ? isHandMade(*source.constant) : !mayBeFloat(source.type.dtype);
}

Influence inLayer(const Use& operand, Factors factors, Dim terms) {
  const size_t position = operand.position();
  if (position != factors.data && position != factors.weights)
    return Influence::Carried;
  const Value* other = operand.user()->operand(position == factors.data ? factors.weights : factors.data);
  return isFew(terms) || picks(other) ? Influence::Picked : Influence::Weighted;
}

llvm::ArrayRef<Dim> sizesOf(const Node& node, size_t operand) {
  return shapeOf(node, operand).value_or(List<Dim>()).array();
}

} // namespace

Influence inMatrixProduct(const Use& operand, Factors factors) {
  const Node& node = *operand.user();
  const llvm::ArrayRef<Dim> matrix = sizesOf(node, factors.weights).take_back(2);
  if (matrix.empty())
    return inLayer(operand, factors, Dim());
  // The sum runs along the axis that the result does not end in.
  const bool endsInFirst = !node.results().empty() && !node.result()->type.shape.empty() &&
                           node.result()->type.shape.array().back() == matrix.front();
  return inLayer(operand, factors, endsInFirst ? matrix.back() : matrix.front());
}

Influence inConvolution(const Use& operand, Factors factors, int64_t channelAxis) {
  const Node& node = *operand.user();
  Dims filter(sizesOf(node, factors.weights));
  const std::optional<size_t> axis = axisIndex(channelAxis, filter.size());
  if (!axis)
    return inLayer(operand, factors, Dim());
  filter.erase(filter.begin() + *axis);
  return inLayer(operand, factors,
                 llvm::all_of(filter, isFew) ? node.graph()->model().dims().product(filter) : Dim());
}

Influence inStoredLayer(const Node& layer, std::optional<int64_t> channels) {
  Arena arena;
  const auto weights = readArgumentAs<const Tensor*>(layer, Name("weight"), ArgumentKind::Tensor, arena);
  if (!weights)
    return Influence::Weighted;
  const bool isShort =
      channels > 0 && static_cast<int64_t>((*weights)->elementCount()) / *channels <= fewTerms;
  return isShort || isHandMade(**weights) ? Influence::Picked : Influence::Weighted;
}

Influence einsum(const Use& operand) {
  const Node& node = *operand.user();
  Arena arena;
  const auto [inputs, output] = stringOf(node, "equation", arena).split("->");
  llvm::SmallVector<llvm::StringRef> terms;
  inputs.split(terms, ',');
  if (terms.size() == 1 || terms.size() != node.operands().size())
    return Influence::Summed;

  // Only a long sum over an index that it shares with another factor drowns an operand's last digits.
  const llvm::StringRef indices = terms[operand.position()].trim();
  const llvm::ArrayRef<Dim> sizes = sizesOf(node, operand.position());
  bool sums = false;
  for (const auto [axis, index] : llvm::enumerate(indices)) {
    if (!llvm::isAlpha(index) || output.contains(index))
      continue;
    for (const Use& other : node.operands()) {
      if (&other == &operand || !terms[other.position()].contains(index))
        continue;
      sums = true;
      if (!(sizes.size() == indices.size() && isFew(sizes[axis])) && !picks(other.value()))
        return Influence::Weighted;
    }
  }
  return sums ? Influence::Picked : Influence::Scales;
}

} // namespace rulec::influence
