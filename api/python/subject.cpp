#include "api/python/subject.h"

#include "api/src/state.h"
#include "compiler/graph_text/formats.h"
#include "runtime/dialects/onnx/onnx.h"
#include "runtime/engine/driver/run_log.h"
#include "runtime/job/validate/validate.h"

namespace rulec::python {
namespace {

void check(llvm::Error error) {
  if (error)
    throw Failure(api::detail::toError(std::move(error)).message);
}

template <typename T> T check(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

api::Model readPrepared(const Source& source, const prepare::Preparation& preparation) {
  Origin origin;
  std::unique_ptr<Model> model = check(source.read(&origin));
  if (!preparation.empty()) {
    check(prepare::checkPreparation(*model, preparation));
    check(prepare::prepareModel(model, preparation));
  }
  return api::detail::adopt(std::move(model), api::anyFormat(), {}, std::move(origin));
}

} // namespace

llvm::Expected<std::unique_ptr<Model>> Source::read(Origin* origin) const {
  Origin unused;
  const Limits limits = check(api::detail::limitsOfCall({}));
  return path.empty() ? api::onnx().readBytes(bytes, limits)
                      : api::detail::readFile(path, api::anyFormat(), limits, origin ? *origin : unused);
}

Subject::Subject(Source source, prepare::Preparation preparation)
    : source_(std::move(source)), preparation_(std::move(preparation)),
      model_(readPrepared(source_, preparation_)) {}

void Subject::validate(const std::vector<api::Rules>& rules, const api::Options& options,
                       const std::string& output) {
  std::vector<const RuleSet*> sets;
  for (const api::Rules& each : rules)
    if (const RuleSet* set = api::detail::Access::stateOf(model_).use(each))
      sets.push_back(set);
  validate::Job job{[&] { return source_.read(); }, preparation_, sets, {}};
  job.run.enable = options.enable;
  job.run.disable = options.disable;

  const Format& format = output.empty() ? onnx_format::binaryFormat() : *check(findFormat(output));
  const validate::Validation outcome =
      check(validate::validateResult(*api::detail::Access::stateOf(model_).model, format, job, {}));
  if (outcome.comparison.agrees())
    return;
  if (!outcome.culprit)
    throw Failure(outcome.fault());
  throw Failure(
      fmt::format("{}: {}; {}", placeOf(*outcome.culprit->rule), outcome.fault(), outcome.evidence()));
}

void Subject::save(const std::filesystem::path& path) {
  check(api::detail::Access::stateOf(model_).origin.checkUnchanged());
  orThrow(model_.save(path));
}

std::string Subject::defaultOutput() const {
  return check(findFormat(source_.path))->defaultOutput(source_.path);
}

Comparison compare(const Source& first, const Source& second, prepare::Sizes sizes,
                   std::optional<double> tolerance, bool trustsShapes) {
  // A second model that cannot be read is an error, not a difference.
  check(second.read());
  const validate::Comparison outcome =
      check(validate::compareModels([&] { return first.read(); }, [&] { return second.read(); },
                                    {std::move(sizes), {}, tolerance, trustsShapes}))
          .comparison;
  Comparison comparison{outcome.agrees() ? "" : outcome.fault(), outcome.tolerance, {}};
  for (const validate::OutputComparison& output : outcome.outputs)
    comparison.differences[output.name] = output.largest;
  return comparison;
}

} // namespace rulec::python
