// Reading what is in a model.
#include "api/src/state.h"
#include "runtime/ir/arguments.h"

#include <llvm/ADT/SetVector.h>

namespace rulec::api {
namespace {

using detail::Access;
using detail::ModelState;

void add(Arguments& arguments, Name name, ArgumentKind kind, std::optional<Word> word) {
  if (std::optional<Argument> argument = word ? detail::toArgument(kind, *word) : std::nullopt)
    arguments.emplace(name.str(), std::move(*argument));
}

std::vector<Value> wrapAll(ModelState& state, llvm::ArrayRef<rulec::Value*> values) {
  std::vector<Value> views;
  for (rulec::Value* value : values)
    views.push_back(Access::wrap(state, value));
  return views;
}

std::vector<Node> nodesOf(ModelState& state, const Graph& graph) {
  std::vector<Node> nodes;
  for (const rulec::Node& node : graph.nodes())
    nodes.push_back(Access::wrap(state, node));
  return nodes;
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
  return value_ ? detail::viewOf(value_->type, detail::modelOf(*value_).dims()) : Type();
}

Arguments Value::properties() const {
  Arguments properties;
  if (value_)
    for (const Parameter& property : detail::propertiesOf(detail::modelOf(*value_)))
      add(properties, property.name, property.kind, readProperty(*value_, property.name));
  return properties;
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
  for (const Attribute& attribute : node_->attributes())
    add(arguments, attribute.name, attribute.kind, attribute.value);
  Arena scratch;
  if (node_->schema)
    for (const Parameter& parameter : node_->schema->parameters)
      if (parameter.storage == Storage::Attribute && !node_->attribute(parameter.name))
        add(arguments, parameter.name, parameter.kind, defaultOf(*node_, parameter, scratch));
  return arguments;
}

Subgraphs Node::subgraphs() const {
  Subgraphs subgraphs;
  for (const Attribute& attribute : node_->attributes()) {
    if (attribute.kind == ArgumentKind::Graph)
      subgraphs.emplace(attribute.name.str(), Access::wrap(*model_, *attribute.as<Graph*>()));
    else if (attribute.kind == ArgumentKind::Graphs)
      for (const auto [index, graph] : llvm::enumerate(attribute.as<List<Graph*>>().array()))
        subgraphs.emplace(fmt::format("{}[{}]", attribute.name, index), Access::wrap(*model_, *graph));
  }
  return subgraphs;
}

std::optional<Subgraph> Node::parent() const {
  return node_->graph()->parent() ? std::optional(Access::wrap(*model_, *node_->graph())) : std::nullopt;
}

std::vector<Node> Node::origins() const {
  std::vector<Node> origins;
  if (const auto lineage = model_->lineages.find(&node_->graph()->model()); lineage != model_->lineages.end())
    for (const rulec::Node* origin : lineage->second.originsOf(*node_))
      origins.push_back(Access::wrap(*model_, *origin));
  return origins;
}

void* Node::handle() const { return model_->handles.lookup(node_); }
void Node::setHandle(void* handle) const { model_->handles[node_] = handle; }

std::optional<Node> Subgraph::owner() const {
  return graph_->owner() ? std::optional(Access::wrap(*model_, *graph_->owner())) : std::nullopt;
}

std::vector<Node> Subgraph::nodes() const { return nodesOf(*model_, *graph_); }
std::vector<Value> Subgraph::inputs() const { return wrapAll(*model_, graph_->inputs()); }
std::vector<Value> Subgraph::outputs() const { return operandsOf(*model_, graph_->outputs()); }

std::vector<Value> Subgraph::captures() const {
  llvm::SetVector<rulec::Value*> captured;
  forEachCapture(*graph_, [&](const Use& use) { captured.insert(use.value()); });
  return wrapAll(*model_, captured.getArrayRef());
}

std::vector<Node> Model::nodes() const { return nodesOf(*state_, state_->model->mainGraph()); }
std::vector<Value> Model::inputs() const { return wrapAll(*state_, state_->model->mainGraph().inputs()); }
std::vector<Value> Model::outputs() const {
  return operandsOf(*state_, state_->model->mainGraph().outputs());
}

} // namespace rulec::api
