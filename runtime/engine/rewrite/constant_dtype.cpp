#include "runtime/engine/rewrite/constant_dtype.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec {
namespace {

/// What the operands that must share one dtype say about it.
struct Evidence {
  DType ofValue = DType::Unknown;
  DType ofTensor = DType::Unknown;
  bool hasValue = false;
  bool hasFloats = false;
};

Evidence gatherEvidence(const OpSchema& schema, llvm::ArrayRef<PendingOperand> operands, uint8_t group) {
  Evidence evidence;
  for (size_t i = 0; i < operands.size() && evidence.ofValue == DType::Unknown; ++i) {
    const Parameter* parameter = schema.operandAt(i);
    if (!parameter || parameter->dtypeGroup != group)
      continue;
    if (const Value* value = operands[i].value) {
      evidence.hasValue = true;
      evidence.ofValue = value->type.dtype;
    } else if (const Tensor* tensor = operands[i].tensor) {
      evidence.hasFloats |= isFloat(tensor->dtype());
      if (!tensor->isLoose() && evidence.ofTensor == DType::Unknown &&
          parameter->dtypes.contains(tensor->dtype()))
        evidence.ofTensor = tensor->dtype();
    }
  }
  return evidence;
}

DType onlyMember(DTypeSet dtypes) {
  auto members = llvm::make_filter_range(allDTypes(), [&](DType dtype) { return dtypes.contains(dtype); });
  return llvm::hasSingleElement(members) ? *members.begin() : DType::Unknown;
}

/// For numbers that nothing ties to a dtype.
DType customaryDType(DTypeSet allowed, bool hasFloats, const PendingOperand& first) {
  if (!hasFloats)
    for (const DType dtype : {DType::I64, DType::I32})
      if (allowed.contains(dtype))
        return dtype;
  for (const DType dtype : {first.value ? first.value->type.dtype : DType::Unknown, DType::F32})
    if (isFloat(dtype) && allowed.contains(dtype))
      return dtype;
  return onlyMember(allowed);
}

} // namespace

DType chooseConstantDType(const OpSchema* schema, llvm::ArrayRef<PendingOperand> operands, size_t position,
                          DType resultDType) {
  const Tensor& tensor = *operands[position].tensor;
  const Parameter* parameter = schema ? schema->operandAt(position) : nullptr;
  const DTypeSet allowed = parameter ? parameter->dtypes : DTypeSet::all();
  if (!parameter || parameter->dtypeGroup == 0) {
    if (!tensor.isLoose() && allowed.contains(tensor.dtype()))
      return tensor.dtype();
    return customaryDType(allowed, isFloat(tensor.dtype()), operands.front());
  }

  const Evidence evidence = gatherEvidence(*schema, operands, parameter->dtypeGroup);
  const bool isTiedToResult =
      !schema->results.empty() && schema->results[0].dtypeGroup == parameter->dtypeGroup;
  for (const DType dtype :
       {evidence.ofValue, evidence.ofTensor, isTiedToResult ? resultDType : DType::Unknown})
    if (dtype != DType::Unknown)
      return dtype;
  return evidence.hasValue ? onlyMember(allowed)
                           : customaryDType(allowed, evidence.hasFloats, operands.front());
}

} // namespace rulec
