#include "runtime/dialects/mnn/fused_moves.h"

#include "runtime/dialects/mnn/properties.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSwitch.h>

namespace rulec::mnn_format {
namespace {

/// Keeps the cost linear in a model that is all moves.
constexpr size_t longestRow = 32;

enum class Move : uint8_t { None, Copies, Converts, Rearranges };

Move moveOf(const Node& node) {
  return llvm::StringSwitch<Move>(node.op().str())
      .Cases({"Concat", "Identity"}, Move::Copies)
      .Case("ConvertTensor", Move::Converts)
      .Cases({"BatchToSpaceND", "Crop", "DepthToSpace", "ExpandDims", "Flatten", "Pack", "Permute", "Reshape",
              "Slice", "SliceTf", "SpaceToBatchND", "SpaceToDepth", "Squeeze", "StridedSlice", "Transpose",
              "Unpack", "Unsqueeze"},
             Move::Rearranges)
      .Default(Move::None);
}

bool convertsSoundly(const Node& conversion) {
  const Value* operand = conversion.operand(0);
  return operand && (operand->type.shape.size() == 2 || operand->type.shape.size() == 4);
}

} // namespace

void markUnsafeFusion(const Node& node) {
  if (moveOf(node) == Move::None)
    return;
  llvm::SmallSetVector<const Node*, 8> row;
  row.insert(&node);
  bool converts = false;
  bool rearranges = false;
  for (size_t i = 0; i < row.size(); ++i) { // NOLINT(modernize-loop-convert): the list grows meanwhile.
    const Node& move = *row[i];
    converts |= moveOf(move) == Move::Converts;
    // At other ranks a conversion may be a reshape. The rules judge a pair of those themselves.
    rearranges |= moveOf(move) == Move::Rearranges ||
                  (moveOf(move) == Move::Converts && !convertsSoundly(move) && row.size() > 2);
    for (const Use& use : move.operands().take_front(longestRow))
      if (row.size() < longestRow && use.value() && moveOf(*use.value()->producer()) != Move::None)
        row.insert(use.value()->producer());
  }
  if (converts && rearranges)
    for (const Node* move : row)
      if (move->results().size() == 1)
        setMayFuseWrongly(*move->result());
}

} // namespace rulec::mnn_format
