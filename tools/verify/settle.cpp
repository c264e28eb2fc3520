#include "tools/verify/settle.h"

#include "tools/verify/sketching.h"

namespace rulec::verify {
namespace {

void recordTypes(const Step& step, const Node& node, Instance& instance) {
  for (const auto [id, result] : llvm::zip_equal(step.results, node.results())) {
    Datum& datum = instance.values[id];
    datum.dtype = result.type.dtype;
    datum.shape.clear();
    for (const Dim dim : result.type.shape)
      datum.shape.push_back(dim.isNumber() ? dim.value() : 1);
  }
}

/// For each attempt at a step, the chance in a hundred with which it keeps each of its arguments. No guide
/// knows a declared op, so only further attempts find arguments that its body takes.
llvm::ArrayRef<unsigned> attemptsFor(const OpSchema& schema) {
  static constexpr unsigned keeps[] = {85, 70, 50, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
  return llvm::ArrayRef(keeps).take_front(schema.isDeclared ? std::size(keeps) : 5);
}

} // namespace

bool settle(Instance& instance, const Subject& subject, Random& random) {
  Builder builder(instance, subject, Builder::View::Actual);
  for (size_t index = 0; index < instance.steps.size(); ++index) {
    Step& step = instance.steps[index];
    const OpSchema* schema = subject.schemaOf(step.op, instance.opsets);
    if (!schema)
      return false;
    const auto attempt = [&](std::optional<unsigned> keep) {
      sketchStep(index, keep, instance, builder, subject, random);
      return builder.add(step);
    };
    const std::optional<unsigned> asked = std::exchange(step.resketch, std::nullopt);
    const bool isDescribed = !std::exchange(step.wantsDescription, false);
    const Node* node = !asked && isDescribed ? builder.add(step) : nullptr;
    if (!node && !asked && !subject.guide.hasOwnRuntime())
      node = attempt(std::nullopt);
    for (const unsigned keep : attemptsFor(*schema))
      if (!node)
        node = attempt(std::min(keep, asked.value_or(keep)));
    if (!node)
      return false;
    recordTypes(step, *node, instance);
  }
  return true;
}

} // namespace rulec::verify
