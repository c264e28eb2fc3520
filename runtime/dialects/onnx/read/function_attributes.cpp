// `ref_attr_name`: an attribute inside a function that takes its value from the call.
#include "runtime/dialects/onnx/dtypes.h"
#include "runtime/dialects/onnx/read/attributes.h"
#include "runtime/dialects/onnx/wire/fields.h"
#include "runtime/support/error.h"

namespace rulec::onnx_format {
namespace {

std::optional<llvm::StringRef> defaultOf(llvm::StringRef name, const Graph& body) {
  for (const Field& field : Fields(recordOf(body)->proto))
    if (field.number == FunctionField::AttributeDefault &&
        bytesField(field.bytes, AttributeField::Name) == name)
      return field.bytes;
  return std::nullopt;
}

} // namespace

FunctionBinder::Binding ModelRecord::bind(Attribute& attribute, const OpSchema* schema, const Node& call,
                                          const Graph& body) {
  const llvm::StringRef reference = attribute.kind == ArgumentKind::Opaque
                                        ? bytesField(attribute.as<Text>().str(), AttributeField::Reference)
                                        : "";
  if (reference.empty())
    return Binding::Bound;

  Attribute given;
  if (const Attribute* own = call.attribute(Name(reference))) {
    given = *own;
  } else if (const std::optional<llvm::StringRef> proto = defaultOf(reference, body)) {
    const auto noSubgraph = [](llvm::StringRef) -> llvm::Expected<Graph*> {
      return failure("a default cannot be a graph");
    };
    if (llvm::errorToBool(readAttribute(*proto, nullptr, body.model(), *this, noSubgraph).moveInto(given)))
      return Binding::Impossible;
  } else {
    return Binding::LeftOut;
  }
  // The body may use it several times, but a subgraph has one owner.
  if (given.kind == ArgumentKind::Graph || given.kind == ArgumentKind::Graphs)
    return Binding::Impossible;

  attribute = {attribute.name, given.kind, given.value};
  const Parameter* parameter = schema ? schema->find(attribute.name) : nullptr;
  if (given.kind == ArgumentKind::Int && parameter && parameter->kind == ArgumentKind::DType)
    if (const std::optional<DType> dtype = dtypeFromCode(given.as<int64_t>()))
      attribute = {attribute.name, ArgumentKind::DType, toWord(*dtype)};
  return Binding::Bound;
}

} // namespace rulec::onnx_format
