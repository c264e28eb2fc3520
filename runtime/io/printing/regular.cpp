#include "runtime/io/printing/regular.h"

#include "runtime/ir/inference.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::graph_text {
namespace {

bool fitsSchema(const Attribute& attribute, const OpSchema& schema) {
  const Parameter* parameter = schema.find(attribute.name);
  return parameter && parameter->storage == Storage::Attribute &&
         (attribute.kind == parameter->kind || attribute.kind == ArgumentKind::Opaque);
}

} // namespace

bool isInImportedDomain(llvm::StringRef op, const Opsets& opsets) {
  return llvm::any_of(opsets.imports, [&](const Opsets::Import& import) {
    llvm::StringRef rest = op;
    return import.domain && rest.consume_front(import.domain.str()) && rest.starts_with(".");
  });
}

bool needsResult(const OpSchema& schema) {
  if (schema.results.empty())
    return false;
  const Presence first = schema.results.front().presence;
  return first == Presence::Required || (first == Presence::Variadic && !schema.hasSideEffects);
}

bool isRegular(const Node& node) {
  const Dialect& dialect = node.graph()->model().dialect();
  const OpSchema* schema = node.schema;
  if (!schema || schema->isDeclared)
    return dialect.versionsOf(node.op()).empty() &&
           (isInImportedDomain(node.op().str(), node.graph()->opsets()) || dialect.opNames().empty());
  return llvm::all_of(node.attributes(), [&](const Attribute& each) { return fitsSchema(each, *schema); }) &&
         !(node.results().empty() && needsResult(*schema)) && !llvm::errorToBool(checkSignature(node)) &&
         !llvm::errorToBool(checkOperandDTypes(node)) && !llvm::errorToBool(checkNode(node)) &&
         !llvm::errorToBool(checkResultDTypes(node));
}

} // namespace rulec::graph_text
