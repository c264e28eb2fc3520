// The numbers of the fields of ONNX's messages that rulec looks at.
#pragma once

#include "runtime/dialects/onnx/wire/wire.h"

namespace rulec::onnx_format {

// clang-format off
struct ModelField { enum : uint32_t {
  IrVersion = 1, ProducerName = 2, Graph = 7, OpsetImport = 8, TrainingInfo = 20, Function = 25 }; };
struct OpsetField { enum : uint32_t { Domain = 1, Version = 2 }; };
struct GraphField { enum : uint32_t {
  Node = 1, Name = 2, Initializer = 5, Input = 11, Output = 12, ValueInfo = 13, Annotation = 14,
  SparseInitializer = 15 }; };
struct FunctionField { enum : uint32_t {
  Name = 1, Input = 4, Output = 5, Node = 7, OpsetImport = 9, Domain = 10, AttributeDefault = 11,
  ValueInfo = 12, Overload = 13 }; };
struct NodeField { enum : uint32_t {
  Input = 1, Output = 2, Name = 3, OpType = 4, Attribute = 5, DocString = 6, Domain = 7, Overload = 8,
  Metadata = 9, DeviceConfiguration = 10 }; };
struct DeviceConfigurationField { enum : uint32_t { Sharding = 2 }; };
struct ShardingField { enum : uint32_t { TensorName = 1 }; };
struct AttributeField { enum : uint32_t {
  Name = 1, Float = 2, Int = 3, String = 4, Tensor = 5, Graph = 6, Floats = 7, Ints = 8, Strings = 9,
  Tensors = 10, Graphs = 11, TypeValue = 14, TypeValues = 15, Type = 20, Reference = 21, SparseTensor = 22,
  SparseTensors = 23 }; };
struct TensorField { enum : uint32_t {
  Dims = 1, DataType = 2, Segment = 3, FloatData = 4, Int32Data = 5, StringData = 6, Int64Data = 7, Name = 8,
  RawData = 9, DoubleData = 10, Uint64Data = 11, ExternalData = 13, DataLocation = 14 }; };
struct SparseTensorField { enum : uint32_t { Values = 1, Indices = 2, Dims = 3 }; };
struct ValueInfoField { enum : uint32_t { Name = 1, Type = 2 }; };
struct AnnotationField { enum : uint32_t { TensorName = 1, Parameter = 2 }; };
struct EntryField { enum : uint32_t { Key = 1, Value = 2 }; };
struct TypeField { enum : uint32_t { Tensor = 1, Sequence = 4, Map = 5, Opaque = 7, SparseTensor = 8, Optional = 9 }; };
struct TensorTypeField { enum : uint32_t { ElementType = 1, Shape = 2 }; };
struct WrapperTypeField { enum : uint32_t { Element = 1 }; };
struct MapTypeField { enum : uint32_t { Value = 2 }; };
struct ShapeField { enum : uint32_t { Dim = 1 }; };
struct DimField { enum : uint32_t { Value = 1, Param = 2 }; };

/// The values of `AttributeField::Type`.
struct AttributeType { enum : int64_t {
  Float = 1, Int = 2, String = 3, Tensor = 4, Graph = 5, Floats = 6, Ints = 7, Strings = 8, Tensors = 9,
  Graphs = 10, SparseTensor = 11 }; };
// clang-format on

/// The value of `TensorField::DataLocation` for elements that lie in another file.
inline constexpr int64_t externalLocation = 1;

inline bool isExternal(llvm::StringRef tensorProto) {
  return integerField(tensorProto, TensorField::DataLocation) == externalLocation;
}

} // namespace rulec::onnx_format
