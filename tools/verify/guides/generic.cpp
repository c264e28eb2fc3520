// Arguments for an op of which nothing is known but its schema. Its body then sorts out those that fit.
#include "tools/verify/guides/guides.h"
#include "tools/verify/guides/proposals.h"

namespace rulec::guides {
namespace {

/// A shape that goes with the first operand, or with the one before, in one of the ways that ops have.
Shape fitting(Sketch& sketch, const Shape& first, const Shape& previous) {
  if (first.empty() || previous.empty())
    return sketch.broadcastable(first);
  const int64_t channels = first[sketch.chance(50) ? first.size() - 1 : first.size() > 1];
  const int64_t other = sketch.chance(40) ? first.back() : sketch.extent();
  switch (sketch.between(0, 9)) {
  case 0:
    return first;
  case 1:
    return {channels};
  case 2:
    // A bias for the weights before it.
    return {sketch.chance(50) ? previous.back() : previous.front()};
  case 3:
  case 4:
    return {(sketch.chance(70) ? first : previous).back(), other};
  case 5:
    return {other, first.back()};
  case 6: {
    Shape filters{other, channels};
    llvm::append_range(filters, drawInts(sketch, std::max<size_t>(first.size(), 2) - 2, {1, 1, 2, 3}));
    return filters;
  }
  default:
    return sketch.broadcastable(first);
  }
}

void proposeAttribute(Sketch& sketch, const Parameter& attribute, const Shape& first, Shape& previous) {
  const llvm::StringRef name = attribute.name.str();
  const int64_t rank = std::ssize(first);
  if (attribute.kind == ArgumentKind::Tensor) {
    previous = sketch.weights(name, fitting(sketch, first, previous)).value_or(previous);
  } else if (attribute.kind == ArgumentKind::Int && sketch.chance(40)) {
    sketch.ints(name, sketch.between(-rank, 4));
  } else if (attribute.kind == ArgumentKind::Float && sketch.chance(20)) {
    sketch.floats(name, static_cast<double>(sketch.between(-20, 20)) / 8);
  } else if (isList(attribute.kind) && sketch.chance(50)) {
    // One for each axis, for each end of an axis, for each axis of an image, or for each channel.
    const auto count = sketch.oneOf<int64_t>({1, 2, rank, 2 * rank, std::max<int64_t>(rank - 2, 0),
                                              first.empty() ? 1 : std::min<int64_t>(first.back(), 64)});
    sketch.ints(name, sketch.chance(50) ? drawInts(sketch, count, {1, 1, 2, 3})
                                        : drawInts(sketch, count, {0, 1, 2, -1}));
  }
}

} // namespace

void proposeFromSchema(Sketch& sketch) {
  const OpSchema& schema = sketch.schema();
  Shape first;
  Shape previous;
  for (size_t position = 0; position < sketch.operandCount(); ++position) {
    if (schema.operandAt(position)->kind != ArgumentKind::Tensor)
      continue;
    if (position == 0)
      previous = first = firstOperand(sketch);
    else
      previous = sketch.operand(position, fitting(sketch, first, previous));
  }
  for (const Parameter& parameter : schema.parameters)
    if (parameter.storage == Storage::Attribute)
      proposeAttribute(sketch, parameter, first, previous);
}

} // namespace rulec::guides
