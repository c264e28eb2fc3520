// The program that converts ONNX's schemas while rulec is being built, since ONNX is slow to make them:
//
//     rulec-onnx-schemas OUTPUT
//
// For each it writes RULEC_ONNX_SCHEMA(set, version, type, name, domain, isFunction, image).
#include "runtime/dialects/onnx/dtypes.h"
#include "runtime/ir/archive.h"
#include "runtime/support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <onnx/defs/schema.h>

// ONNX's headers declare these classes too, but with inline code for every schema that is slow to compile.
namespace onnx {
#define RULEC_ONNX_OP(set, version, type)                                                                    \
  class ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(set, version, type);                                             \
  template <> OpSchema GetOpSchema<ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(set, version, type)>();
#include "onnx_op_list.inc"
#undef RULEC_ONNX_OP
} // namespace onnx

namespace rulec::onnx_format {
namespace {

using FormalParameter = onnx::OpSchema::FormalParameter;

/// Fills in what `Parameter` and `ResultSchema` have in common.
template <typename Slot> Slot convertSlot(const onnx::OpSchema& native, const FormalParameter& formal) {
  Slot slot;
  slot.name = Name(formal.GetName());
  slot.presence = formal.GetOption() == onnx::OpSchema::Single     ? Presence::Required
                  : formal.GetOption() == onnx::OpSchema::Optional ? Presence::Optional
                                                                   : Presence::Variadic;
  for (const auto& [index, constraint] : llvm::enumerate(native.typeConstraintParams())) {
    if (constraint.type_param_str != formal.GetTypeStr())
      continue;
    slot.dtypes = {};
    for (const std::string& type : constraint.allowed_type_strs)
      slot.dtypes.insert(dtypeOfTypeString(type));
    slot.dtypeGroup = formal.GetIsHomogeneous() ? index + 1 : 0;
    return slot;
  }
  slot.dtypes = {dtypeOfTypeString(formal.GetTypeStr())};
  return slot;
}

bool holdsDType(llvm::StringRef attribute) {
  return llvm::is_contained<llvm::StringRef>(
      {"to", "dtype", "output_dtype", "output_datatype", "stash_type", "precision", "softmax_precision"},
      attribute);
}

ArgumentKind kindOf(const onnx::OpSchema::Attribute& attribute) {
  switch (attribute.type) {
  case onnx::AttributeProto::INT:
    return holdsDType(attribute.name) ? ArgumentKind::DType : ArgumentKind::Int;
  case onnx::AttributeProto::FLOAT:
    return ArgumentKind::Float;
  case onnx::AttributeProto::STRING:
    return ArgumentKind::Str;
  case onnx::AttributeProto::TENSOR:
    return ArgumentKind::Tensor;
  case onnx::AttributeProto::GRAPH:
    return ArgumentKind::Graph;
  case onnx::AttributeProto::INTS:
    return ArgumentKind::Ints;
  case onnx::AttributeProto::FLOATS:
    return ArgumentKind::Floats;
  case onnx::AttributeProto::STRINGS:
    return ArgumentKind::Strs;
  case onnx::AttributeProto::TENSORS:
    return ArgumentKind::Tensors;
  case onnx::AttributeProto::GRAPHS:
    return ArgumentKind::Graphs;
  default:
    return ArgumentKind::Opaque;
  }
}

std::optional<Word> convertDefault(const onnx::AttributeProto& value, ArgumentKind kind, Arena& arena) {
  if (!value.has_type())
    return std::nullopt;
  switch (kind) {
  case ArgumentKind::Int:
    return toWord<int64_t>(value.i());
  case ArgumentKind::Float:
    return toWord<double>(value.f());
  case ArgumentKind::Str:
    return toWord(Text::copy(arena, value.s()));
  case ArgumentKind::DType:
    return toWord(dtypeFromCode(value.i()).value_or(DType::Unknown));
  case ArgumentKind::Ints:
    return toWord(List<int64_t>::generate(arena, value.ints_size(), [&](int i) { return value.ints(i); }));
  case ArgumentKind::Floats:
    return toWord(List<double>::generate(arena, value.floats_size(), [&](int i) { return value.floats(i); }));
  case ArgumentKind::Strs:
    return toWord(List<Text>::generate(arena, value.strings_size(),
                                       [&](int i) { return Text::copy(arena, value.strings(i)); }));
  default:
    return std::nullopt;
  }
}

Parameter convertAttribute(const onnx::OpSchema::Attribute& attribute, Arena& arena) {
  Parameter parameter;
  parameter.name = Name(attribute.name);
  parameter.storage = Storage::Attribute;
  parameter.kind = kindOf(attribute);
  parameter.presence = attribute.required ? Presence::Required : Presence::Optional;
  parameter.fixedDefault = convertDefault(attribute.default_value, parameter.kind, arena);
  return parameter;
}

OpSchema convertSchema(const onnx::OpSchema& native, Name name, Arena& arena) {
  OpSchema schema;
  schema.name = name;
  schema.domain = Name(native.domain());
  schema.sinceOpset = native.since_version();
  schema.documentation = llvm::StringRef(native.doc()).trim().copy(arena);

  for (const FormalParameter& input : native.inputs()) {
    Parameter& operand = schema.parameters.emplace_back(convertSlot<Parameter>(native, input));
    operand.position = schema.operandCount++;
    operand.isNeverEmpty =
        operand.presence == Presence::Variadic && operand.position == 0 && input.GetMinArity() > 0;
  }
  for (const FormalParameter& output : native.outputs())
    schema.results.push_back(convertSlot<ResultSchema>(native, output));

  llvm::SmallVector<const onnx::OpSchema::Attribute*, 16> attributes;
  for (const auto& entry : native.attributes())
    attributes.push_back(&entry.second);
  llvm::sort(attributes, [](const auto* a, const auto* b) { return a->name < b->name; });
  for (const onnx::OpSchema::Attribute* attribute : attributes)
    schema.parameters.push_back(convertAttribute(*attribute, arena));
  return schema;
}

struct Source {
  /// The set, the version and the type.
  llvm::StringLiteral identity;
  onnx::OpSchema (*build)();
};

constexpr Source sources[] = {
#define RULEC_ONNX_OP(set, version, type)                                                                    \
  {#set ", " #version ", " #type,                                                                            \
   onnx::GetOpSchema<onnx::ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(set, version, type)>},
#include "onnx_op_list.inc"
#undef RULEC_ONNX_OP
};

void writeRow(const Source& source, llvm::raw_ostream& out) {
  const onnx::OpSchema native = source.build();
  const std::string name = native.domain() + (native.domain().empty() ? "" : ".") + native.Name();
  const bool isFunction = native.HasFunction() || native.HasContextDependentFunction();
  out << fmt::format(R"(RULEC_ONNX_SCHEMA({}, "{}", "{}", {}, ")", source.identity, name, native.domain(),
                     isFunction);
  Arena arena;
  if (!native.deprecated())
    out.write_escaped(toBytes(convertSchema(native, Name(name), arena)));
  out << "\")\n";
}

} // namespace
} // namespace rulec::onnx_format

int main(int argc, char** argv) {
  using namespace rulec::onnx_format;
  const auto writeAll = [](llvm::raw_ostream& out) {
    for (const Source& source : sources)
      writeRow(source, out);
    return llvm::Error::success();
  };
  const llvm::ExitOnError check("error: ");
  check(argc == 2 ? llvm::writeToOutput(argv[1], writeAll) : rulec::failure("usage: OUTPUT"));
}
