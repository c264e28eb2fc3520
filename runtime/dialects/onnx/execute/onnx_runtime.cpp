#include "runtime/dialects/onnx/execute/onnx_runtime.h"

#include "runtime/dialects/onnx/checker.h"
#include "runtime/dialects/onnx/dtypes.h"
#include "runtime/dialects/onnx/execute/custom_ops.h"
#include "runtime/dialects/onnx/execute/onnx_api.h"
#include "runtime/dialects/onnx/execute/onnx_probe.h"
#include "runtime/dialects/onnx/onnx.h"
#include "runtime/dialects/onnx/records.h"
#include "runtime/io/files/scratch_folder.h"
#include "runtime/tensor/strings.h"

#include <fmt/ranges.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/EndianStream.h>
#include <llvm/Support/FileSystem.h>

#include <cstdlib>
#include <dlfcn.h>

namespace rulec::execute {
namespace {

void fillStrings(Api& api, OrtValue* value, const Tensor& tensor) {
  llvm::StringRef rest = tensor.bytes();
  for (size_t index = 0; !rest.empty(); ++index) {
    const uint64_t length = llvm::support::endian::read64le(rest.data());
    rest = rest.drop_front(sizeof length);
    api.call(&OrtApi::FillStringTensorElement, value, rest.take_front(length).str().c_str(), index);
    rest = rest.drop_front(length);
  }
}

/// A copy, because kernels expect aligned elements.
Owned<OrtValue> toValue(Api& api, OrtAllocator* allocator, const Tensor& tensor) {
  const auto type = static_cast<ONNXTensorElementDataType>(onnx_format::codeOf(tensor.dtype()));
  Owned<OrtValue> value = api.create(api->ReleaseValue, &OrtApi::CreateTensorAsOrtValue, allocator,
                                     tensor.shape().data(), tensor.rank(), type);
  void* data = nullptr;
  if (tensor.dtype() == DType::String)
    fillStrings(api, value.get(), tensor);
  else if (api.call(&OrtApi::GetTensorMutableData, value.get(), &data))
    llvm::copy(tensor.bytes(), static_cast<char*>(data));
  return value;
}

std::string readStrings(Api& api, const OrtValue* value, size_t count) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  for (size_t index = 0; index < count; ++index) {
    size_t length = 0;
    api.call(&OrtApi::GetStringTensorElementLength, value, index, &length);
    std::string element(length, '\0');
    api.call(&OrtApi::GetStringTensorElement, value, length, index, element.data());
    llvm::support::endian::write<uint64_t>(stream, length, llvm::endianness::little);
    stream << element;
  }
  return bytes;
}

llvm::Expected<Tensor> toTensor(Api& api, OrtValue* value, llvm::StringRef name,
                                DType declared = DType::Unknown);

/// The members of a sequence or a map, stacked if they have one type. Otherwise each becomes a string of its
/// type and bytes, which can only be compared exactly.
llvm::Expected<Tensor> gatherMembers(Api& api, OrtValue* value, llvm::StringRef name) {
  OrtAllocator* allocator = nullptr;
  size_t count = 0;
  api.call(&OrtApi::GetAllocatorWithDefaultOptions, &allocator);
  api.call(&OrtApi::GetValueCount, value, &count);
  std::vector<Tensor> members(count);
  std::vector<std::string> types;
  for (auto [index, member] : llvm::enumerate(members)) {
    const auto held =
        api.create(api->ReleaseValue, &OrtApi::GetValue, value, static_cast<int>(index), allocator);
    if (llvm::Error error = held ? toTensor(api, held.get(), name).moveInto(member) : api.takeError())
      return error;
    types.push_back(fmt::format("{}{}", spelling(member.dtype()), member.shape()));
  }
  if (llvm::Error error = api.takeError())
    return error;

  const bool isStacked = count > 0 && llvm::all_equal(types);
  Tensor::Shape shape{std::ssize(members)};
  if (isStacked)
    llvm::append_range(shape, members.front().shape());
  std::string bytes;
  for (const auto [member, type] : llvm::zip_equal(members, types))
    if (isStacked)
      bytes += member.bytes();
    else
      appendStringElement(bytes, type + member.bytes().str());
  return Tensor::copy(isStacked ? members.front().dtype() : DType::String, shape, bytes);
}

llvm::Expected<Tensor> toTensor(Api& api, OrtValue* value, llvm::StringRef name, DType declared) {
  int hasValue = 0;
  if (!value || (api.call(&OrtApi::HasValue, value, &hasValue) && hasValue == 0))
    return Tensor();
  int isTensor = 0;
  if (api.call(&OrtApi::IsTensor, value, &isTensor) && isTensor == 0)
    return gatherMembers(api, value, name);
  const auto info = api.create(api->ReleaseTensorTypeAndShapeInfo, &OrtApi::GetTensorTypeAndShape, value);
  ONNXTensorElementDataType type = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
  size_t rank = 0;
  size_t count = 0;
  api.call(&OrtApi::GetTensorElementType, info.get(), &type);
  api.call(&OrtApi::GetTensorShapeElementCount, info.get(), &count);
  api.call(&OrtApi::GetDimensionsCount, info.get(), &rank);
  Tensor::Shape shape(rank);
  api.call(&OrtApi::GetDimensions, info.get(), shape.data(), rank);

  // The runtime reports integers of two bits as floats.
  const DType dtype =
      bitWidth(declared) == 2 ? declared : onnx_format::dtypeFromCode(type).value_or(DType::Unknown);
  std::string strings;
  void* data = nullptr;
  if (dtype == DType::String)
    strings = readStrings(api, value, count);
  else
    api.call(&OrtApi::GetTensorMutableData, value, &data);
  if (llvm::Error error = api.takeError())
    return error;
  if (dtype == DType::String)
    return Tensor::copy(dtype, shape, strings);
  const std::optional<size_t> size = Tensor::byteSize(dtype, shape);
  if (!size)
    return failure("the output {:?} has an unknown element type", name);
  return Tensor::copy(dtype, shape, {static_cast<const char*>(data), *size});
}

class OnnxSession final : public Session {
public:
  OnnxSession(const OrtApi& functions, std::unique_ptr<ProbeOp> probes, Owned<OrtSession> session,
              const Model& model)
      : functions_(functions), probes_(std::move(probes)), session_(std::move(session)),
        outputNames_(outputNamesOf(model)) {
    for (const Use& output : model.mainGraph().outputs().operands())
      outputDTypes_.push_back(output.value()->type.dtype);
  }

