#include "api/src/state.h"

#include "api/src/job_options.h"
#include "runtime/ir/arguments.h"
#include "runtime/ir/inference.h"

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

std::vector<Value> operandsOf(ModelState& state, const rulec::Node& node) {
  std::vector<Value> values;
  for (const Use& use : node.operands())
    values.push_back(Access::wrap(state, use.value()));
  return values;
}

} // namespace

Node Value::producer() const { return Access::wrap(*model_, *value_->producer()); }
size_t Value::index() const { return value_ ? value_->position() : 0; }
std::string_view Value::name() const { return value_ ? value_->name : llvm::StringRef(); }

Type Value::type() const {
  Type type;
  if (!value_)
    return type;
  if (const DType dtype = value_->type.dtype; dtype != DType::Unknown && dtype != DType::Opaque)
    type.dtype = spelling(dtype);
  if (!value_->type.hasRank)
    return type;
  const DimTable& dims = detail::modelOf(*value_).dims();
  std::vector<Dim>& shape = type.shape.emplace();
  for (const rulec::Dim dim : value_->type.shape)
    if (dim.isNumber())
      shape.emplace_back(dim.value());
    else if (const std::optional<llvm::StringRef> symbol = dims.symbolName(dim))
      shape.emplace_back(symbol->str());
    else if (dims.isAnonymous(dim))
      shape.emplace_back();
    else
      shape.emplace_back(dims.str(dim));
  return type;
}

std::optional<Tensor> Value::constant() const {
  // A constant that has left the graph has given up its elements.
  if (!value_ || !value_->constant || value_->constant->dtype() == DType::Unknown)
    return std::nullopt;
  return detail::viewOf(*value_->constant);
}

Node::Kind Node::kind() const {
  return node_->isOp() ? Kind::Op : node_->kind() == NodeKind::Input ? Kind::Input : Kind::Constant;
}

std::string_view Node::op() const { return node_->isOp() ? node_->op().str() : llvm::StringRef(); }
std::vector<Value> Node::operands() const { return operandsOf(*model_, *node_); }

std::vector<Value> Node::results() const {
  std::vector<Value> values;
  for (rulec::Value& result : node_->results())
    values.push_back(Access::wrap(*model_, &result));
  return values;
}

Arguments Node::attributes() const {
  Arguments arguments;
  const auto add = [&](Name name, ArgumentKind kind, std::optional<Word> word) {
    if (std::optional<Argument> argument = word ? detail::toArgument(kind, *word) : std::nullopt)
      arguments.emplace(name.str(), std::move(*argument));
  };
  for (const Attribute& attribute : node_->attributes())
    add(attribute.name, attribute.kind, attribute.value);
  Arena scratch;
  if (node_->schema)
    for (const Parameter& parameter : node_->schema->parameters)
      if (parameter.storage == Storage::Attribute && !node_->attribute(parameter.name))
        add(parameter.name, parameter.kind, defaultOf(*node_, parameter, scratch));
  return arguments;
}

void* Node::handle() const { return model_->handles.lookup(node_); }
void Node::setHandle(void* handle) const { model_->handles[node_] = handle; }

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
  llvm::Expected<const rulec::Format*> file = findFormat(path.native(), state_->fileFormats());
  if (llvm::Error error =
          file ? (*file)->write(*state_->model, path.native(), state_->origin) : file.takeError())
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

std::vector<Node> Model::nodes() const {
  std::vector<Node> nodes;
  for (const rulec::Node& node : state_->model->mainGraph().nodes())
    nodes.push_back(Access::wrap(*state_, node));
  return nodes;
}

std::vector<Value> Model::inputs() const {
  std::vector<Value> values;
  for (rulec::Value* input : state_->model->mainGraph().inputs())
    values.push_back(Access::wrap(*state_, input));
  return values;
}

std::vector<Value> Model::outputs() const {
  return operandsOf(*state_, state_->model->mainGraph().outputs());
}

} // namespace rulec::api
