#include "runtime/dialects/onnx/wire/validate.h"

#include "runtime/dialects/onnx/wire/fields.h"
#include "runtime/support/error.h"
#include "runtime/support/limits.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include <array>

namespace rulec::onnx_format {
namespace {

/// What a field holds: first the plain values, then the messages.
enum class Content : uint8_t {
  Integer,
  Integers,
  Float,
  Floats,
  Doubles,
  Bytes,
  Model,
  Opset,
  Graph,
  Function,
  Node,
  DeviceConfiguration,
  Sharding,
  Attribute,
  Tensor,
  SparseTensor,
  ValueInfo,
  Annotation,
  Entry,
  Type,
  TensorType,
  WrapperType,
  MapType,
  Shape,
  Dim,
};

enum Flags : uint8_t {
  None = 0,
  /// Protobuf would merge two of this message, which no writer of models relies on.
  Once = 1,
  /// The writer copies this message whole, so it could not move external data that lies within.
  Copied = 2,
};

struct Slot {
  uint32_t number;
  Content content;
  uint8_t flags = None;
};

constexpr size_t placeOf(Content message) {
  return static_cast<size_t>(message) - static_cast<size_t>(Content::Model);
}

llvm::ArrayRef<Slot> slotsOf(size_t place) {
  using enum Content;
  // clang-format off
  static constexpr Slot model[] = {
      {ModelField::IrVersion, Integer}, {ModelField::Graph, Graph, Once}, {ModelField::OpsetImport, Opset},
      {ModelField::Function, Function}};
  static constexpr Slot opset[] = {{OpsetField::Domain, Bytes}, {OpsetField::Version, Integer}};
  static constexpr Slot graph[] = {
      {GraphField::Node, Node}, {GraphField::Name, Bytes}, {GraphField::Initializer, Tensor},
      {GraphField::Input, ValueInfo}, {GraphField::Output, ValueInfo}, {GraphField::ValueInfo, ValueInfo},
      {GraphField::Annotation, Annotation}, {GraphField::SparseInitializer, SparseTensor, Copied}};
  static constexpr Slot function[] = {
      {FunctionField::Node, Node}, {FunctionField::Name, Bytes}, {FunctionField::Input, Bytes},
      {FunctionField::Output, Bytes}, {FunctionField::OpsetImport, Opset}, {FunctionField::Domain, Bytes},
      {FunctionField::AttributeDefault, Attribute, Copied}, {FunctionField::ValueInfo, ValueInfo},
      {FunctionField::Overload, Bytes}};
  static constexpr Slot node[] = {
      {NodeField::Input, Bytes}, {NodeField::Output, Bytes}, {NodeField::Name, Bytes}, {NodeField::OpType, Bytes},
      {NodeField::Attribute, Attribute}, {NodeField::Domain, Bytes}, {NodeField::Overload, Bytes},
      {NodeField::DeviceConfiguration, DeviceConfiguration}};
  static constexpr Slot deviceConfiguration[] = {{DeviceConfigurationField::Sharding, Sharding}};
  static constexpr Slot sharding[] = {{ShardingField::TensorName, Bytes}};
  static constexpr Slot attribute[] = {
      {AttributeField::Name, Bytes}, {AttributeField::Type, Integer}, {AttributeField::Float, Float},
      {AttributeField::Int, Integer}, {AttributeField::String, Bytes}, {AttributeField::Tensor, Tensor, Once},
      {AttributeField::Graph, Graph, Once}, {AttributeField::Floats, Floats}, {AttributeField::Ints, Integers},
      {AttributeField::Strings, Bytes}, {AttributeField::Tensors, Tensor}, {AttributeField::Graphs, Graph},
      {AttributeField::TypeValue, Type}, {AttributeField::TypeValues, Type}, {AttributeField::Reference, Bytes},
      {AttributeField::SparseTensor, SparseTensor, Copied}, {AttributeField::SparseTensors, SparseTensor, Copied}};
  static constexpr Slot tensor[] = {
      {TensorField::Dims, Integers}, {TensorField::DataType, Integer}, {TensorField::FloatData, Floats},
      {TensorField::Int32Data, Integers}, {TensorField::StringData, Bytes}, {TensorField::Int64Data, Integers},
      {TensorField::Name, Bytes}, {TensorField::RawData, Bytes}, {TensorField::DoubleData, Doubles},
      {TensorField::Uint64Data, Integers}, {TensorField::ExternalData, Entry}, {TensorField::DataLocation, Integer}};
  static constexpr Slot sparseTensor[] = {
      {SparseTensorField::Values, Tensor, Once}, {SparseTensorField::Indices, Tensor, Once},
      {SparseTensorField::Dims, Integers}};
  static constexpr Slot valueInfo[] = {{ValueInfoField::Name, Bytes}, {ValueInfoField::Type, Type, Once}};
  static constexpr Slot annotation[] = {{AnnotationField::TensorName, Bytes}, {AnnotationField::Parameter, Entry}};
  static constexpr Slot entry[] = {{EntryField::Key, Bytes}, {EntryField::Value, Bytes}};
  static constexpr Slot type[] = {
      {TypeField::Tensor, TensorType, Once}, {TypeField::Sequence, WrapperType}, {TypeField::Map, MapType},
      {TypeField::SparseTensor, TensorType}, {TypeField::Optional, WrapperType}};
  static constexpr Slot tensorType[] = {{TensorTypeField::ElementType, Integer}, {TensorTypeField::Shape, Shape, Once}};
  static constexpr Slot wrapperType[] = {{WrapperTypeField::Element, Type}};
  static constexpr Slot mapType[] = {{MapTypeField::Value, Type}};
  static constexpr Slot shape[] = {{ShapeField::Dim, Dim}};
  static constexpr Slot dim[] = {{DimField::Value, Integer}, {DimField::Param, Bytes}};
  static constexpr llvm::ArrayRef<Slot> messages[] = {
      model, opset, graph, function, node, deviceConfiguration, sharding, attribute, tensor, sparseTensor,
      valueInfo, annotation, entry, type, tensorType, wrapperType, mapType, shape, dim};
  // clang-format on
  return messages[place];
}

bool holdsOnlyVarints(llvm::StringRef bytes) {
  for (uint64_t value = 0; !bytes.empty();)
    if (takeVarint(bytes, value) != Decoded::Whole)
      return false;
  return true;
}

bool fits(const Field& field, Content content) {
  const bool isBytes = field.type == WireType::Bytes;
  switch (content) {
  case Content::Integer:
    return field.type == WireType::Varint;
  case Content::Integers:
    return field.type == WireType::Varint || (isBytes && holdsOnlyVarints(field.bytes));
  case Content::Float:
    return field.type == WireType::Fixed32;
  case Content::Floats:
    return field.type == WireType::Fixed32 || (isBytes && field.bytes.size() % 4 == 0);
  case Content::Doubles:
    return field.type == WireType::Fixed64 || (isBytes && field.bytes.size() % 8 == 0);
  default:
    return isBytes;
  }
}

class Validator {
public:
  Validator(llvm::StringRef file, size_t maxSubgraphs) : file_(file), maxSubgraphs_(maxSubgraphs) {
    for (const auto [message, byNumber] : llvm::enumerate(slots_))
      for (const Slot& slot : slotsOf(message))
        byNumber[slot.number] = &slot;
  }