  bool hasHit(size_t probe) const override { return probes_ && probes_->hasHit(probe); }

  llvm::Expected<std::vector<Tensor>> run(const Feed& feed, const std::stop_token& stop) override {
    if (probes_)
      probes_->forgetHits();
    Api api(functions_);
    OrtAllocator* allocator = nullptr;
    api.call(&OrtApi::GetAllocatorWithDefaultOptions, &allocator);

    std::vector<Owned<OrtValue>> owners;
    std::vector<const char*> inputNames;
    std::vector<const OrtValue*> inputs;
    for (const auto& [name, tensor] : feed) {
      inputNames.push_back(name.c_str());
      inputs.push_back(owners.emplace_back(toValue(api, allocator, tensor)).get());
    }
    const auto outputNames = llvm::map_to_vector(outputNames_, std::mem_fn(&std::string::c_str));
    std::vector<OrtValue*> outputs(outputNames.size());
    const auto options = api.create(api->ReleaseRunOptions, &OrtApi::CreateRunOptions);
    // It runs on the thread that asks to stop.
    const std::stop_callback terminate(stop, [&] {
      if (options)
        Api(functions_).call(&OrtApi::RunOptionsSetTerminate, options.get());
    });
    api.call(&OrtApi::Run, session_.get(), options.get(), inputNames.data(), inputs.data(), inputs.size(),
             outputNames.data(), outputNames.size(), outputs.data());
    for (OrtValue* output : outputs)
      owners.emplace_back(output, api->ReleaseValue);
    if (llvm::Error error = api.takeError())
      return error;

    std::vector<Tensor> tensors(outputs.size());
    for (auto [tensor, output, name, dtype] : llvm::zip_equal(tensors, outputs, outputNames_, outputDTypes_))
      if (llvm::Error error = toTensor(api, output, name, dtype).moveInto(tensor))
        return error;
    return tensors;
  }

private:
  const OrtApi& functions_;
  /// Null for a model without probes. It must outlive the session.
  std::unique_ptr<ProbeOp> probes_;
  Owned<OrtSession> session_;
  std::vector<std::string> outputNames_;
  std::vector<DType> outputDTypes_;
};

/// Only from a file can the runtime take weights that do not fit into one protobuf message.
bool needsFile(const Model& model) {
  constexpr uint64_t mostInMemory = uint64_t{1} << 30;
  uint64_t bytes = 0;
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](const Node& node) {
      if (node.kind() == NodeKind::Constant)
        bytes += node.result()->constant->bytes().size();
      for (const Attribute& attribute : node.attributes())
        if (attribute.kind == ArgumentKind::Tensor)
          bytes += attribute.as<const Tensor*>()->bytes().size();
    });
  return bytes > mostInMemory;
}

/// Whether the model has data files, and they will do as they are. The runtime follows no link out of its
/// folder.
bool loadsInPlace(const Model& model) {
  const onnx_format::ModelRecord* record = onnx_format::recordOf(model);
  llvm::SmallString<256> folder;
  if (!record || model.isModified || record->dataFiles.empty() || record->path.empty() || record->text ||
      llvm::sys::fs::real_path(*record->folder, folder))
    return false;
  folder += '/';
  return llvm::all_of(record->dataFiles.keys(), [&](llvm::StringRef file) {
    llvm::SmallString<256> target;
    return !llvm::sys::fs::real_path(file, target) && target.starts_with(folder);
  });
}

