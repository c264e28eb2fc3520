#include "runtime/dialects/mnn/property_changes.h"

#include "runtime/dialects/mnn/properties.h"
#include "runtime/dialects/mnn/records.h"
#include "runtime/support/error.h"

#include <cmath>

namespace rulec::mnn_format {
namespace {

/// Whether the reader may take the format of a result from this operand. Most take that of the first.
bool maySupplyFormat(const Use& use) {
  const Node& reader = *use.user();
  const Value* first = reader.operand(0);
  if (reader.op().str() == "ConvertTensor")
    return false;
  if (use.position() == 0 || !first ||
      llvm::is_contained({"Fill", "Reshape", "Select", "TopKV2"}, reader.op().str()))
    return true;
  const Type& type = use.value()->type;
  const bool mayHaveMoreAxes = !type.hasRank || type.shape.size() > first->type.shape.size();
  return reader.op().str() == "BinaryOp" ? mayHaveMoreAxes : reader.op().str() == "Eltwise";
}

/// The file holds the formats of inputs and constants. Those of results are only worked out from them.
llvm::Error checkFormat(const Value& value, llvm::StringRef format) {
  const Node& node = *value.producer();
  if (format.empty())
    return failure("a format that is known stays so");
  if (node.isOp())
    return formatOf(value).empty()
               ? llvm::Error::success()
               : failure("its op gives {}; a ConvertTensor changes that", formatOf(value));
  if (node.kind() == NodeKind::Constant && format != "NCHW" && format != "NHWC")
    return failure("the format of a constant must be NCHW or NHWC");
  if (node.kind() == NodeKind::Input && recordOf(*node.graph()) && !recordOf(node))
    return failure("the file has no Input op to hold its format");

  const auto passesFormatOn = [&](const Use& use) {
    const Node& reader = *use.user();
    return maySupplyFormat(use) && !formatOf(value).empty() &&
           llvm::any_of(reader.results(), [&](const Value& it) { return formatOf(it) == formatOf(value); });
  };
  if (llvm::any_of(value.uses(), passesFormatOn))
    return failure("an op that reads it passes its format on, and would give another one too");
  return llvm::Error::success();
}

llvm::Error checkQuantization(const Value& before, const Value& after) {
  if (!mayBeRounded(before))
    return failure("it has no scale, and the tensors around it would be rounded with it");
  if (const double scale = scaleOf(after); !std::isfinite(scale) || scale <= 0)
    return failure("a scale must be positive and finite");
  Arena scratch;
  return writeQuantization(after, scratch).takeError();
}

} // namespace

llvm::Error checkPropertyChange(const Value& before, const Value& after) {
  if (!sameProperties(before, after, derivedProperties()))
    return failure("`hasFixedFormat` and `mayFuseWrongly` follow from the ops");
  if (formatOf(before) != formatOf(after))
    if (llvm::Error error = checkFormat(before, formatOf(after)))
      return error;
  return sameProperties(before, after, quantizationProperties()) ? llvm::Error::success()
                                                                 : checkQuantization(before, after);
}

} // namespace rulec::mnn_format
