#include "runtime/dialects/onnx/ops/record.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>

namespace rulec::onnx_format {

// Each stands in the file of its name.
using Family = llvm::ArrayRef<OpRecord>();
Family activationOps, arithmeticOps, castOps, constantOps, controlFlowOps, convolutionOps, einsumOps,
    generatorOps, indexingOps, linearAlgebraOps, logicOps, normalizationOps, otherDomainOps, paddingOps,
    quantizationOps, randomOps, rearrangingOps, reductionOps, reshapingOps, samplingOps, selectionOps,
    sequenceOps, slicingOps, timeSeriesOps, transcendentalOps;

void forEachOpRecord(llvm::function_ref<void(llvm::StringRef, const OpRecord&)> visit) {
  for (Family* family : {activationOps,  arithmeticOps,    castOps,        constantOps,   controlFlowOps,
                         convolutionOps, einsumOps,        generatorOps,   indexingOps,   linearAlgebraOps,
                         logicOps,       normalizationOps, otherDomainOps, paddingOps,    quantizationOps,
                         randomOps,      rearrangingOps,   reductionOps,   reshapingOps,  samplingOps,
                         selectionOps,   sequenceOps,      slicingOps,     timeSeriesOps, transcendentalOps})
    for (const OpRecord& record : family())
      for (const llvm::StringRef op : llvm::split(record.ops, ' '))
        visit(op, record);
}

const OpRecord& opRecordOf(Name op) {
  static constexpr OpRecord blank{.ops = ""};
  static const auto byName = [] {
    llvm::DenseMap<uint32_t, const OpRecord*> records(256);
    forEachOpRecord(
        [&](llvm::StringRef name, const OpRecord& record) { records[Name(name).id()] = &record; });
    return records;
  }();
  return *byName.lookup_or(op.id(), &blank);
}

} // namespace rulec::onnx_format
