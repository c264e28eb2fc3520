#include "runtime/job/validate/thresholds.h"

#include "runtime/ir/functions.h"
#include "runtime/kernels/elements.h"

#include <algorithm>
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
  const std::optional<double> number = kernels::floatAt(*value->constant, 0);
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

std::vector<double> boundsOf(const Node& node) {
  constexpr llvm::StringLiteral bounding[] = {"Clip", "Max", "Min"};
  std::vector<double> bounds;
  if (!llvm::is_contained(bounding, node.op().str()))
    return bounds;
  for (const Use& use : node.operands())
    if (const std::optional<double> bound = numberIn(use.value()))
      bounds.push_back(*bound);
  // Before opset 11, those of a Clip are attributes.
  for (const Attribute& attribute : node.attributes())
    if (attribute.kind == ArgumentKind::Float)
      bounds.push_back(attribute.as<double>());
  return bounds;
}

/// Large inputs strain any model, so only a change is worth them.
void addBounds(std::set<double>& bounds, const Node& node, bool hasChanged) {
  constexpr double largestUsual = 1024;
  constexpr double largestChanged = 1 << 16;
  // The ops before the node may shrink its data.
  constexpr double shrinkage = 64;
  for (const double bound : boundsOf(node)) {
    if (std::abs(bound) <= (hasChanged ? largestChanged : largestUsual))
      bounds.insert(bound);
    if (hasChanged && std::abs(bound) <= largestUsual)
      bounds.insert(std::clamp(bound * shrinkage, -largestUsual, largestUsual));
  }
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

void Thresholds::add(const Model& model, const Dependence& dependence,
                     llvm::function_ref<bool(const Node&)> hasChanged) {
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](const Node& node) {
      if (node.results().size() == 1 && dependence.of(*node.result()) == Dependence::Data)
        addBounds(bounds, node, hasChanged(node));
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
