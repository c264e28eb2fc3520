#include "runtime/engine/builtins/inlining.h"

#include "runtime/engine/analyses/analyses.h"
#include "runtime/engine/builtins/copier.h"
#include "runtime/ir/effects.h"
#include "runtime/ir/functions.h"
#include "runtime/kernels/elements.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::builtins {
namespace {

/// A rewrite adds only the nodes that its substitutes need, so a copy of `body` would lose the others.
bool losesEffects(const Graph& body, llvm::ArrayRef<Use> outputs) {
  llvm::DenseSet<const Node*> needed;
  for (const Use& output : outputs)
    needed.insert(output.value()->producer());
  for (const Node* node = body.outputs().previous(); node; node = node->previous()) {
    if (needed.contains(node))
      forEachRead(*node, [&](const Use& use) { needed.insert(use.value()->producer()); });
    else if (mayHaveEffects(*node))
      return true;
  }
  return false;
}

/// What stands for `input` when it is given `operand`, or null if that does not fit. A number takes the dtype
/// of the input, and its rank if that has one element.
Value* argumentFor(MatchContext& cx, const Value& input, Value* operand) {
  const Node& producer = *operand->producer();
  if (producer.kind() == NodeKind::Constant && !producer.isLive() && operand->properties.empty()) {
    std::optional<Tensor> tensor = *operand->constant;
    if (tensor->isLoose())
      tensor =
          input.type.dtype == DType::Unknown ? std::nullopt : kernels::storeAs(*tensor, input.type.dtype);
    if (!tensor)
      return nullptr;
    if (tensor->rank() == 0)
      tensor = tensor->withShape(llvm::SmallVector<int64_t>(input.type.shape.size(), 1));
    operand = cx.stageConstant(std::move(*tensor));
  }
  return operand->isOmitted || provablyDiffer(operand->type, input.type, cx.dims()) ? nullptr : operand;
}

const Graph& topLevelOf(const Graph& graph) { return graph.parent() ? topLevelOf(*graph.parent()) : graph; }

bool mayInline(MatchContext& cx, const Graph& body) {
  const Graph& into = cx.graph();
  const bool importsAreThere = llvm::all_of(body.opsets().imports, [&](const Opsets::Import& import) {
    // The default domain may differ, since the ops are compared one by one.
    return !import.domain || into.opsets().versionOf(import.domain) == import.version;
  });
  return importsAreThere && &topLevelOf(into) == &into.model().mainGraph() &&
         cx.analyses().get<InliningGrowth>().of(body).has_value();
}

const Graph* calleeGiving(MatchContext& cx, List<Value*> results) {
  return results.empty() || results[0] == cx.gap() ? nullptr : calleeOf(*results[0]->producer());
}

} // namespace

std::optional<List<Value*>> inlineSubgraph(MatchContext& cx, Graph* subgraph, List<Value*> operands) {
  if (subgraph->parent() != &cx.graph() || subgraph->inputs().size() != operands.size() ||
      losesEffects(*subgraph, subgraph->outputs().operands()))
    return std::nullopt;
  const auto cleanup = cx.stagedSubgraphs().disconnectAtExit();
  Copier copier(cx);
  if (!operands.empty())
    copier.setRepeated();
  for (const auto [input, operand] : llvm::zip_equal(subgraph->inputs(), operands.array())) {
    Value* argument = argumentFor(cx, *input, operand);
    if (!argument)
      return std::nullopt;
    copier.substitute(input, argument);
  }
  const std::optional<List<Value*>> outputs = copier.copyNodes(*subgraph, cx.graph());
  if (outputs)
    cx.stagedSubgraphs().lastInlining = Inlining{subgraph, copier.takeCopies()};
  return outputs;
}

std::optional<List<Value*>> inlineCall(MatchContext& cx, List<Value*> results) {
  const Graph* body = calleeGiving(cx, results);
  if (!body)
    return std::nullopt;
  const Node* call = results[0]->producer();
  if (call->operands().size() > body->inputs().size() || !mayInline(cx, *body) ||
      losesEffects(*body, body->outputs().operands().take_front(results.size())))
    return std::nullopt;

  const auto cleanup = cx.stagedSubgraphs().disconnectAtExit();
  Copier copier(cx);
  copier.setCall(*call, *body);
  for (const auto& [position, input] : llvm::enumerate(body->inputs()))
    copier.substitute(input, call->operand(position));
  const std::optional<List<Value*>> outputs = copier.copyNodes(*body, cx.graph());
  if (!outputs || llvm::any_of(results, [&](const Value* result) {
        return result->producer() != call || result->position() >= outputs->size();
      }))
    return std::nullopt;
  return List<Value*>::generate(cx.scratch(), results.size(),
                                [&](size_t i) { return (*outputs)[results[i]->position()]; });
}

std::optional<int64_t> inliningGrowth(MatchContext& cx, List<Value*> results) {
  const Graph* body = calleeGiving(cx, results);
  return body ? cx.analyses().get<InliningGrowth>().of(*body) : std::nullopt;
}

} // namespace rulec::builtins
