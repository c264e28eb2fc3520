#include "runtime/formats/onnx/dialect/tied_weights.h"

#include "runtime/ir/node_facts.h"

namespace rulec::onnx_format {
namespace {

bool isReadByColumns(const Use& use) {
  Arena arena;
  const Node& reader = *use.user();
  return use.position() == 1 && reader.op().str() == "Gemm" && intOf(reader, "transB", arena) != 0;
}

} // namespace

bool tiesTransposedWeight(const Value& old, const Value& substitute) {
  const Node& source = *substitute.producer();
  const bool isStored =
      substitute.constant || (source.kind() == NodeKind::Input && !source.attributes().empty());
  if (!isStored || substitute.type.shape.size() != 2)
    return false;
  // Once two readers stay, the weight is tied already, and there is no need to count further.
  llvm::SmallVector<const Use*, 2> staying;
  for (const Use& use : substitute.uses()) {
    if (staying.size() == 2)
      break;
    if (use.user() != old.producer())
      staying.push_back(&use);
  }
  if (old.useCount() == 0 || old.useCount() + staying.size() < 2)
    return false;
  return llvm::any_of(old.uses(), isReadByColumns) ||
         (staying.size() == 1 && isReadByColumns(*staying.front()));
}

} // namespace rulec::onnx_format
