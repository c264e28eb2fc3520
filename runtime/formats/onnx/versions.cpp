#include "runtime/formats/onnx/versions.h"

#include "runtime/formats/onnx/dialect/catalog.h"
#include "runtime/formats/onnx/dialect/protos.h"
#include "runtime/formats/onnx/onnx.h"
#include "runtime/formats/onnx/read/model_reader.h"
#include "runtime/support/error.h"

#include <onnx/version_converter/convert.h>

namespace rulec::onnx_format {
namespace {

/// Takes only the graph and the version from the converter, which drops some of the model's other fields.
llvm::Error convert(onnx::ModelProto& proto, int64_t opset) {
  try {
    onnx::ModelProto converted = onnx::version_conversion::ConvertVersion(proto, static_cast<int>(opset));
    onnx::GraphProto& graph = *converted.mutable_graph();
    graph.mutable_metadata_props()->Swap(proto.mutable_graph()->mutable_metadata_props());
    graph.mutable_quantization_annotation()->Swap(proto.mutable_graph()->mutable_quantization_annotation());
    proto.mutable_graph()->Swap(&graph);
  } catch (const std::exception& exception) {
    // Its assertions begin with a place in ONNX's source.
    const llvm::StringRef message = llvm::StringRef(exception.what()).trim();
    return failure("cannot convert it to opset {}: {}", opset,
                   message.contains(" failed: ") ? message.split(" failed: ").second : message);
  }
  for (onnx::OperatorSetIdProto& import : *proto.mutable_opset_import())
    if (canonicalDomain(import.domain()).empty())
      import.set_version(opset);
  if (proto.ir_version() >= irVersionWithPlainInitializers)
    proto.set_ir_version(std::max(proto.ir_version(), irVersionFor({{{Name(), opset}}})));
  return llvm::Error::success();
}

} // namespace

int64_t irVersionFor(const Opsets& opsets) {
  struct Release {
    int64_t irVersion;
    int64_t opset;
    int64_t mlOpset;
  };
  constexpr int64_t none = INT64_MAX;
  constexpr Release releases[] = {{13, 25, none}, {12, 24, none}, {11, 23, none}, {10, 21, 5},  {9, 19, 4},
                                  {8, 15, 3},     {7, 12, none},  {6, 11, 2},     {5, 10, none}};
  for (const Release& release : releases)
    if (opsets.versionOf(Name()) >= release.opset || opsets.versionOf(Name("ai.onnx.ml")) >= release.mlOpset)
      return release.irVersion;
  return irVersionWithPlainInitializers;
}

llvm::Error checkOpsetExists(int64_t opset) {
  const int newest = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at("").second;
  if (opset < oldestOpset || opset > newest)
    return failure("the opset must be from {} to {}, not {}", oldestOpset, newest, opset);
  return llvm::Error::success();
}

llvm::Error convertOpset(std::unique_ptr<Model>& model, int64_t opset) {
  if (model->mainGraph().opsets().versionOf(Name()).value_or(opset) == opset)
    return llvm::Error::success();
  if (model->graphs().size() > 1)
    return failure("cannot convert a model that has functions; a run without --opset inlines them");

  // The bytes that were read name their external data and do not hold it.
  const ModelRecord* original = recordOf(*model);
  llvm::Expected<std::string> bytes = original ? original->bytes->getBuffer().str() : writeBytes(*model);
  if (!bytes)
    return bytes.takeError();
  onnx::ModelProto proto;
  if (llvm::Error error = parseModel(*bytes, proto))
    return error;
  if (llvm::Error error = convert(proto, opset))
    return error;

  auto record = std::make_unique<ModelRecord>();
  record->bytes = llvm::MemoryBuffer::getMemBufferCopy(proto.SerializeAsString());
  if (original) {
    record->path = original->path;
    record->folder = original->folder;
  }
  return readModel(std::move(record)).moveInto(model);
}

} // namespace rulec::onnx_format
