#include "runtime/dialects/onnx/execute/onnx_probe.h"

namespace rulec::execute {
namespace {

constexpr const char* probeDomain = "rulec";
constexpr const char* probeType = "Probe";
constexpr const char* numberAttribute = "number";

Name probeOp() {
  static const Name op(fmt::format("{}.{}", probeDomain, probeType));
  return op;
}

/// Most of the interface of a custom op is functions that state one fact.
template <auto Fact, typename... Parameters> decltype(Fact) always(Parameters... /*unused*/) { return Fact; }

} // namespace

struct ProbeOp::Kernel {
  const OrtApi& functions;
  const ProbeOp& op;
  int64_t number = 0;

  void compute(OrtKernelContext* context) const {
    Api api(functions);
    size_t valueCount = 0;
    size_t elementCount = 1;
    api.call(&OrtApi::KernelContext_GetInputCount, context, &valueCount);
    for (size_t index = 0; index < valueCount && elementCount > 0; ++index) {
      const OrtValue* value = nullptr;
      api.call(&OrtApi::KernelContext_GetInput, context, index, &value);
      const auto info = api.create(api->ReleaseTensorTypeAndShapeInfo, &OrtApi::GetTensorTypeAndShape, value);
      api.call(&OrtApi::GetTensorShapeElementCount, info.get(), &elementCount);
    }
    if (!llvm::errorToBool(api.takeError()) && elementCount > 0)
      op.hits_.insert(number);
  }
};

void ProbeOp::append(Graph& graph, size_t probe, llvm::ArrayRef<Value*> values) {
  Model& model = graph.model();
  const Name domain(probeDomain);
  for (Opsets* opsets : {&graph.opsets(), &model.mainGraph().opsets()})
    if (!opsets->versionOf(domain))
      opsets->imports.push_back({domain, 1});
  const Attribute number{Name(numberAttribute), ArgumentKind::Int, toWord(static_cast<int64_t>(probe))};
  // A node without operands needs a result.
  graph.append(model.createOp(graph, probeOp(), nullptr, values, number, 1));
  model.isModified = true;
}

bool ProbeOp::isImportedBy(const Model& model) {
  return model.mainGraph().opsets().versionOf(Name(probeDomain)).has_value();
}

ProbeOp::ProbeOp(Api& api, OrtSessionOptions* options)
    : OrtCustomOp{},
      domain_(api.create(api->ReleaseCustomOpDomain, &OrtApi::CreateCustomOpDomain, probeDomain)) {
  version = apiVersion;
  GetName = [](const OrtCustomOp*) { return probeType; };
  GetExecutionProviderType = always<static_cast<const char*>(nullptr)>;
  GetInputTypeCount = always<size_t{1}>;
  GetInputType = always<ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED>;
  GetInputCharacteristic = always<INPUT_OUTPUT_VARIADIC>;
  GetInputMemoryType = always<OrtMemTypeDefault>;
  GetVariadicInputMinArity = always<0>;
  GetVariadicInputHomogeneity = always<0>;
  GetOutputTypeCount = always<size_t{1}>;
  GetOutputType = always<ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT>;
  GetOutputCharacteristic = always<INPUT_OUTPUT_REQUIRED>;
  GetStartVersion = always<1>;
  GetEndVersion = always<1>;

  CreateKernelV2 = [](const OrtCustomOp* op, const OrtApi* functions, const OrtKernelInfo* info, void** out) {
    auto* kernel = new Kernel{*functions, *static_cast<const ProbeOp*>(op)};
    *out = kernel;
    return functions->KernelInfoGetAttribute_int64(info, numberAttribute, &kernel->number);
  };
  KernelComputeV2 = [](void* kernel, OrtKernelContext* context) -> OrtStatusPtr {
    static_cast<Kernel*>(kernel)->compute(context);
    return nullptr;
  };
  KernelDestroy = [](void* kernel) { delete static_cast<Kernel*>(kernel); };

  api.call(&OrtApi::CustomOpDomain_Add, domain_.get(), static_cast<const OrtCustomOp*>(this));
  api.call(&OrtApi::AddCustomOpDomain, options, domain_.get());
}

} // namespace rulec::execute
