// `rulec._native`, which _native.pyi describes. It only converts values: the package has checked them, and
// calls.h does the work. Paths cross as bytes, since they need not be UTF-8.

#include "api/python/calls.h"
#include "api/python/interruptible.h"
#include "api/src/state.h"

#include <llvm/Support/ErrorHandling.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

namespace rulec::python {
namespace {

namespace nb = nanobind;

std::string_view view(nb::handle object) {
  const auto bytes = nb::cast<nb::bytes>(object);
  return {bytes.c_str(), bytes.size()};
}

nb::bytes toBytes(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }

nb::str toText(std::string_view text) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace"));
}

template <typename Map> nb::dict toDict(const Map& map) {
  nb::dict dict;
  for (const auto& [key, value] : map)
    dict[toText(key)] = value;
  return dict;
}

ModelSource toModelSource(const nb::tuple& source) {
  const std::string_view bytes = view(source[0]);
  return nb::cast<bool>(source[1]) ? ModelSource(std::filesystem::path(bytes)) : ModelSource(bytes);
}

std::vector<RuleSource> toRuleSources(const nb::list& given) {
  std::vector<RuleSource> sources;
  for (const nb::handle each : given)
    if (nb::isinstance<nb::bytes>(each))
      sources.emplace_back(std::filesystem::path(view(each)));
    else if (nb::isinstance<nb::str>(each))
      sources.emplace_back(nb::cast<std::string>(each));
    else
      sources.emplace_back(nb::cast<api::Rules>(each));
  return sources;
}

/// They are views of the bytes in `given`.
std::map<std::string, api::Tensor> toTensors(const nb::dict& given) {
  std::map<std::string, api::Tensor> tensors;
  for (const auto [name, parts] : given)
    tensors[nb::cast<std::string>(name)] = {nb::cast<std::string>(parts[0]),
                                            nb::cast<std::vector<int64_t>>(parts[1]),
                                            std::as_bytes(std::span(view(parts[2])))};
  return tensors;
}

/// By Python's keywords. One that is left out keeps its default.
api::Options toOptions(const nb::dict& given) {
  api::Options options;
  const auto take = [&]<typename T>(const char* keyword, T& member) {
    if (given.contains(keyword))
      member = nb::cast<T>(given[keyword]);
  };
  take("signature", options.signature);
  take("enable", options.enable);
  take("disable", options.disable);
  take("dims", options.dims);
  take("shapes", options.shapes);
  take("trust_shapes", options.trustShapes);
  take("freeze", options.freeze);
  take("opset", options.opset);
  take("validate", options.validate);
  take("tolerance", options.tolerance);
  take("limits", options.limits);
  take("allow_outside_data", options.allowOutsideData);
  // With conversions, a value would pass for the first type that Python can make of it.
  if (given.contains("settings"))
    options.settings = nb::cast<decltype(options.settings)>(given["settings"], /*convert=*/false);
  if (given.contains("output"))
    options.output = view(given["output"]);
  if (const nb::object inputs = given.get("inputs", nb::none()); nb::isinstance<nb::dict>(inputs))
    options.inputs = toTensors(nb::borrow<nb::dict>(inputs));
  else if (!inputs.is_none())
    options.inputs = std::filesystem::path(view(inputs));
  return options;
}

/// Calls `work(options, caller)` so that Ctrl-C stops it. `warn` gets its warnings, also if it fails.
template <typename Function> auto call(const nb::dict& given, const nb::callable& warn, Function work) {
  api::Options options = toOptions(given);
  Caller caller;
  decltype(work(options, caller)) result;
  runInterruptibly(
      [&](std::stop_token stop, llvm::function_ref<void()> pause) {
        options.stop = std::move(stop);
        caller.consult = pause;
        result = work(options, caller);
      },
      [&] {
        for (const std::string& warning : std::exchange(caller.warnings, {}))
          warn(toText(warning));
      });
  return result;
}

std::vector<api::Rules> compileRules(const nb::list& rules, const nb::dict& given, const nb::callable& warn) {
  const std::vector<RuleSource> sources = toRuleSources(rules);
  return call(given, warn, [&](const api::Options& options, Caller& caller) {
    return compile(sources, /*dialect=*/"", options.limits, caller);
  });
}

nb::tuple applyRules(const nb::tuple& model, const nb::list& rules, const nb::dict& given,
                     const nb::callable& warn) {
  const ModelSource source = toModelSource(model);
  const std::vector<RuleSource> sources = toRuleSources(rules);
  const auto [report, bytes] = call(given, warn, [&](const api::Options& options, Caller& caller) {
    return python::apply(source, sources, options, caller);
  });
  return nb::make_tuple(toBytes(bytes), report.opsBefore, report.opsAfter, toDict(report.rewrites),
                        toDict(report.differences));
}

nb::tuple compareModels(const nb::tuple& first, const nb::tuple& second, const nb::dict& given,
                        const nb::callable& warn) {
  const ModelSource a = toModelSource(first);
  const ModelSource b = toModelSource(second);
  const Comparison outcome = call(given, warn, [&](const api::Options& options, Caller& caller) {
    return compare(a, b, options, caller);
  });
  return nb::make_tuple(toText(outcome.fault), outcome.tolerance, toDict(outcome.differences));
}

void bindError(nb::module_& module) {
  PyObject* type = PyErr_NewExceptionWithDoc(
      "rulec.Error", "A fault in a model or in rules. The message is the diagnostic.", nullptr, nullptr);
  module.attr("Error") = nb::handle(type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* payload) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Failure& failure) {
          PyErr_SetObject(static_cast<PyObject*>(payload), toText(failure.what()).ptr());
        }
      },
      type);
}

} // namespace
} // namespace rulec::python

NB_MODULE(_native, module) {
  using namespace rulec::python;
  namespace api = rulec::api;
  // LLVM's containers would abort the interpreter. This way they raise MemoryError, as `new` does.
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
  module.attr("version") = RULEC_VERSION;
  bindError(module);
  nb::class_<api::Rules>(module, "Rules").def_static("builtin", api::builtinRules);
  module.def("compile_rules", compileRules);
  module.def("apply", applyRules);
  module.def("compare", compareModels);
  module.def("default_output", [](const nb::bytes& input) { return toBytes(defaultOutput(view(input))); });
  module.def("set_limit",
             [](const std::string& name, uint64_t value) { orThrow(api::setLimit(name, value)); });
  module.def("allow_outside_data", api::allowOutsideData);
  module.def("default_limits", [] { return api::detail::defaults().limits; });
}
