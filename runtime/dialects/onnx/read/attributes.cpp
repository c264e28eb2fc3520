#include "runtime/dialects/onnx/read/attributes.h"

#include "runtime/dialects/onnx/dtypes.h"
#include "runtime/dialects/onnx/read/tensors.h"
#include "runtime/dialects/onnx/wire/attribute_forms.h"
#include "runtime/dialects/onnx/wire/encoder.h"
#include "runtime/support/error.h"

namespace rulec::onnx_format {
namespace {

Word opaque(llvm::function_ref<void(Encoder&)> encode, Arena& arena) {
  return toWord(Text::copy(arena, encodeToString(encode)));
}

/// Null for a reference to an attribute of the enclosing function, and for the types that stay opaque.
const AttributeForm* formOf(llvm::StringRef proto) {
  int64_t type = 0;
  const AttributeForm* present = nullptr;
  for (const Field& field : Fields(proto)) {
    if (field.number == AttributeField::Reference && !field.bytes.empty())
      return nullptr;
    if (field.number == AttributeField::Type)
      type = field.integer;
    else if (!present)
      present = findAttributeForm(&AttributeForm::field, field.number);
  }
  // Some old writers leave the type out.
  return type == 0 ? present : findAttributeForm(&AttributeForm::type, type);
}

} // namespace

llvm::Expected<Attribute> readAttribute(llvm::StringRef proto, const OpSchema* schema, Model& model,
                                        ModelRecord& record, ReadSubgraph readSubgraph) {
  Arena& arena = model.arena();
  const Name name(bytesField(proto, AttributeField::Name));
  const AttributeForm* form = formOf(proto);
  if (!form)
    return Attribute{name, ArgumentKind::Opaque,
                     opaque([&](Encoder& out) { out.copyExcept(proto, {AttributeField::Name}); }, arena)};

  const ArgumentKind element = isList(form->kind) ? elementKind(form->kind) : form->kind;
  llvm::SmallVector<Word, 8> words;
  for (const Field& field : Fields(proto)) {
    if (field.number != form->field)
      continue;
    if (element == ArgumentKind::Int) {
      forEachInteger(field, [&](int64_t value) { words.push_back(toWord(value)); });
    } else if (element == ArgumentKind::Float) {
      for (const char* bits = field.bytes.begin(); bits != field.bytes.end(); bits += sizeof(float))
        words.push_back(toWord<double>(llvm::bit_cast<float>(llvm::support::endian::read32le(bits))));
    } else if (element == ArgumentKind::Str) {
      words.push_back(toWord(Text::copy(arena, field.bytes)));
    } else if (element == ArgumentKind::Tensor) {
      llvm::Expected<Tensor> tensor = readTensor(field.bytes, record);
      if (!tensor)
        return failure("the tensor in attribute {:?}: {}", name.str(), llvm::toString(tensor.takeError()));
      words.push_back(toWord(model.save(std::move(*tensor))));
    } else {
      llvm::Expected<Graph*> graph = readSubgraph(field.bytes);
      if (!graph)
        return graph.takeError();
      words.push_back(toWord(*graph));
    }
  }

  if (isList(form->kind))
    return Attribute{name, form->kind, toWord(List<Word>::copy(arena, words))};
  if (words.empty() && (element == ArgumentKind::Tensor || element == ArgumentKind::Graph))
    return failure("the attribute {:?} has no value", name.str());
  // Writers may leave out a number that is zero and a string that is empty.
  const Word absent = element == ArgumentKind::Str ? toWord(Text()) : Word{};
  const Word value = words.empty() ? absent : words.back();

  const Parameter* parameter = schema ? schema->find(name) : nullptr;
  if (element == ArgumentKind::Int && parameter && parameter->kind == ArgumentKind::DType)
    if (const std::optional<DType> dtype = dtypeFromCode(fromWord<int64_t>(value)))
      return Attribute{name, ArgumentKind::DType, toWord(*dtype)};
  return Attribute{name, element, value};
}

Attribute sparseValueAttribute(llvm::StringRef sparseTensor, Arena& arena) {
  const auto encode = [&](Encoder& out) {
    out.integer(AttributeField::Type, AttributeType::SparseTensor);
    out.bytes(AttributeField::SparseTensor, sparseTensor);
  };
  return {Name("sparse_value"), ArgumentKind::Opaque, opaque(encode, arena)};
}

} // namespace rulec::onnx_format
