#include "runtime/job/compare.h"

#include "runtime/job/validate/npz.h"
#include "runtime/support/error.h"

namespace rulec::job {

llvm::Expected<validate::Comparison> compare(const Source& first, const Source& second,
                                             const Options& options) {
  llvm::Expected<validate::Settings> settings = settingsOf(options);
  if (!settings)
    return settings.takeError();
  Origin firstFiles;
  Origin secondFiles;
  if (llvm::Error error = first.read(options.limits, firstFiles).takeError())
    return error;
  if (llvm::Error error = second.read(options.limits, secondFiles).takeError())
    return error;

  llvm::Expected<validate::Finding> finding =
      validate::compareModels([&] { return first.readAgain(options.limits, firstFiles); },
                              [&] { return second.readAgain(options.limits, secondFiles); }, *settings);
  llvm::Error error = at(first.name, finding.takeError());
  if (options.stop.stop_requested()) {
    llvm::consumeError(std::move(error));
    return cancellation();
  }
  if (llvm::Error cause = secondFiles.checkUnchanged(firstFiles.checkUnchanged(std::move(error))))
    return cause;
  return std::move(finding->comparison);
}

llvm::Expected<validate::Settings> settingsOf(const Options& options) {
  if (options.tolerance && !(*options.tolerance >= 0))
    return wrongRequest(failure("the tolerance cannot be {}", *options.tolerance));
  validate::Settings settings{options.preparation.sizes, {},
                              options.tolerance,         options.preparation.trustsShapes,
                              options.signature,         options.stop};
  if (const auto* values = std::get_if<execute::Feed>(&options.inputs))
    settings.inputs = *values;
  else if (const auto& path = std::get<std::string>(options.inputs); !path.empty())
    if (llvm::Error error = validate::readNpz(path).moveInto(settings.inputs))
      return at(path, std::move(error));
  return settings;
}

std::vector<Message> warningsAbout(const validate::Comparison& comparison) {
  std::vector<Message> warnings;
  if (!comparison.leftOut.empty())
    warnings.push_back({Message::Kind::Warning, "", comparison.leftOut});
  if (comparison.sawOnlyNaN)
    warnings.push_back(
        {Message::Kind::Warning, "",
         "some outputs are NaN for these inputs, which shows little; give others with --inputs "
         "(in C++ and Python, the option 'inputs')"});
  return warnings;
}

std::optional<Message> adviceOn(const validate::Comparison& comparison) {
  if (comparison.gap.empty())
    return std::nullopt;
  return Message{Message::Kind::Note, "",
                 "--inputs takes values that reach it (in C++ and Python, the option 'inputs')"};
}

} // namespace rulec::job
