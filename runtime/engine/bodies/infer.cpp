#include "runtime/engine/bodies/infer.h"

#include "runtime/engine/bodies/expander.h"
#include "runtime/engine/rewrite/persist.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::bodies {
namespace {

/// An operand that the body hands back has properties too, but those say nothing of the result.
void adoptProperties(Value& result, const Value& built) {
  if (isImitation(*built.producer()))
    return;
  Model& model = result.producer()->graph()->model();
  for (const Attribute* property : built.properties)
    if (!setsProperty(result, property->name))
      setProperty(result, property->name, property->kind, persist(property->kind, property->value, model));
}

} // namespace

bool inferTypes(const OpBody& body, const Node& node, llvm::MutableArrayRef<Type> types,
                TypeOfOperand typeOf) {
  MatchContext& cx = Workshop::open(node.graph()->model());
  const std::optional<llvm::ArrayRef<Word>> words = run(cx, body, node, imitateOperands(cx, node, typeOf));
  if (!words)
    return false;
  for (auto [type, word, result] : llvm::zip_equal(types, *words, node.results())) {
    if (body.givesOnlyTypes) {
      type = *fromWord<const Type*>(word);
      continue;
    }
    const Value& built = *fromWord<Value*>(word);
    type = built.type;
    adoptProperties(result, built);
  }
  return true;
}

} // namespace rulec::bodies
