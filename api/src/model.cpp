#include "api/src/state.h"

#include "runtime/ir/arguments.h"
#include "runtime/ir/inference.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::api {
namespace {

using detail::Access;
using detail::ModelState;

llvm::Expected<const rulec::Format*> formatOf(llvm::StringRef path, const Format* format) {
  if (!format)
    return failure("a model of your own IR has no file format");
  for (const rulec::Format* file : format->files)
    if (path.ends_with_insensitive(file->extension()))
      return file;
  const auto extensions = llvm::map_range(format->files, std::mem_fn(&rulec::Format::extension));
  return failure("the name of the file must end in {}", llvm::join(extensions, " or "));
}

/// Mistakes in a text come with their own place.
Error errorAt(const std::string& path, llvm::Error cause) {
  Error error = detail::toError(std::move(cause));
  if (!error.message.starts_with(path + ":"))
    error.message.insert(0, path + ": ");
  return error;
}

std::vector<Value> operandsOf(ModelState& state, const rulec::Node& node) {
  std::vector<Value> values;
  for (const Use& use : node.operands())
    values.push_back(Access::wrap(state, use.value()));
  return values;
}

} // namespace

llvm::Expected<std::unique_ptr<rulec::Model>> detail::readFile(const std::string& path, const Format& format,
                                                               const rulec::Limits& limits, Origin& origin) {
  llvm::Expected<const rulec::Format*> file = formatOf(path, &format);
  llvm::Expected<std::unique_ptr<rulec::Model>> model =
      file ? (*file)->open(path, limits, origin) : file.takeError();
  if (!model)
    return failure("{}", errorAt(path, model.takeError()).message);
  return model;
}

Model detail::adopt(std::unique_ptr<rulec::Model> model, const Format& format, const LoadOptions& trust,
                    Origin origin) {
  inferTypes(*model);
  auto state = std::make_unique<ModelState>();
  state->model = std::move(model);
  state->format = &format;
  state->trust = trust;
  state->origin = std::move(origin);
  return Access::wrap(std::move(state));
}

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
  const DimTable& dims = model_->model->dims();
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
  llvm::Expected<rulec::Limits> limits = detail::limitsOfCall(options);
  if (!limits)
    return detail::toError(limits.takeError());
  Origin origin;
  llvm::Expected<std::unique_ptr<rulec::Model>> model = detail::readFile(path, format, *limits, origin);
  if (!model)
    return detail::toError(model.takeError());
  return detail::adopt(std::move(*model), format, options, std::move(origin));
}

Result<Model> Model::fromBytes(std::string_view bytes, const Format& format, const LoadOptions& options) {
  llvm::Expected<rulec::Limits> limits = detail::limitsOfCall(options);
  if (!limits)
    return detail::toError(limits.takeError());
  if (!format.readBytes)
    return Error{"this format can be read only from a file"};
  llvm::Expected<std::unique_ptr<rulec::Model>> model = format.readBytes(bytes, *limits);
  if (!model)
    return detail::toError(model.takeError());
  return detail::adopt(std::move(*model), format, options);
}

Result<> Model::save(const std::filesystem::path& path, const Limits& limits) {
  if (llvm::Error error = state_->beginCall({limits}))
    return detail::toError(std::move(error));
  llvm::Expected<const rulec::Format*> file = formatOf(path.native(), state_->format);
  if (llvm::Error error =
          file ? (*file)->write(*state_->model, path.native(), state_->origin) : file.takeError())
    return errorAt(path, std::move(error));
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
