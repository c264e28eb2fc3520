#include "compiler/validate/thresholds.h"

#include "runtime/eval/elements.h"
#include "runtime/ir/functions.h"

#include <cmath>

namespace rulec::validate {
namespace {

std::optional<double> numberIn(const Value* value) {
  constexpr llvm::StringLiteral keepNumber[] = {"Cast",    "CastLike", "Identity",
                                                "Reshape", "Squeeze",  "Unsqueeze"};
  while (value && !value->constant && llvm::is_contained(keepNumber, value->producer()->op().str()))
    value = value->producer()->operand(0);
  if (!value || !value->constant || value->constant->elementCount() != 1)
    return std::nullopt;
  const std::optional<double> number = eval::floatAt(*value->constant, 0);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

/// The number with which the user compares this operand, if it does.
std::optional<double> thresholdAt(const Use& use) {
  constexpr llvm::StringLiteral comparisons[] = {"Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"};
  const Node& user = *use.user();
  if (llvm::is_contained(comparisons, user.op().str()) && use.position() < 2)
    return numberIn(user.operand(1 - use.position()));
  const Attribute* to = user.op().str() == "Cast" ? user.attribute(Name("to")) : nullptr;
  if (to && to->kind == ArgumentKind::DType && to->as<DType>() == DType::Bool)
    return 0;
  return std::nullopt;
}

std::set<double> thresholdsNear(const Value& input) {
  constexpr size_t mostValues = 32;
  std::set<double> found;
  std::vector<const Value*> values{&input};
  for (size_t next = 0; next < std::min(values.size(), mostValues); ++next) {
    for (const Use& use : values[next]->uses()) {
      const Node& user = *use.user();
      const Graph* body = calleeOf(user);
      if (const std::optional<double> threshold = thresholdAt(use))
        found.insert(*threshold);
      else if (body && use.position() < body->inputs().size())
        values.push_back(body->inputs()[use.position()]);
      else if (user.results().size() == 1 && !measures(user))
        values.push_back(user.result());
    }
  }
  return found;
}

} // namespace

void Thresholds::add(const Model& model, const Dependence& dependence) {
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](const Node& node) {
      for (const Use& use : node.operands()) {
        const Dependence::Level level = use.value() ? dependence.of(*use.value()) : Dependence::Nothing;
        if (const std::optional<double> threshold = thresholdAt(use);
            threshold && level != Dependence::Nothing)
          (level == Dependence::Sizes ? sizes : data).insert(*threshold);
      }
    });
  for (const Value* input : model.mainGraph().inputs())
    if (input->type.dtype != DType::Bool)
      settings[input->name].merge(thresholdsNear(*input));
}

} // namespace rulec::validate
