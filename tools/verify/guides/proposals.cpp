#include "tools/verify/guides/proposals.h"

#include "runtime/dialects/onnx/dialect/op_pattern.h"

#include <llvm/ADT/Sequence.h>

namespace rulec::guides {

bool isListed(Name op, llvm::StringRef names) { return onnx_format::isAmong(op.str(), names); }

std::vector<llvm::StringRef> namesIn(llvm::StringRef names) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(names, words);
  return {words.begin(), words.end()};
}

bool proposeFrom(llvm::ArrayRef<Proposal> table, Sketch& sketch) {
  const Proposal* row =
      llvm::find_if(table, [&](const Proposal& each) { return isListed(sketch.schema().name, each.ops); });
  if (row != table.end())
    row->propose(sketch);
  return row != table.end();
}

int64_t proposeInt(Sketch& sketch, llvm::StringRef name, int64_t proposal, int64_t fallback) {
  const std::optional<Ints> given = sketch.ints(name, proposal);
  return given && !given->empty() ? given->front() : fallback;
}

Ints requireInts(Sketch& sketch, llvm::StringRef name, llvm::ArrayRef<int64_t> proposal) {
  sketch.decide(name, true);
  return sketch.ints(name, proposal).value_or(Ints(proposal));
}

int64_t requireInt(Sketch& sketch, llvm::StringRef name, int64_t proposal) {
  sketch.decide(name, true);
  return proposeInt(sketch, name, proposal, proposal);
}

int64_t proposeAxis(Sketch& sketch, int64_t rank, int64_t fallback, llvm::StringRef name) {
  const int64_t proposal = sketch.chance(20) ? -1 : sketch.between(-rank, rank - 1);
  return wrapAxis(proposeInt(sketch, name, proposal, fallback), rank);
}

Ints allAxes(int64_t rank) { return llvm::to_vector<4>(llvm::seq<int64_t>(0, rank)); }

Ints drawInts(Sketch& sketch, size_t count, std::initializer_list<int64_t> options) {
  Ints drawn(count);
  for (int64_t& each : drawn)
    each = sketch.oneOf(options);
  return drawn;
}

Ints shuffled(Sketch& sketch, Ints list) {
  for (int64_t i = std::ssize(list) - 1; i > 0; --i)
    std::swap(list[i], list[sketch.between(0, i)]);
  return list;
}

Ints drawPermutation(Sketch& sketch, int64_t rank) {
  Ints perm = allAxes(rank);
  if (rank > 1 && sketch.chance(25))
    std::swap(perm[rank - 1], perm[rank - 2]);
  else if (sketch.chance(90))
    perm = shuffled(sketch, perm);
  return perm;
}

Ints someOf(Sketch& sketch, const Ints& axes, int64_t rank) {
  Ints chosen = shuffled(sketch, axes);
  chosen.truncate(
      std::min<size_t>(chosen.size(), sketch.chance(50) ? 1 : sketch.between(1, std::ssize(axes))));
  if (sketch.chance(60))
    llvm::sort(chosen);
  for (int64_t& axis : chosen)
    axis -= sketch.chance(30) ? rank : 0;
  return chosen;
}

Shape regrouped(Sketch& sketch, Shape shape) {
  // Beside an empty axis, any extent will do.
  if (llvm::is_contained(shape, 0))
    for (int64_t& extent : shape)
      if (extent != 0 && sketch.chance(40))
        extent = sketch.extent();
  for (int64_t edits = sketch.between(0, 3); edits > 0; --edits) {
    const int64_t axis = sketch.between(0, std::ssize(shape) - 1);
    const int64_t form = shape.empty() ? 0 : sketch.between(0, 4);
    if (form == 0) {
      shape.insert(shape.begin() + sketch.between(0, std::ssize(shape)), 1);
    } else if (form == 1) {
      shape = shuffled(sketch, shape);
    } else if (const int64_t factor = sketch.between(2, 3); form == 2 && shape[axis] % factor == 0) {
      shape[axis] /= factor;
      shape.insert(shape.begin() + axis + sketch.between(0, 1), factor);
    } else if (axis > 0) {
      shape[axis - 1] *= shape[axis];
      shape.erase(shape.begin() + axis);
    }
  }
  return shape;
}

Ints drawSqueezedAxes(Sketch& sketch) {
  Shape x = sketch.shape(0, 4);
  for (int64_t count = sketch.between(1, 2); count > 0; --count)
    x.insert(x.begin() + sketch.between(0, std::ssize(x)), 1);
  x = sketch.operand(0, x);
  Ints ones = allAxes(std::ssize(x));
  llvm::erase_if(ones, [&](int64_t axis) { return x[axis] != 1; });
  return someOf(sketch, ones, std::ssize(x));
}

void proposeConcatenation(Sketch& sketch, llvm::StringRef axis) {
  std::optional<Shape> model;
  for (size_t i = 0; i < sketch.operandCount() && !model; ++i)
    model = sketch.settledShape(i);
  Shape shape = model ? *model : sketch.shape(1, 4);
  if (shape.empty())
    shape = {1};
  const int64_t along = proposeAxis(sketch, std::ssize(shape), 0, axis);
  for (size_t i = 0; i < sketch.operandCount(); ++i) {
    sketch.operand(i, shape);
    shape[along] = sketch.chance(50) ? shape[along] : sketch.chance(8) ? 0 : sketch.between(1, 3);
  }
}

Ints drawParts(Sketch& sketch, int64_t extent, int64_t count) {
  Ints sizes;
  for (int64_t left = count; left > 0; --left)
    extent -= sizes.emplace_back(left == 1           ? extent
                                 : sketch.chance(50) ? extent / left
                                                     : sketch.between(0, extent));
  return sizes;
}

} // namespace rulec::guides
