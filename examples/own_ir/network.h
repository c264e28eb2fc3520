// A tiny inference runtime that knows nothing of rulec.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

struct Layer {
  /// Input, Weights, Dense, Add, Scale or Relu.
  std::string kind;
  std::string name = {};
  std::vector<Layer*> inputs = {};

  /// Of Input and Weights.
  std::vector<int64_t> shape = {};
  std::vector<float> weights = {};
  /// Of Scale.
  double factor = 1;
  /// Of Dense.
  bool relu = false;
  /// It takes over the memory of its first input.
  bool inPlace = false;
};

struct Network {
  /// In the order in which they run.
  std::vector<std::unique_ptr<Layer>> layers;
  Layer* output = nullptr;

  Layer* add(Layer layer) { return output = layers.emplace_back(new Layer(std::move(layer))).get(); }

  std::vector<float> run(const std::vector<float>& input) const {
    std::map<const Layer*, std::vector<float>> results;
    for (const std::unique_ptr<Layer>& layer : layers) {
      const auto operand = [&](size_t index) -> auto& { return results.at(layer->inputs.at(index)); };
      std::vector<float>& result = results[layer.get()];
      if (layer->kind == "Dense") {
        const std::vector<float>& x = operand(0);
        const std::vector<float>& w = operand(1);
        result = layer->inputs.size() > 2 ? operand(2) : std::vector<float>(w.size() / x.size());
        for (size_t i = 0; i < w.size(); ++i)
          result[i / x.size()] += w[i] * x[i % x.size()];
      } else if (layer->inPlace) {
        result = std::move(operand(0));
      } else {
        result = layer->kind == "Input" ? input : layer->kind == "Weights" ? layer->weights : operand(0);
      }
      for (size_t i = 0; i < result.size(); ++i) {
        if (layer->kind == "Add")
          result[i] += operand(1)[i];
        if (layer->kind == "Scale")
          result[i] *= static_cast<float>(layer->factor);
        if (layer->kind == "Relu" || layer->relu)
          result[i] = std::max(result[i], 0.0F);
      }
    }
    return results.at(output);
  }
};
