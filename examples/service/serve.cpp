// What a service does with a stranger's model: it rewrites it under tight limits and a deadline, and writes
// the result only if that computes the same.

#include <rulec/rulec.h>

#include <chrono>
#include <future>
#include <iostream>

namespace api = rulec::api;

static api::Result<api::Report> optimize(const char* input, const char* output, const std::stop_token& stop) {
  const api::LoadOptions stranger{.limits = {{"tensor", 1 << 20}, {"subgraphs", 4}},
                                  .allowOutsideData = false};
  api::Result<api::Model> model = api::Model::load(input, api::onnx(), stranger);
  if (!model)
    return model.error();
  return api::apply(*model, {api::builtinRules()},
                    {.output = output, .opset = 21, .validate = true, .stop = stop});
}

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: serve IN.onnx OUT.onnx\n";
    return 1;
  }

  std::stop_source deadline;
  auto pending = std::async(std::launch::async, optimize, argv[1], argv[2], deadline.get_token());
  if (pending.wait_for(std::chrono::minutes(1)) == std::future_status::timeout)
    deadline.request_stop();
  const api::Result<api::Report> report = pending.get();

  if (!report) {
    std::cerr << report.error().message << '\n';
    return 1;
  }
  for (const auto& [output, difference] : report->differences)
    std::cout << output << " differs by at most " << difference << '\n';
}
