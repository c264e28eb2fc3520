// All that connects the runtime's classes to rulec.

#include "adapter.h"

#include <cstring>

namespace api = rulec::api;

namespace {

Layer* layerOf(api::Node node) { return static_cast<Layer*>(node.handle()); }

bool isInPlace(api::Value value) { return std::get<bool>(value.properties().at("in_place")); }

/// Each node gets its layer as its handle.
api::Result<api::Model> describe(const Network& network, const std::vector<api::Rules>& rules) {
  api::Builder builder(rules);
  std::map<const Layer*, api::Value> values;
  for (const std::unique_ptr<Layer>& layer : network.layers) {
    api::Value& value = values[layer.get()];
    if (layer->kind == "Input") {
      const api::Type type("f32", {layer->shape.begin(), layer->shape.end()});
      value = builder.addInput(layer->name, type, layer.get());
    } else if (layer->kind == "Weights") {
      const api::Tensor tensor{"f32", layer->shape, std::as_bytes(std::span(layer->weights))};
      value = builder.addConstantView(tensor, layer.get());
    } else {
      api::Builder::Op op{.name = layer->kind, .handle = layer.get()};
      for (const Layer* input : layer->inputs)
        op.operands.push_back(values.at(input));
      if (layer->kind == "Scale")
        op.arguments["factor"] = layer->factor;
      if (layer->kind == "Dense")
        op.arguments["activation"] = layer->relu ? "Clamped" : "Linear";
      value = builder.addOp(op).front();
      builder.setProperty(value, "in_place", layer->inPlace);
    }
  }
  builder.addOutput(values.at(network.output));
  return builder.finish();
}

/// The layer for a node that a rule has added.
Layer toLayer(api::Node node) {
  if (const std::optional<api::Tensor> tensor = node.results().front().constant()) {
    Layer layer{.kind = "Weights", .shape = tensor->shape};
    layer.weights.resize(tensor->bytes.size() / sizeof(float));
    std::memcpy(layer.weights.data(), tensor->bytes.data(), tensor->bytes.size());
    return layer;
  }
  Layer layer{std::string(node.op())};
  if (layer.kind == "Scale")
    layer.factor = std::get<double>(node.attributes().at("factor"));
  if (layer.kind == "Dense")
    layer.relu = std::get<std::string>(node.attributes().at("activation")) == "Clamped";
  layer.inPlace = isInPlace(node.results().front());
  return layer;
}

} // namespace

api::Result<std::vector<std::string>> optimize(Network& network, const std::vector<api::Rules>& rules) {
  api::Result<api::Model> model = describe(network, rules);
  if (!model)
    return model.error();
  const api::Result<api::Report> report = api::apply(*model, rules);
  if (!report)
    return report.error();

  std::vector<std::string> log = report->warnings;
  for (const auto& [node, rule] : report->removed)
    log.push_back(rule + " removed " + layerOf(node)->name);
  for (const auto& [node, origin, rule] : report->added) {
    Layer* layer = network.add(toLayer(node));
    layer->name = layerOf(origin)->name + "/" + layer->kind;
    node.setHandle(layer);
    std::string& line = log.emplace_back(rule + " added " + layer->name + ", from");
    for (const api::Node source : node.origins())
      line += " " + layerOf(source)->name;
  }
  for (const auto& [value, property, rule] : report->changed) {
    Layer* layer = layerOf(value.producer());
    layer->inPlace = isInPlace(value);
    log.emplace_back(rule).append(" changed ").append(property).append(" of ").append(layer->name);
  }

  // Take over the order and the connections. The layers that are left behind in `owners` are the removed
  // ones.
  std::map<const Layer*, std::unique_ptr<Layer>> owners;
  for (std::unique_ptr<Layer>& layer : network.layers)
    owners[layer.get()].swap(layer);
  network.layers.clear();
  for (const api::Node node : model->nodes()) {
    Layer& layer = *network.layers.emplace_back(std::move(owners.at(layerOf(node))));
    layer.inputs.clear();
    for (const api::Value operand : node.operands())
      layer.inputs.push_back(layerOf(operand.producer()));
  }
  network.output = layerOf(model->outputs().front().producer());
  return log;
}