/// It is never unloaded: ONNX Runtime's own statics may be gone by the time ours are destroyed.
class OnnxRuntime final : public Executor {
public:
  OnnxRuntime() {
    if (llvm::Error error = open())
      loadFailure_ = llvm::toString(std::move(error));
  }

  const std::optional<std::string>& loadFailure() const { return loadFailure_; }

  llvm::Error validate(Model& model) const override { return onnx_format::checkModel(model); }

  void addProbe(Graph& graph, size_t probe, llvm::ArrayRef<Value*> values) const override {
    ProbeOp::append(graph, probe, values);
  }

  llvm::Expected<std::unique_ptr<Session>> load(Model& original) const override {
    llvm::Expected<std::unique_ptr<Model>> expanded = withCustomOpsExpanded(original);
    if (!expanded)
      return expanded.takeError();
    Model& model = *expanded ? **expanded : original;
    Api api(*functions_);
    const auto options = api.create(api->ReleaseSessionOptions, &OrtApi::CloneSessionOptions, options_);
    auto probes = ProbeOp::isImportedBy(model) ? std::make_unique<ProbeOp>(api, options.get()) : nullptr;
    Owned<OrtSession> session(nullptr, api->ReleaseSession);
    if (llvm::Error error = createSession(api, model, options.get(), session))
      return error;
    return std::make_unique<OnnxSession>(*functions_, std::move(probes), std::move(session), model);
  }

  bool believedShape(llvm::StringRef message) const override {
    return message.contains("Shape mismatch attempting to re-use buffer");
  }

private:
  llvm::Error createSession(Api& api, Model& model, const OrtSessionOptions* options,
                            Owned<OrtSession>& session) const {
    const auto createFromFile = [&](const std::string& path) {
      session = api.create(api->ReleaseSession, &OrtApi::CreateSession, environment_, path.c_str(), options);
      return api.takeError();
    };
    if (loadsInPlace(model))
      return createFromFile(onnx_format::recordOf(model)->path);
    if (!needsFile(model)) {
      llvm::Expected<std::string> bytes = onnx_format::writeBytes(model);
      if (!bytes)
        return bytes.takeError();
      session = api.create(api->ReleaseSession, &OrtApi::CreateSessionFromArray, environment_, bytes->data(),
                           bytes->size(), options);
      return api.takeError();
    }
    // The session maps the weights, which therefore outlast their file.
    ScratchFolder scratch;
    llvm::Expected<std::string> path = scratch.write(model, onnx_format::binaryFormat());
    return path ? createFromFile(*path) : path.takeError();
  }

  llvm::Error open() {
    const char* chosen = std::getenv("RULEC_ONNXRUNTIME");
    const bool isChosen = chosen && *chosen != '\0';
    // A package brings its own, on the run path of its programs. A build tree has the one that CMake found.
    const char* path = isChosen ? chosen : "librulec_onnxruntime.so";
    void* library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library && !isChosen) {
      path = RULEC_ONNXRUNTIME_LIBRARY;
      library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    }
    void* entry = library ? dlsym(library, "OrtGetApiBase") : nullptr;
    if (!entry)
      return failure("{}", dlerror());
    const OrtApiBase* base = reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
    functions_ = base->GetApi(apiVersion);
    if (!functions_)
      return failure("{} is version {}, which is older than 1.{}", path, base->GetVersionString(),
                     apiVersion);

    Api api(*functions_);
    const OrtLoggingFunction ignore = [](void*, OrtLoggingLevel, const char*, const char*, const char*,
                                         const char*) {};
    api.call(&OrtApi::CreateEnvWithCustomLogger, ignore, nullptr, ORT_LOGGING_LEVEL_FATAL, "rulec",
             &environment_);
    api.call(&OrtApi::DisableTelemetryEvents, environment_);
    api.call(&OrtApi::CreateSessionOptions, &options_);
    api.call(&OrtApi::SetSessionGraphOptimizationLevel, options_, ORT_DISABLE_ALL);
    api.call(&OrtApi::SetIntraOpNumThreads, options_, 1);
    api.call(&OrtApi::SetInterOpNumThreads, options_, 1);
    // These pay off only over many runs of one session.
    api.call(&OrtApi::DisableCpuMemArena, options_);
    api.call(&OrtApi::DisableMemPattern, options_);
    api.call(&OrtApi::AddSessionConfigEntry, options_, "session.disable_prepacking", "1");
    return api.takeError();
  }

  const OrtApi* functions_ = nullptr;
  OrtEnv* environment_ = nullptr;
  OrtSessionOptions* options_ = nullptr;
  std::optional<std::string> loadFailure_;
};

} // namespace

llvm::Expected<const Executor*> onnxRuntime() {
  static const OnnxRuntime runtime;
  if (runtime.loadFailure())
    return failure("cannot load ONNX Runtime: {}; set RULEC_ONNXRUNTIME to the path of libonnxruntime.so",
                   *runtime.loadFailure());
  return &runtime;
}

} // namespace rulec::execute
