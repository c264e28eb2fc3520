#include "runtime/dialects/tflite/op_versions.h"

#include "runtime/dialects/tflite/quantization.h"
#include "runtime/dialects/tflite/records.h"
#include "runtime/ir/arguments.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::tflite_format {
namespace {

constexpr llvm::StringLiteral versionTable =
#include "runtime/dialects/tflite/op_versions.inc"
    ;

llvm::StringMap<llvm::SmallVector<llvm::StringRef>> parseVersionTable() {
  llvm::StringMap<llvm::SmallVector<llvm::StringRef>> cases;
  for (const llvm::StringRef entry : llvm::split(versionTable, ';')) {
    llvm::SmallVector<llvm::StringRef> ops;
    llvm::SplitString(entry.split(':').first, ops);
    for (const llvm::StringRef op : ops)
      llvm::SplitString(entry.split(':').second, cases[op]);
  }
  return cases;
}

bool describes(llvm::StringRef condition, const Value* value) {
  if (!value)
    return false;
  if (condition == "per_axis")
    return isQuantizedPerAxis(*value);
  if (condition == "unquantized")
    return !isQuantized(*value);
  if (condition == "sparse")
    return recordOf(*value) && recordOf(*value)->table->has("sparsity");
  return condition == spelling(value->type.dtype);
}

/// Whether a quantized product has to be multiplied by 1 or more.
bool scalesUp(const Value& a, const Value& b, const Value& product) {
  const auto scaleOf = [](const Value& value) {
    return static_cast<float>(fromWord<List<double>>(*readProperty(value, Name("scale")))[0]);
  };
  return isQuantized(a) && isQuantized(b) && isQuantized(product) &&
         scaleOf(a) * scaleOf(b) / scaleOf(product) >= 1;
}

bool isGrouped(List<Dim> input, List<Dim> filter) {
  return input.size() == 4 && filter.size() == 4 && input[3].isNumber() && input[3] != filter[3];
}

bool holds(llvm::StringRef condition, const Node& node) {
  const Value* first = node.operand(0);
  const Value* second = node.operand(1);
  if (condition == "always")
    return true;
  if (condition.consume_front("w."))
    return describes(condition, second);
  if (condition.consume_front("third."))
    return describes(condition, node.operand(2));
  if (condition.consume_front("out."))
    return !node.results().empty() && describes(condition, &node.results().back());
  if (size_t rank = 0; condition.consume_front("rank>") && llvm::to_integer(condition, rank))
    return llvm::any_of(node.operands(),
                        [&](const Use& use) { return use.value() && use.value()->type.shape.size() > rank; });
  if (condition == "four_operands")
    return node.operands().size() == 4;
  if (condition == "broadcast")
    return !first->type.shape.isSameAs(second->type.shape);
  if (condition == "grouped")
    return isGrouped(first->type.shape, second->type.shape);
  if (condition == "scales_up")
    return scalesUp(*first, *second, *node.result());
  if (const Parameter* option = node.schema->find(Name(condition)))
    return !isAtDefault(node, *option, node.graph()->model().arena());
  return describes(condition, first);
}

} // namespace

std::optional<int64_t> versionNeededBy(const Node& node) {
  static const auto table = parseVersionTable();
  const auto cases = table.find(node.op().str());
  if (cases == table.end())
    return std::nullopt;
  int64_t version = 1;
  for (const llvm::StringRef candidate : cases->second) {
    const auto [number, conditions] = candidate.split('=');
    if (llvm::all_of(llvm::split(conditions, ','), [&](llvm::StringRef it) { return holds(it, node); })) {
      llvm::to_integer(number, version);
      break;
    }
  }
  return version;
}

} // namespace rulec::tflite_format
