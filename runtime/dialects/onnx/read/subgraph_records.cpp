// The records of subgraphs that rules copy.
#include "runtime/dialects/onnx/records.h"

namespace rulec::onnx_format {

const void* ModelRecord::recordForMovedCopy(const Graph& original) {
  const GraphRecord* record = recordOf(original);
  if (!record || record->hasMoved)
    return record;
  return &graphs.emplace_back(GraphRecord{record->proto, record->outputs, {}, true});
}

const void* ModelRecord::recordForSelection(const Graph& original, llvm::ArrayRef<size_t> positions) {
  const GraphRecord* record = recordOf(original);
  if (!record)
    return nullptr;
  GraphRecord& selection = graphs.emplace_back(*record);
  selection.outputs.clear();
  if (record->outputs.size() == original.outputs().operands().size())
    for (const size_t position : positions)
      selection.outputs.push_back(record->outputs[position]);
  return &selection;
}

} // namespace rulec::onnx_format
