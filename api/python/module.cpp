// `rulec._native`, which _native.pyi describes. Whatever takes time runs without the GIL.
//
// Text crosses as bytes in both directions, since neither paths nor the names in a model need be UTF-8.

#include "api/python/subject.h"

#include <llvm/Support/ErrorHandling.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace rulec::python {
namespace {

namespace nb = nanobind;

using Dims = std::vector<std::pair<std::string, int64_t>>;
using Shapes = std::vector<std::pair<std::string, std::vector<int64_t>>>;

std::string_view view(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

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

template <typename Work> auto withoutGil(Work work) {
  const nb::gil_scoped_release released;
  return work();
}

Source toSource(const nb::bytes& pathOrModel, bool isPath) {
  return isPath ? Source{std::string(view(pathOrModel)), {}} : Source{{}, view(pathOrModel)};
}

prepare::Sizes toSizes(Dims dims, const Shapes& shapes) {
  prepare::Sizes sizes;
  sizes.dims = std::move(dims);
  for (const auto& [input, shape] : shapes)
    sizes.shapes.emplace_back(input, Tensor::Shape(shape.begin(), shape.end()));
  return sizes;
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

void bindRules(nb::module_& module) {
  nb::class_<api::Rules>(module, "Rules")
      .def_static("builtin", api::builtinRules)
      .def_static("load",
                  [](const nb::bytes& path, const std::string& dialect) {
                    const std::filesystem::path file = view(path);
                    return withoutGil([&] { return orThrow(api::loadRules({file}, dialect)); });
                  })
      .def_static(
          "parse",
          [](const std::string& text) { return withoutGil([&] { return orThrow(api::parseRules(text)); }); })
      .def_prop_ro("warnings", [](const api::Rules& rules) { return toText(rules.warnings()); });
}

nb::tuple apply(Subject& subject, const std::vector<api::Rules>& rules, std::vector<std::string> enable,
                std::vector<std::string> disable, bool validates, const nb::bytes& output) {
  const api::Options options{std::move(enable), std::move(disable)};
  const std::string path(view(output));
  const api::Report report = withoutGil([&] {
    api::Report done = orThrow(api::apply(subject.model(), rules, options));
    if (validates)
      subject.validate(rules, options, path);
    return done;
  });
  nb::list warnings;
  for (const std::string& warning : report.warnings)
    warnings.append(toText(warning));
  return nb::make_tuple(report.opsBefore, report.opsAfter, toDict(report.rewrites), warnings);
}

void bindModel(nb::module_& module) {
  nb::class_<Subject>(module, "Model")
      .def(
          "__init__",
          [](Subject* self, const nb::bytes& source, bool isPath, Dims dims, const Shapes& shapes,
             std::optional<int64_t> opset, bool freezes, bool trustsShapes) {
            Source from = toSource(source, isPath);
            withoutGil([&] {
              new (self) Subject(std::move(from), {opset, freezes, toSizes(dims, shapes), trustsShapes});
            });
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg())
      .def_prop_ro("dialect", [](Subject& subject) { return toText(subject.model().dialect()); })
      .def("apply", apply)
      .def("default_output",
           [](const Subject& subject) {
             const std::string path = subject.defaultOutput();
             return nb::bytes(path.data(), path.size());
           })
      .def("save",
           [](Subject& subject, const nb::bytes& path) {
             const std::filesystem::path file = view(path);
             withoutGil([&] { subject.save(file); });
           })
      .def("to_bytes", [](Subject& subject) {
        const std::string bytes = withoutGil([&] { return orThrow(subject.model().toBytes()); });
        return nb::bytes(bytes.data(), bytes.size());
      });
}

nb::tuple compareSources(const nb::bytes& first, bool firstIsPath, const nb::bytes& second, bool secondIsPath,
                         const Dims& dims, const Shapes& shapes, std::optional<double> tolerance,
                         bool trustsShapes) {
  const Source a = toSource(first, firstIsPath);
  const Source b = toSource(second, secondIsPath);
  const Comparison outcome =
      withoutGil([&] { return compare(a, b, toSizes(dims, shapes), tolerance, trustsShapes); });
  return nb::make_tuple(toText(outcome.fault), outcome.tolerance, toDict(outcome.differences));
}

} // namespace
} // namespace rulec::python

NB_MODULE(_native, module) {
  using namespace rulec::python;
  // LLVM's containers would abort the interpreter. This way they raise MemoryError, as `new` does.
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
  module.attr("version") = RULEC_VERSION;
  bindError(module);
  bindRules(module);
  module.def("set_limit",
             [](const std::string& name, uint64_t value) { orThrow(rulec::api::setLimit(name, value)); });
  module.def("allow_outside_data", rulec::api::allowOutsideData);
  bindModel(module);
  module.def("compare", compareSources, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg());
}
