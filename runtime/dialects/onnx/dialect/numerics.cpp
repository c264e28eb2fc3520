#include "runtime/dialects/onnx/dialect/numerics.h"

#include "runtime/dialects/onnx/ops/record.h"
#include "runtime/ir/influence_table.h"

namespace rulec::onnx_format {

Influence influenceOf(const Use& operand) {
  static const InfluenceTable ofArithmetic({{"", InfluenceTable::Letters::Camel}}, {});
  const Node& node = *operand.user();
  const Parameter* parameter = node.schema ? node.schema->operandAt(operand.position()) : nullptr;
  const bool isIndex = parameter && !parameter->dtypes.contains(DType::F32) && operand.position() > 0 &&
                       !isFloat(operand.value()->type.dtype);
  if (isIndex)
    return Influence::Lost;
  const OpRecord& record = opRecordOf(node.op());
  return record.influence ? record.influence(operand) : ofArithmetic.lookup(node.op(), operand);
}

bool isExact(const Node& node) {
  const OpRecord& record = opRecordOf(node.op());
  return record.has(movesData) || (record.isExact && record.isExact(node));
}

} // namespace rulec::onnx_format
