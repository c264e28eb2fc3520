#include "api/src/state.h"

#include "api/src/job_options.h"
#include "runtime/ir/inference.h"
#include "runtime/ir/signatures.h"
#include "runtime/job/translation/translation.h"

namespace rulec::api {
namespace {

using detail::Access;
using detail::ModelState;

llvm::Expected<Model> readModel(const job::Source& source, const Format& format, const LoadOptions& options) {
  llvm::Expected<rulec::Limits> limits = detail::limitsOfCall(options);
  if (!limits)
    return limits.takeError();
  auto state = std::make_unique<ModelState>();
  if (llvm::Error error = source.read(*limits, state->origin).moveInto(state->model))
    return error;
  inferTypes(*state->model);
  state->format = &format;
  state->path = source.name;
  state->isAsLoaded = !state->origin.files.empty();
  state->trust = options;
  // Its files may be read again, whatever the default is by then.
  state->trust.allowOutsideData = limits->allowsOutsideData;
  return Access::wrap(std::move(state));
}

llvm::Error writeModel(const ModelState& state, const rulec::Format& file, llvm::StringRef path) {
  rulec::Model& model = *state.model;
  if (!file.translationTarget() || file.translationTarget() == &model.dialect())
    return file.write(model, path, state.origin);
  // There is no way to warn of those that would be lost.
  if (llvm::any_of(signaturesOf(model), [](const Signature& signature) { return signature.graph != 0; }))
    return failure(
        "the model has several signatures, and ONNX holds one; 'apply' takes an output and a signature");
  llvm::Expected<std::unique_ptr<rulec::Model>> translated = translation::translate(model.mainGraph());
  return translated ? file.write(**translated, path, state.origin) : translated.takeError();
}

} // namespace

Model::Model(std::unique_ptr<ModelState> state) : state_(std::move(state)) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

Result<Model> Model::load(const std::filesystem::path& path, const Format& format,
                          const LoadOptions& options) {
  return detail::toResult(readModel(job::Source::ofFile(path.native(), format.files), format, options));
}

Result<Model> Model::fromBytes(std::string_view bytes, const Format& format, const LoadOptions& options) {
  if (!format.readBytes)
    return Error{"this format can be read only from a file"};
  return detail::toResult(readModel(detail::sourceOfBytes(bytes, format), format, options));
}

Result<> Model::save(const std::filesystem::path& path, const Limits& limits) {
  if (llvm::Error error = state_->beginCall({limits}))
    return detail::toError(std::move(error));
  llvm::Expected<const rulec::Format*> file = findFormat(path.native(), state_->outputFormats());
  if (llvm::Error error = file ? writeModel(*state_, **file, path.native()) : file.takeError())
    return detail::toError(job::at(path.native(), std::move(error)));
  return {};
}

Result<std::string> Model::toBytes(const Limits& limits) {
  if (llvm::Error error = state_->beginCall({limits}))
    return detail::toError(std::move(error));
  if (!state_->format || !state_->format->writeBytes)
    return Error{fmt::format("a model of the dialect {} cannot be written as bytes", dialect())};
  llvm::Expected<std::string> bytes = state_->format->writeBytes(*state_->model);
  if (!bytes)
    return detail::toError(bytes.takeError());
  return std::move(*bytes);
}

std::string_view Model::dialect() const { return state_->model->dialect().name(); }

} // namespace rulec::api
