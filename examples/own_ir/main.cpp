#include "adapter.h"
#include "passes.h"

#include <iostream>

static void show(const char* heading, const Network& network) {
  std::cout << heading << ": " << network.layers.size() << " layers give";
  for (const float number : network.run({1, -2, 3}))
    std::cout << ' ' << number;
  std::cout << '\n';
}

int main() {
  Network network;
  Layer* x = network.add({"Input", "x", {}, {3}});
  Layer* w = network.add({"Weights", "w", {}, {2, 3}, {1, 2, 3, -4, 5, -6}});
  Layer* bias = network.add({"Weights", "bias", {}, {2}, {0.5, 1}});
  Layer* dense = network.add({"Dense", "dense", {x, w}});
  Layer* biased = network.add({"Add", "biased", {bias, dense}});
  Layer* scaled = network.add({.kind = "Scale", .name = "scaled", .inputs = {biased}, .factor = 2});
  Layer* hidden = network.add({"Relu", "hidden", {scaled}});
  Layer* sum = network.add({"Add", "sum", {hidden, bias}});
  const Layer* last = network.add({"Relu", "last", {sum}});
  show("before", network);

  const auto log = optimize(network, {rulec::rules::passes});
  if (!log) {
    std::cerr << log.error().message << '\n';
    return 1;
  }
  for (const std::string& line : *log)
    std::cout << "  " << line << '\n';
  show("after", network);
  std::cout << "the output is " << (network.output == last ? "the same layer" : "a new layer") << '\n';
}
