// Loads rules at run time, and lets them ask the program what its accelerator can do.

#include <rulec/rulec.h>

#include <iostream>

namespace api = rulec::api;

static int fail(const api::Error& error) {
  std::cerr << error.message << '\n';
  return 1;
}

int main(int argc, char** argv) {
  if (argc != 4)
    return fail({"usage: offload RULES IN OUT"});

  const api::Result<api::Rules> rules = api::loadRules({argv[1]});
  if (!rules)
    return fail(rules.error());
  api::Result<api::Model> model = api::Model::load(argv[2], api::anyFormat());
  if (!model)
    return fail(model.error());

  // A real program would ask its driver.
  const size_t memory = 2048;
  api::Options options;
  options.functions.add("fits_on_device", [&](const api::Tensor& weights) {
    return weights.dtype == "f32" && weights.bytes.size() <= memory;
  });

  const api::Result<api::Report> report = api::apply(*model, {api::builtinRules(), *rules}, options);
  if (!report)
    return fail(report.error());
  if (const api::Result<> saved = model->save(argv[3]); !saved)
    return fail(saved.error());

  for (const api::Report::Added& added : report->added)
    if (added.node.op().starts_with("device."))
      std::cout << added.rule << " made " << added.node.op() << " of a " << added.origin.op() << '\n';
}
