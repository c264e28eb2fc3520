#include "runtime/dialects/onnx/dialect/protos.h"

#include "runtime/dialects/onnx/dtypes.h"
#include "runtime/ir/node_facts.h"
#include "runtime/support/error.h"

namespace rulec::onnx_format {

bool isWorthPassing(const Tensor& tensor) {
  return tensor.dtype() != DType::String && tensor.elementCount() <= longestShapeList;
}

void toProto(const Tensor& tensor, onnx::TensorProto& proto) {
  proto.Clear();
  proto.set_data_type(codeOf(tensor.dtype()));
  proto.mutable_dims()->Add(tensor.shape().begin(), tensor.shape().end());
  if (isWorthPassing(tensor))
    proto.set_raw_data(tensor.bytes().data(), tensor.bytes().size());
}

void toProto(const Attribute& attribute, onnx::AttributeProto& proto) {
  switch (attribute.kind) {
  case ArgumentKind::Int:
    proto.set_type(onnx::AttributeProto::INT);
    return proto.set_i(attribute.as<int64_t>());
  case ArgumentKind::DType:
    proto.set_type(onnx::AttributeProto::INT);
    return proto.set_i(codeOf(attribute.as<DType>()));
  case ArgumentKind::Float:
    proto.set_type(onnx::AttributeProto::FLOAT);
    return proto.set_f(static_cast<float>(attribute.as<double>()));
  case ArgumentKind::Str:
    proto.set_type(onnx::AttributeProto::STRING);
    return proto.set_s(attribute.as<Text>().str().str());
  case ArgumentKind::Tensor:
    proto.set_type(onnx::AttributeProto::TENSOR);
    return toProto(*attribute.as<const Tensor*>(), *proto.mutable_t());
  case ArgumentKind::Ints:
    for (const int64_t element : attribute.as<List<int64_t>>())
      proto.add_ints(element);
    return proto.set_type(onnx::AttributeProto::INTS);
  case ArgumentKind::Floats:
    for (const double element : attribute.as<List<double>>())
      proto.add_floats(static_cast<float>(element));
    return proto.set_type(onnx::AttributeProto::FLOATS);
  case ArgumentKind::Strs:
    for (const Text element : attribute.as<List<Text>>())
      proto.add_strings(element.str().str());
    return proto.set_type(onnx::AttributeProto::STRINGS);
  case ArgumentKind::Opaque:
    proto.ParseFromString(attribute.as<Text>().str().str());
    return;
  default:
    return;
  }
}

llvm::Error parseModel(llvm::StringRef bytes, onnx::ModelProto& proto) {
  if (!proto.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    return failure(
        "protobuf cannot parse the model: its metadata is malformed, or its subgraphs nest too deep");
  return llvm::Error::success();
}

} // namespace rulec::onnx_format
