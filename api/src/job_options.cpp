#include "api/src/job_options.h"

namespace rulec::api::detail {
namespace {

prepare::Sizes sizesOf(const Options& options) {
  prepare::Sizes sizes{{options.dims.begin(), options.dims.end()}, {}};
  for (const auto& [input, extents] : options.shapes) {
    rulec::Tensor::Shape shape;
    for (const std::optional<int64_t> extent : extents)
      shape.push_back(extent.value_or(prepare::Sizes::open));
    sizes.shapes.emplace_back(input, std::move(shape));
  }
  return sizes;
}

OptionSettings toSettings(const std::map<std::string, Setting>& given) {
  const auto convert = []<typename T>(const T& value) -> rulec::Setting {
    if constexpr (std::is_constructible_v<SettingElement, T>)
      return SettingElement(value);
    else
      return std::vector<SettingElement>(value.begin(), value.end());
  };
  OptionSettings settings;
  for (const auto& [name, value] : given)
    settings[name] = std::visit(convert, value);
  return settings;
}

llvm::Expected<execute::Feed> toFeed(const std::map<std::string, Tensor>& inputs) {
  execute::Feed feed;
  for (const auto& [name, given] : inputs) {
    llvm::Expected<rulec::Tensor> tensor = toTensor(given);
    if (!tensor)
      return failure("the input '{}': {}", name, llvm::toString(tensor.takeError()));
    feed.emplace_back(name, std::move(*tensor));
  }
  return feed;
}

} // namespace

llvm::Expected<job::Options> toJobOptions(const Options& options, const LoadOptions& trust) {
  llvm::Expected<rulec::Limits> limits = limitsOfCall({options.limits, options.allowOutsideData}, trust);
  if (!limits)
    return limits.takeError();
  job::Options request{.limits = *limits,
                       .output = options.output,
                       .signature = options.signature,
                       .preparation = {.opset = options.opset,
                                       .freezes = options.freeze,
                                       .sizes = sizesOf(options),
                                       .trustsShapes = options.trustShapes},
                       .enable = options.enable,
                       .disable = options.disable,
                       .settings = toSettings(options.settings),
                       .validates = options.validate,
                       .tolerance = options.tolerance,
                       .stop = options.stop};
  if (const auto* path = std::get_if<std::filesystem::path>(&options.inputs))
    request.inputs = path->string();
  else if (llvm::Error error = toFeed(std::get<1>(options.inputs)).moveInto(request.inputs))
    return error;
  return request;
}

job::Source sourceOfBytes(std::string_view bytes, const Format& format) {
  return {"", [bytes, &format](const rulec::Limits& limits, Origin& /*origin*/) {
            return format.readBytes(bytes, limits);
          }};
}

std::vector<job::NamedRules> toNamedRules(llvm::ArrayRef<Rules> rules, const Dialect& dialect) {
  std::vector<job::NamedRules> all;
  for (const Rules& each : rules) {
    const std::string& name = Access::nameOf(each);
    all.push_back({name.empty() ? fmt::format("rule set {}", all.size() + 1) : name, setFor(each, dialect)});
  }
  return all;
}

Report toReport(const job::Report& report) {
  Report result;
  result.opsBefore = report.before.ops;
  result.opsAfter = report.after.ops;
  result.rewrites = report.rewrites;
  for (const job::Message& message : report.warnings)
    result.warnings.push_back(message.str());
  if (report.comparison)
    result.differences = differencesOf(*report.comparison);
  return result;
}

std::map<std::string, double> differencesOf(const validate::Comparison& comparison) {
  std::map<std::string, double> differences;
  for (const validate::OutputComparison& output : comparison.outputs)
    differences[output.name] = output.largest;
  return differences;
}

} // namespace rulec::api::detail
