#include "runtime/job/validate/divisors.h"

#include "runtime/ir/inference.h"
#include "runtime/job/validate/declared_types.h"
#include "runtime/kernels/elements.h"
#include "runtime/support/error.h"

namespace rulec::validate {
namespace {

/// Adds a zero to each element, from a table that has no entry for those that are zero.
void guard(Node& division, DType dtype) {
  Graph& graph = *division.graph();
  Model& model = graph.model();
  const auto insert = [&](Node& node) {
    graph.insertBefore(division, node);
    return node.result();
  };
  const auto build = [&](llvm::StringRef op, llvm::ArrayRef<Value*> operands,
                         llvm::ArrayRef<Attribute> attributes = {}) {
    return insert(model.createOp(graph, Name(op), model.schemaFor(graph, Name(op)), operands, attributes, 1));
  };
  const auto cast = [&](Value* value, DType to) {
    return build("Cast", value, Attribute{Name("to"), ArgumentKind::DType, toWord(to)});
  };

  const std::optional<Tensor> table = kernels::storeAs(kernels::fromInts({1}, {0}), dtype);
  if (!table)
    return;
  Value* divisor = division.operand(1);
  Value* isZero = cast(build("Not", cast(divisor, DType::Bool)), DType::I64);
  Value* zeros = build("Gather", {insert(model.createConstant(graph, *table)), isZero});
  // The runtime's error names the node.
  zeros->producer()->name = model.save(fmt::format("division by zero {}", division.id()));
  division.operands()[1].set(build("Add", {divisor, zeros}));
  model.isModified = true;
}

} // namespace

void guardDivisors(Model& model) {
  std::vector<Node*> divisions;
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](Node& node) {
      if ((node.op().str() == "Div" || node.op().str() == "Mod") && node.operand(1))
        divisions.push_back(&node);
    });
  if (divisions.empty())
    return;
  const DeclaredTypes declared(model);
  inferTypes(model);
  for (Node* division : divisions) {
    const Value& divisor = *division->operand(1);
    const bool isSafe = divisor.constant && divisor.constant->elementCount() == 1 &&
                        !kernels::allEqual(*divisor.constant, int64_t{0});
    if (isInteger(divisor.type.dtype) && !isSafe)
      guard(*division, divisor.type.dtype);
  }
}

} // namespace rulec::validate
