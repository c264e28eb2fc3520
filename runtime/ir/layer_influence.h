// The influence of the factors of matrix products and convolutions, which every dialect has.
#pragma once

#include "runtime/ir/graph.h"
#include "runtime/ir/influence.h"

namespace rulec::influence {

/// Where the two factors stand. Any other operand is a bias.
struct Factors {
  size_t data = 0;
  size_t weights = 1;
};

/// Each factor may be transposed.
Influence inMatrixProduct(const Use& operand, Factors factors);
/// `channelAxis` is that of the weights along which the result's channels run; -1 is the last.
Influence inConvolution(const Use& operand, Factors factors, int64_t channelAxis);

inline Influence matrixProduct(const Use& operand) { return inMatrixProduct(operand, {}); }
template <int64_t ChannelAxis> Influence convolution(const Use& operand) {
  return inConvolution(operand, {}, ChannelAxis);
}

/// For a layer that holds its weights in the attribute `weight`, and whose result has `channels`.
Influence inStoredLayer(const Node& layer, std::optional<int64_t> channels);

/// For an op with the attribute `equation`.
Influence einsum(const Use& operand);

} // namespace rulec::influence
