#include "runtime/engine/analyses/offsets.h"

#include "runtime/ir/influence.h"
#include "runtime/ir/model.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/movement.h"
#include "runtime/kernels/ops.h"
#include "runtime/kernels/reader.h"
#include "runtime/kernels/reduction.h"

#include <llvm/ADT/Sequence.h>

#include <cmath>
#include <numeric>

namespace rulec {
namespace {

/// Up to here, E[x²] - E[x]² errs in an f32 by a ten-thousandth of a norm's usual epsilon.
constexpr double largestHarmlessOffset = 0.125;

/// Reads no further than it must, which in a trained table is one block.
bool liesAllBeyond(const Tensor& tensor, double magnitude) {
  const auto holdsForSign = [&](double sign) {
    return kernels::everyElement(tensor, [&](double element) { return sign * element > magnitude; });
  };
  return holdsForSign(1) || holdsForSign(-1);
}

/// A caller who overrides a default is taken to give weights like it.
const Tensor* storedIn(const Node& node) {
  if (node.inputDefault())
    return node.inputDefault();
  return node.literal();
}

/// The left factor of two computed stacks, such as the weights of attention, gives sums of the other's rows.
bool onlyMixesRows(const Use& factor) {
  const Node& layer = *factor.user();
  const Value* right = layer.operand(1);
  return factor.position() == 0 && right && !storedIn(*right->producer()) && right->type.hasRank &&
         !layer.result()->type.shape.empty() && !factor.value()->type.shape.empty() &&
         right->type.shape.size() > 2 &&
         factor.value()->type.shape.array().drop_back().equals(
             layer.result()->type.shape.array().drop_back());
}

/// Whether one of the first rows of a table lies close together, far from 0.
bool hasNarrowRow(const Tensor& table) {
  constexpr size_t shortestRow = 8;
  constexpr size_t rowsExamined = 16;
  const size_t length = table.shape().empty() ? 0 : table.shape().back();
  const size_t end = length < shortestRow ? 0 : std::min(table.elementCount(), rowsExamined * length);
  for (size_t start = 0; start < end; start += length) {
    const double first = kernels::floatAt(table, start).value_or(0);
    const auto isNear = [&](size_t i) { return std::abs(*kernels::floatAt(table, i) / first - 1) < 0.25; };
    if (std::abs(first) > largestHarmlessOffset && llvm::all_of(llvm::seq(start, start + length), isNear))
      return true;
  }
  return false;
}

/// Such a factor changes the mean and the spread of a row alike.
bool isSameAlongRows(const Value& factor) {
  const Type& type = factor.type;
  return type.hasRank && (type.shape.empty() || type.shape.array().back() == Dim::number(1));
}

/// Without the distinctions that matter only to jumps.
Influence influenceOn(const Node& node, const Use& operand) {
  if (!operand.value())
    return Influence::Lost;
  switch (const Influence influence = node.graph()->model().dialect().influenceOf(operand)) {
  case Influence::Logarithmic:
    return Influence::Divides;
  case Influence::Picked:
    return Influence::Weighted;
  case Influence::NormalizedInGroups:
    return Influence::Relative;
  case Influence::Normalized:
    return Influence::Lost;
  default:
    return influence;
  }
}

/// If the weights of every channel add up to one sign, they may pass an offset on to all alike.
bool sumsHaveOneSign(const Tensor& weights, size_t channelAxis, const Limits& limits) {
  Tensor::Shape others;
  for (size_t axis = 0; axis < weights.shape().size(); ++axis)
    if (axis != channelAxis)
      others.push_back(static_cast<int64_t>(axis));
  const std::optional<Tensor> sums = kernels::reduce({kernels::ops::add, 0}, weights, others, false,
                                                     DType::F64, {.maxBytes = limits.tensor});
  return !sums || liesAllBeyond(*sums, 0);
}

/// In trained weights the first few channels nearly always differ, and then the others need not be read.
bool firstSumsDifferInSign(const Tensor& weights, size_t channelAxis, const Limits& limits) {
  constexpr size_t channels = 8;
  auto runs = kernels::wholeAxes(weights);
  if (runs[channelAxis].count <= channels)
    return false;
  runs[channelAxis].count = channels;
  const std::optional<Tensor> first = kernels::slice(weights, runs, {.maxBytes = limits.tensor});
  return first && !sumsHaveOneSign(*first, channelAxis, limits);
}

} // namespace

/// Of a matrix product or a convolution; 1 if an offset may come out the same in all. Weights that are
/// computed are taken to be trained.
int64_t Offsets::channelsOf(const Node& layer) {
  const Value* weights = layer.operand(1);
  const List<Dim> result = layer.result()->type.shape;
  // Weights on the left mix whole rows, each with its offset.
  if (!weights || result.empty() || (layer.operand(0) && layer.operand(0)->constant))
    return 1;
  const List<Dim> shape = weights->type.shape;
  const Dim channels = shape.size() > 2 ? shape[0] : result.array().back();
  const Tensor* stored = weights->constant && isFloat(weights->type.dtype) ? weights->constant : nullptr;
  const auto passesOffsetAlong = [&](size_t axis) {
    if (const auto known = sumsOfOneSign_.find({weights->producer()->id(), axis});
        known != sumsOfOneSign_.end())
      return known->second;
    const Limits& limits = layer.graph()->model().limits;
    const bool answer =
        !firstSumsDifferInSign(*stored, axis, limits) && sumsHaveOneSign(*stored, axis, limits);
    if (weights->producer()->isLive())
      sumsOfOneSign_[{weights->producer()->id(), axis}] = answer;
    return answer;
  };
  // A matrix may hold its channels along either axis.
  for (size_t axis = 0; stored && axis < (shape.size() == 2 ? 2 : 1); ++axis)
    if (shape.empty() || (shape[axis] == channels && passesOffsetAlong(axis)))
      return 1;
  return channels.isNumber() ? channels.value() : 1;
}

bool Offsets::mayHaveOffset(const Value& value) {
  retries().deferCurrent();
  const Offset channels = offsetOf(*value.producer());
  const Dim row = value.type.shape.empty() ? Dim() : value.type.shape.array().back();
  // A row may also be a part of the channels, such as one head.
  const bool crossesChannels = channels && row.isNumber() && row.value() > 1 && !channels->areLeading &&
                               channels->count % row.value() == 0;
  return channels && !crossesChannels;
}

/// Channels too many to count pass for one, which errs toward an offset.
Offsets::Answer Offsets::Answer::of(Offset offset) {
  const Channels channels = offset.value_or(Channels());
  const uint32_t count = channels.count >> countBits == 0 ? channels.count : 1;
  return {count, channels.areLeading, offset.has_value(), true};
}

Offsets::Offset Offsets::Answer::offset() const {
  return hasOffset ? Offset({count, areLeading}) : std::nullopt;
}

Offsets::Offset Offsets::merge(Offset a, Offset b) {
  if (!a || !b)
    return a ? a : b;
  return Channels{std::gcd(a->count, b->count), a->areLeading || b->areLeading};
}

Offsets::Offset Offsets::offsetOf(const Node& last) {
  llvm::SmallVector<const Node*> stack{&last};
  llvm::SmallVector<const Node*> staged;
  while (!stack.empty()) {
    const Node& node = *stack.back();
    const size_t height = stack.size();
    if (!answers_.lookup(node).isKnown) {
      for (const Use& operand : node.operands())
        if (operand.value() && !answers_.lookup(*operand.value()->producer()).isKnown)
          stack.push_back(operand.value()->producer());
      if (stack.size() > height)
        continue;
      answers_[node] = Answer::of(passedBy(node));
      if (!node.isLive())
        staged.push_back(&node);
    }
    stack.pop_back();
  }
  const Offset answer = answers_.lookup(last).offset();
  for (const Node* node : staged)
    answers_[*node] = {};
  return answer;
}

void Offsets::forgetFrom(const Node& first) {
  llvm::SmallVector<const Node*> stack{&first};
  while (!stack.empty()) {
    const Node& node = *stack.pop_back_val();
    if (!answers_.lookup(node).isKnown)
      continue;
    answers_[node] = {};
    for (const Value& result : node.results())
      for (const Use& use : result.uses())
        stack.push_back(use.user());
  }
}

void Offsets::update(const GraphChange& change) {
  if (answers_.empty())
    return;
  for (const Node* node : change.removed)
    forgetFrom(*node);
  for (const Rewiring& rewiring : change.rewired)
    forgetFrom(*rewiring.use->user());
  for (const Value* value : change.refined)
    forgetFrom(*value->producer());
}

Offsets::Offset Offsets::passedBy(const Node& node) {
  // Stored integers lie around a zero point.
  if (const Tensor* stored = storedIn(node))
    return isFloat(stored->dtype()) &&
                   (liesAllBeyond(*stored, largestHarmlessOffset) || hasNarrowRow(*stored))
               ? Offset(Channels())
               : std::nullopt;
  if (!node.isOp() || node.hasSubgraphs())
    return Channels();

  Offset ofSummands;
  Offset ofFactors;
  // One factor that lies around 0 puts the product there.
  bool hasCentredFactor = false;
  for (const Use& operand : node.operands()) {
    const Influence influence = influenceOn(node, operand);
    if (influence == Influence::Centred || influence == Influence::Periodic)
      return std::nullopt;
    if (influence == Influence::Relative)
      return Channels();
    if (influence == Influence::Lost || (influence == Influence::Weighted && onlyMixesRows(operand)))
      continue;
    Offset offset = answers_.lookup(*operand.value()->producer()).offset();
    if (offset && operand.value()->type.shape.array() != node.result()->type.shape.array())
      offset->areLeading = false;
    if (influence == Influence::Weighted) {
      if (const Value* weights = node.operand(1); offset)
        ofSummands = merge(ofSummands, Channels{channelsOf(node), weights && weights->type.shape.size() > 2});
    } else if (influence != Influence::Scales && influence != Influence::Divides) {
      ofSummands = merge(ofSummands, offset);
    } else if (!storedIn(*operand.value()->producer()) &&
               (!isSameAlongRows(*operand.value()) || isSameAlongRows(*node.result()))) {
      ofFactors = merge(ofFactors, offset);
      hasCentredFactor |= !offset && influence == Influence::Scales;
    }
  }
  return hasCentredFactor ? ofSummands : merge(ofSummands, ofFactors);
}

} // namespace rulec
