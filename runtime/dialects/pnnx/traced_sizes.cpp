#include "runtime/dialects/pnnx/traced_sizes.h"

#include "runtime/dialects/pnnx/last_operand.h"
#include "runtime/ir/node_facts.h"

#include <llvm/ADT/DenseSet.h>

namespace rulec::pnnx {
namespace {

/// Whether an index list holds a mask that is not constant.
bool holdsMask(const Value* indices) {
  return indices && llvm::any_of(indices->producer()->operands(), [](const Use& use) {
           const Value* index = use.value();
           return index && !index->constant && !isSigned(index->type.dtype);
         });
}

/// Whether a size or a bound is the element of a tensor, and not a literal or the size of one.
bool isFromData(const Use& use) {
  if (!use.value() || use.value()->constant)
    return false;
  const Node& producer = *use.value()->producer();
  Arena arena;
  const llvm::StringRef text = stringOf(producer, "expr", arena);
  return producer.op().str() != "pnnx.Expression" || text.count('@') != text.count("size(@");
}

bool choosesSizesByData(const Node& node) {
  const llvm::StringRef op = node.op().str();
  if (!node.schema || op == "torch.masked_select")
    return true;
  if (op == "torch.where")
    return !gives(node, "input") && node.operands().size() == 1;
  if (op == "Tensor.index")
    return holdsMask(node.operand(1));
  constexpr llvm::StringRef sizeOperands[] = {
      "end_operand",   "k_operand",    "output_size_operand", "pad_operand",   "repeats_operand",
      "shape_operand", "size_operand", "sizes_operand",       "start_operand", "step_operand"};
  return llvm::any_of(node.operands(), [&](const Use& use) {
    // An operand beyond the schema computes some parameter too.
    const Parameter* parameter = node.schema->operandAt(use.position());
    const bool maySize =
        !parameter || llvm::is_contained(sizeOperands, parameter->name.str()) ||
        llvm::any_of(node.schema->parameters,
                     [&](const Parameter& other) { return other.standIn == parameter->name; }) ||
        (&use == &node.operands().back() && !keyOfLastOperand(node).empty());
    return maySize && isFromData(use);
  });
}

size_t countOpenSizes(const Value* value) {
  return value ? llvm::count_if(value->type.shape.array(), [](Dim size) { return !size.isNumber(); }) : 0;
}

/// Two runs can agree on a size that varies: at a stride of 2, both 7 and 8 give 4.
bool mayHideOpenSize(const Node& node) {
  size_t most = 0;
  for (const Use& use : node.operands())
    most = std::max(most, countOpenSizes(use.value()));
  return llvm::any_of(node.results(), [&](const Value& result) {
    return result.type.hasRank && countOpenSizes(&result) < most;
  });
}

} // namespace

void forgetAccidentalSizes(Graph& graph) {
  llvm::DenseSet<const Value*> varying;
  for (const Node& node : graph.nodes()) {
    const auto isVarying = [&](const Use& use) { return varying.contains(use.value()); };
    if (!node.isOp() ||
        !(llvm::any_of(node.operands(), isVarying) || choosesSizesByData(node) || mayHideOpenSize(node)))
      continue;
    for (Value& result : node.results()) {
      varying.insert(&result);
      if (result.type.hasRank)
        result.type = Type::ranked(result.type.dtype, Dims(result.type.shape.size()), graph.model().dims());
    }
  }
}

} // namespace rulec::pnnx
