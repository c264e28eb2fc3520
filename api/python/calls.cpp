#include "api/python/calls.h"

#include "api/src/job_options.h"
#include "runtime/job/compare.h"
#include "runtime/job/job.h"

namespace rulec::python {
namespace {

template <typename T> T orThrow(llvm::Expected<T> value) {
  return python::orThrow(api::detail::toResult(std::move(value)));
}

job::Source sourceOf(const ModelSource& model) {
  if (const auto* path = std::get_if<std::filesystem::path>(&model))
    return job::Source::ofFile(path->native(), api::anyFormat().files);
  return api::detail::sourceOfBytes(std::get<std::string_view>(model), api::onnx());
}

/// The front of a job that compiles its rules once the dialect is known, and takes the result as bytes.
class PythonFront final : public job::Front {
public:
  PythonFront(const std::vector<RuleSource>& sources, const api::Limits& limits, Caller& caller)
      : sources_(sources), limits_(limits), caller_(caller) {}

  llvm::Expected<std::vector<job::NamedRules>> rulesFor(const Dialect& dialect) override {
    return api::detail::toNamedRules(rules_.emplace_back(compile(sources_, dialect.name(), limits_, caller_)),
                                     dialect);
  }
  llvm::Error takeResult(Model& model) override { return api::onnx().writeBytes(model).moveInto(bytes); }
  llvm::Error beforeCommit() override {
    caller_.consult();
    return llvm::Error::success();
  }
  void warned(const job::Message& message) override { caller_.warnings.push_back(message.str()); }

  std::string bytes;

private:
  const std::vector<RuleSource>& sources_;
  const api::Limits& limits_;
  Caller& caller_;
  /// For each dialect.
  std::vector<std::vector<api::Rules>> rules_;
};

} // namespace

std::vector<api::Rules> compile(const std::vector<RuleSource>& sources, std::string_view dialect,
                                const api::Limits& limits, Caller& caller) {
  std::vector<api::Rules> all;
  for (const RuleSource& source : sources) {
    if (const auto* compiled = std::get_if<api::Rules>(&source)) {
      all.push_back(*compiled);
      continue;
    }
    const auto* path = std::get_if<std::filesystem::path>(&source);
    all.push_back(orThrow(path ? api::loadRules({*path}, dialect, limits)
                               : api::parseRules(std::get<std::string>(source), "<text>", limits)));
    if (const std::string_view said = all.back().warnings();
        !said.empty() && !llvm::is_contained(caller.warnings, said))
      caller.warnings.emplace_back(said);
  }
  return all;
}

Applied apply(const ModelSource& model, const std::vector<RuleSource>& rules, const api::Options& options,
              Caller& caller) {
  job::Options request = orThrow(api::detail::toJobOptions(options));
  // The rules are compiled later, when another thread may have changed the default.
  const api::Limits forRules{{"nesting", request.limits.nesting}};
  PythonFront front(rules, forRules, caller);
  job::Job job(sourceOf(model), api::anyFormat().files, std::move(request), front);
  if (llvm::Error error = job.run())
    throw Failure(api::detail::toError(std::move(error)).message);
  return {api::detail::toReport(job.report()), std::move(front.bytes)};
}

std::string defaultOutput(const std::filesystem::path& input) {
  return orThrow(job::defaultOutput(input.native(), api::anyFormat().files));
}

Comparison compare(const ModelSource& first, const ModelSource& second, const api::Options& options,
                   Caller& caller) {
  const validate::Comparison outcome =
      orThrow(job::compare(sourceOf(first), sourceOf(second), orThrow(api::detail::toJobOptions(options))));
  for (const job::Message& warning : job::warningsAbout(outcome))
    caller.warnings.push_back(warning.str());
  return {outcome.fault(), outcome.tolerance, api::detail::differencesOf(outcome)};
}

} // namespace rulec::python