  llvm::Error check(llvm::StringRef message, Content content, unsigned depth, bool isCopied) const {
    if (depth > maxMessageDepth(maxSubgraphs_))
      return failure("subgraphs or types are nested more than {} deep at byte {}; {}", maxSubgraphs_,
                     offsetOf(message), howToRaise(&Limits::subgraphs));
    if (isCopied && content == Content::Tensor && isExternal(message))
      return failure("the tensor at byte {} has external data, which is not supported in a sparse tensor or "
                     "in the default of a function's attribute",
                     offsetOf(message));

    const auto& slots = slots_[placeOf(content)];
    uint32_t seen = 0;
    for (llvm::StringRef rest = message; !rest.empty();) {
      Field field;
      if (const Decoded status = takeField(rest, field); status != Decoded::Whole)
        return broken(rest, status == Decoded::CutShort && depth == 0);
      const Slot* slot = field.number < slots.size() ? slots[field.number] : nullptr;
      if (!slot)
        continue;
      const uint32_t bit = 1U << field.number;
      if (!fits(field, slot->content) || ((slot->flags & Once) && (seen & bit)))
        return broken(field.encoded, false);
      seen |= bit;
      if (slot->content >= Content::Model)
        if (llvm::Error error =
                check(field.bytes, slot->content, depth + 1, isCopied || (slot->flags & Copied)))
          return error;
    }
    return llvm::Error::success();
  }

private:
  size_t offsetOf(llvm::StringRef part) const { return part.data() - file_.data(); }

  llvm::Error broken(llvm::StringRef place, bool runsPastEnd) const {
    // Protobuf has no magic number, but its writers go by field number, so a model starts with its IR
    // version.
    if (file_.front() != ModelField::IrVersion << 3)
      return failure("this is not an ONNX model: byte {} starts no field of one", offsetOf(place));
    if (runsPastEnd)
      return failure("the file is truncated: the field at byte {} runs past its end at byte {}",
                     offsetOf(place), file_.size());
    return failure("the file is damaged, or is not an ONNX model: the field at byte {} is malformed",
                   offsetOf(place));
  }

  llvm::StringRef file_;
  size_t maxSubgraphs_;
  /// By the place of a message, and the number of a field.
  std::array<std::array<const Slot*, 32>, placeOf(Content::Dim) + 1> slots_ = {};
};

} // namespace

llvm::Error validateModel(llvm::StringRef bytes, size_t maxSubgraphs) {
  if (bytes.empty())
    return failure("the file is empty");
  return Validator(bytes, maxSubgraphs).check(bytes, Content::Model, 0, false);
}

} // namespace rulec::onnx_format
