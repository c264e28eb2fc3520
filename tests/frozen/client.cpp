#include "mine.h"

#include <rulec/rulec.h>

#include <iostream>

namespace api = rulec::api;

int main(int /*argc*/, char** argv) {
  api::Model model = *api::Model::load(argv[1], api::anyFormat());
  api::Options options;
  options.functions.add("is_wanted", [](int64_t rank) { return rank > 0; });
  const api::Rules back =
      *api::parseRules("dialect onnx\nrule back { before y = Clip(x, min = 0.0); after y = Relu(x) }");
  const api::Report there = *api::apply(model, {rulec::rules::mine}, options);
  const api::Report again = *api::apply(model, {back});
  std::cout << there.rewrites.at("clip_for_relu") << ' ' << again.rewrites.at("back") << '\n';

  const api::Report report = *api::apply(model, {api::builtinRules()});
  const api::Model copy = *api::Model::fromBytes(*model.toBytes(), api::onnx());
  std::cout << copy.inputs().front().name() << (report.opsAfter < report.opsBefore ? " shrank" : " stayed")
            << '\n';
  std::cout << (api::Model::load("missing.onnx", api::onnx()) ? "read" : "refused") << '\n';
}
