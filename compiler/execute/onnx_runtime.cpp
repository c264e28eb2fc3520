#include "compiler/execute/onnx_runtime.h"

#include "runtime/formats/onnx/checker.h"
#include "runtime/formats/onnx/dtypes.h"
#include "runtime/formats/onnx/onnx.h"
#include "runtime/formats/onnx/strings.h"
#include "runtime/support/error.h"

#include <fmt/ranges.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/EndianStream.h>

#include <cstdlib>
#include <dlfcn.h>
#include <onnxruntime_c_api.h>

namespace rulec::execute {
namespace {

/// The oldest version that has all that is called here.
constexpr uint32_t apiVersion = 17;

template <typename T> using Owned = std::unique_ptr<T, void (*)(T*)>;

/// ONNX Runtime's C interface, with its failures as errors.
class Api {
public:
  explicit Api(const OrtApi& functions) : functions_(&functions) {}

  const OrtApi* operator->() const { return functions_; }

  /// Calls `function`, unless an earlier call has failed and its error has not been taken.
  template <typename Function, typename... Arguments> bool call(Function function, Arguments... arguments) {
    if (failure_)
      return false;
    const Owned<OrtStatus> status((functions_->*function)(arguments...), functions_->ReleaseStatus);
    if (status)
      failure_ = llvm::StringRef(functions_->GetErrorMessage(status.get())).trim().str();
    return !status;
  }

  /// Calls a function whose last parameter receives a new object. Null if it fails.
  template <typename T, typename Function, typename... Arguments>
  Owned<T> create(void (*release)(T*), Function function, Arguments... arguments) {
    T* object = nullptr;
    call(function, arguments..., &object);
    return {object, release};
  }

  llvm::Error takeError() {
    std::optional<std::string> message = std::exchange(failure_, std::nullopt);
    if (!message)
      return llvm::Error::success();
    std::ranges::replace(*message, '\n', ' ');
    return failure("{}", *message);
  }

private:
  const OrtApi* functions_;
  std::optional<std::string> failure_;
};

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

llvm::Expected<Tensor> toTensor(Api& api, OrtValue* value, llvm::StringRef name);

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
      onnx_format::appendStringElement(bytes, type + member.bytes().str());
  return Tensor::copy(isStacked ? members.front().dtype() : DType::String, shape, bytes);
}

llvm::Expected<Tensor> toTensor(Api& api, OrtValue* value, llvm::StringRef name) {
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

  const DType dtype = onnx_format::dtypeFromCode(type).value_or(DType::Unknown);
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
  OnnxSession(const OrtApi& functions, Owned<OrtSession> session, std::vector<std::string> outputNames)
      : functions_(functions), session_(std::move(session)), outputNames_(std::move(outputNames)) {}

  llvm::Expected<std::vector<Tensor>> run(const Feed& feed) override {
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
    api.call(&OrtApi::Run, session_.get(), nullptr, inputNames.data(), inputs.data(), inputs.size(),
             outputNames.data(), outputNames.size(), outputs.data());
    for (OrtValue* output : outputs)
      owners.emplace_back(output, api->ReleaseValue);
    if (llvm::Error error = api.takeError())
      return error;

    std::vector<Tensor> tensors(outputs.size());
    for (auto [tensor, output, name] : llvm::zip_equal(tensors, outputs, outputNames_))
      if (llvm::Error error = toTensor(api, output, name).moveInto(tensor))
        return error;
    return tensors;
  }

private:
  const OrtApi& functions_;
  Owned<OrtSession> session_;
  std::vector<std::string> outputNames_;
};

/// It is never unloaded: ONNX Runtime's own statics may be gone by the time ours are destroyed.
class OnnxRuntime final : public Executor {
public:
  OnnxRuntime() {
    if (llvm::Error error = open())
      loadFailure_ = llvm::toString(std::move(error));
  }

  const std::optional<std::string>& loadFailure() const { return loadFailure_; }

  llvm::Error validate(Model& model) const override { return onnx_format::checkModel(model); }

  llvm::Expected<std::unique_ptr<Session>> load(Model& model) const override {
    llvm::Expected<std::string> bytes = onnx_format::writeBytes(model);
    if (!bytes)
      return bytes.takeError();
    Api api(*functions_);
    Owned<OrtSession> session = api.create(api->ReleaseSession, &OrtApi::CreateSessionFromArray, environment_,
                                           bytes->data(), bytes->size(), options_);
    if (llvm::Error error = api.takeError())
      return error;
    std::vector<std::string> outputNames;
    for (const Use& output : model.mainGraph().outputs().operands())
      outputNames.push_back(output.value()->name.str());
    return std::make_unique<OnnxSession>(*functions_, std::move(session), std::move(outputNames));
  }

private:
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
