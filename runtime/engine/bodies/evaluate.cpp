#include "runtime/engine/bodies/evaluate.h"

#include "runtime/engine/bodies/expander.h"
#include "runtime/ir/influence.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace rulec::bodies {
namespace {

/// Gives each value of an expansion its constant. A runtime's kernel need not round where the body does, so
/// only the first step of float arithmetic is taken to be exact.
class Evaluator {
public:
  Evaluator(MatchContext& cx, size_t maxBytes) : cx_(cx), onnx_(cx.model().dialect()), maxBytes_(maxBytes) {}

  bool compute(Node& node) {
    bool readsRounded = false;
    bool isExact = onnx_.evaluatesExactly(node);
    for (const Use& use : node.operands()) {
      if (!use.value())
        continue;
      const Influence influence = onnx_.influenceOf(use);
      const bool jumps = influence == Influence::Jumps || influence == Influence::ShowsBits;
      if (!use.value()->constant || (jumps && isDoubtful(*use.value())))
        return false;
      isExact &= !isDoubtful(*use.value());
      readsRounded |= rounded_.contains(use.value());
    }
    std::optional<std::vector<Tensor>> results =
        onnx_.evaluate(node, std::min(maxBytes_, cx_.roomForTensor()));
    if (!results || results->size() != node.results().size())
      return false;
    for (auto [value, tensor] : llvm::zip_equal(node.results(), *results)) {
      value.type = Type::of(tensor, cx_.dims());
      value.constant = cx_.keep(std::move(tensor));
      if (isFloat(value.type.dtype))
        rounded_.insert(&value);
      if (!isExact || (readsRounded && isFloat(value.type.dtype)))
        doubtful_.insert(&value);
    }
    return true;
  }

  bool isDoubtful(const Value& value) const { return doubtful_.contains(&value); }

private:
  MatchContext& cx_;
  const Dialect& onnx_;
  size_t maxBytes_;
  llvm::SmallDenseSet<const Value*> rounded_;
  llvm::SmallDenseSet<const Value*> doubtful_;
};

} // namespace

std::optional<Evaluation> evaluate(const Node& node, size_t maxBytes) {
  MatchContext& cx = Workshop::open(node.graph()->model());
  const llvm::scope_exit freeTensors([&] { cx.endAttempt(); });
  const std::optional<List<Value*>> values = expand(cx, node, imitateOperands(cx, node));
  if (!values)
    return std::nullopt;
  Evaluator evaluator(cx, maxBytes);
  const auto cleanup = cx.stagedSubgraphs().disconnectAtExit();
  for (Node* step : cx.stagedSubgraphs().connect(values->array()))
    if (step->isOp() && !isImitation(*step) && !evaluator.compute(*step))
      return std::nullopt;

  Evaluation evaluation;
  for (const auto [value, result] : llvm::zip_equal(values->array(), node.results())) {
    if (!value->constant || provablyDiffer(value->type, result.type, cx.dims()))
      return std::nullopt;
    const Tensor& tensor = *value->constant;
    // A literal in the body may be a view of the workshop's memory.
    evaluation.results.push_back(Tensor::copy(tensor.dtype(), tensor.shape(), tensor.bytes()));
    evaluation.isExact &= !evaluator.isDoubtful(*value);
  }
  return evaluation;
}

} // namespace rulec::bodies
