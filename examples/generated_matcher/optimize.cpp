// Rewrites an ONNX model with two rule sets that the build has compiled to C++.

#include "cleanup.h"
#include "fusion.h"

#include <rulec/rulec.h>

#include <iostream>

namespace api = rulec::api;

static int fail(const api::Error& error) {
  std::cerr << error.message << '\n';
  return 1;
}

int main(int argc, char** argv) {
  if (argc != 3)
    return fail({"usage: optimize IN.onnx OUT.onnx"});

  api::Result<api::Model> model = api::Model::load(argv[1], api::onnx());
  if (!model)
    return fail(model.error());
  const api::Result<api::Report> report = api::apply(*model, {rulec::rules::cleanup, rulec::rules::fusion});
  if (!report)
    return fail(report.error());
  if (const api::Result<> saved = model->save(argv[2]); !saved)
    return fail(saved.error());

  for (const auto& [rule, count] : report->rewrites)
    std::cout << rule << ": " << count << '\n';
  std::cout << report->opsBefore << " ops became " << report->opsAfter << '\n';
}
