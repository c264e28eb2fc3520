#include "tools/inspect/explain/unevaluated.h"

#include "runtime/engine/bodies/expander.h"
#include "runtime/engine/builtins/values.h"
#include "runtime/io/printing/printer.h"

namespace rulec::explain {
namespace {

Finding because(llvm::StringRef reason, std::string fact) {
  return {"the op cannot be evaluated, since " + reason.str(), {std::move(fact)}};
}

Finding examine(const Node& node, MatchContext& context) {
  const Dialect& dialect = context.model().dialect();
  if (!node.isOp())
    return {"an input cannot be evaluated", {graph_text::spellValue(*node.result()) + " is an input"}};
  if (node.schema && !node.schema->isDeterministic)
    return because("its results may differ from run to run", fmt::format("the op is {}", node.op()));
  if (!node.schema || !(dialect.hasKernelFor(node) || bodies::hasBody(context.model(), node.op())))
    return because("it has neither a kernel nor a body",
                   fmt::format("{} cannot compute {}", dialect.name(), node.op()));
  for (const Use& operand : node.operands())
    if (operand.value() && !operand.value()->constant)
      return because("an operand is not constant",
                     fmt::format("operand {} of {} is {}", operand.position() + 1, node.op(),
                                 graph_text::spellValue(*operand.value())));
  if (const std::optional<std::string> why =
          dialect.hasKernelFor(node) ? std::nullopt : bodies::whyDeclined(node))
    return because(
        "its body declines",
        fmt::format("the body at {} {}", context.model().bodiesOf(node.op()).front()->place, *why));
  if (context.exceeded == &Limits::tensor)
    return because(
        "its result would be too large",
        fmt::format("the limit is {} bytes; {}", context.model().limits.tensor, howToRaise(&Limits::tensor)));
  for (Value& result : node.results())
    if (!dialect.evaluatesExactly(node) && builtins::reachesJump(context, &result))
      return because("runtimes may round it differently, and its result reaches an op that jumps",
                     fmt::format("the op is {}", node.op()));
  return because("for these operands its result is undefined, differs between runtimes, or costs too much",
                 graph_text::spellNode(node));
}

} // namespace

Finding whyNotEvaluated(llvm::ArrayRef<Value*> values, MatchContext& context) {
  const Node* computed = nullptr;
  for (Value* value : values) {
    if (value == context.gap())
      return {"an operand that is left out cannot be evaluated", {}};
    if (value->constant || std::exchange(computed, value->producer()) == value->producer())
      continue;
    if (values.size() == 1 || !builtins::evaluateValue(context, value))
      return examine(*computed, context);
  }
  return {"the ops cannot be evaluated, since together their results would be too large", {}};
}

} // namespace rulec::explain
