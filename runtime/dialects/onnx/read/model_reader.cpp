#include "runtime/dialects/onnx/read/model_reader.h"

#include "runtime/dialects/onnx/onnx.h"
#include "runtime/dialects/onnx/read/graph_reader.h"
#include "runtime/dialects/onnx/wire/fields.h"
#include "runtime/dialects/onnx/wire/validate.h"
#include "runtime/support/error.h"

namespace rulec::onnx_format {
namespace {

OpIdentity identityOfFunction(llvm::StringRef function) {
  return {bytesField(function, FunctionField::Domain), bytesField(function, FunctionField::Name),
          bytesField(function, FunctionField::Overload)};
}

llvm::Error readFunction(llvm::StringRef proto, Model& model, ModelRecord& record) {
  GraphOutline outline = GraphOutline::ofFunction(proto);
  outline.name = record.ops.nameOf(identityOfFunction(proto)).str();
  Graph& body = model.addFunction(Name(outline.name), readOpsets(proto, FunctionField::OpsetImport));
  body.storesConstants = false;
  if (llvm::Error error = readGraph(outline, body, record))
    return failure("the function {:?}: {}", outline.name, llvm::toString(std::move(error)));
  return llvm::Error::success();
}

llvm::Error readGraphs(Model& model, ModelRecord& record) {
  const llvm::StringRef proto = record.bytes->getBuffer();
  const std::optional<Field> graph = findField(proto, ModelField::Graph);
  if (!graph)
    return failure("the file is truncated, or is not an ONNX model: it has no graph");
  if (findField(proto, ModelField::TrainingInfo))
    return failure(
        "the model has training_info, whose training step may change any weight and read any value; "
        "export it for inference");
  Opsets opsets = readOpsets(proto, ModelField::OpsetImport);
  if (opsets.imports.empty())
    return failure("the model imports no opset; the file may be truncated");
  record.irVersion = integerField(proto, ModelField::IrVersion);
  if (record.irVersion <= 0)
    return failure("the model has no IR version");

  std::vector<llvm::StringRef> functions;
  for (const Field& field : Fields(proto)) {
    if (field.number != ModelField::Function)
      continue;
    const OpIdentity identity = identityOfFunction(field.bytes);
    if (!record.ops.addFunction(identity))
      return failure("the function {:?} is defined twice", record.ops.nameOf(identity).str());
    functions.push_back(field.bytes);
  }

  if (llvm::Error error =
          readGraph(GraphOutline::ofGraph(graph->bytes), model.addGraph(std::move(opsets)), record))
    return error;
  for (const llvm::StringRef function : functions)
    if (llvm::Error error = readFunction(function, model, record))
      return error;
  return llvm::Error::success();
}

} // namespace

Opsets readOpsets(llvm::StringRef message, uint32_t number) {
  Opsets opsets;
  llvm::SmallDenseMap<uint32_t, size_t> positions;
  for (const Field& field : Fields(message)) {
    if (field.number != number)
      continue;
    const Name domain(canonicalDomain(bytesField(field.bytes, OpsetField::Domain)));
    const auto [position, isNew] = positions.try_emplace(domain.id(), opsets.imports.size());
    if (isNew)
      opsets.imports.emplace_back();
    opsets.imports[position->second] = {domain, integerField(field.bytes, OpsetField::Version)};
  }
  return opsets;
}

llvm::Expected<std::unique_ptr<Model>> readModel(std::unique_ptr<ModelRecord> record, const Limits& limits) {
  if (llvm::Error error = validateModel(record->bytes->getBuffer(), limits.subgraphs))
    return error;
  record->allowsOutsideData = limits.allowsOutsideData;
  auto model = std::make_unique<Model>(dialect(), limits);
  if (llvm::Error error = readGraphs(*model, *record))
    return error;
  // So many nodes fill many pages of a mapped file, which only the writer reads again.
  constexpr size_t manyNodes = 50'000;
  if (model->size().nodes >= manyNodes)
    releasePages(*record->bytes);
  model->record = std::move(record);
  return model;
}

} // namespace rulec::onnx_format
