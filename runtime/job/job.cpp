#include "runtime/job/job.h"

#include "runtime/engine/driver/rule_selection.h"
#include "runtime/engine/driver/run_log.h"
#include "runtime/io/files/transaction.h"
#include "runtime/ir/inference.h"
#include "runtime/job/compare.h"
#include "runtime/job/trace/cycle.h"
#include "runtime/job/validate/validate.h"
#include "runtime/support/error.h"

namespace rulec::job {
namespace {

using Kind = Message::Kind;

/// Lets several observers watch one run.
struct Audience final : Observer {
  bool allow(const RewriteEvent& event) override {
    return llvm::all_of(members, [&](Observer* each) { return each->allow(event); });
  }
  void applied(const RewriteEvent& event) override {
    for (Observer* each : members)
      each->applied(event);
  }
  void erasing(const Node& node) override {
    for (Observer* each : members)
      each->erasing(node);
  }
  void rejected(const RuleInfo& rule, const Node& root, llvm::StringRef reason) override {
    for (Observer* each : members)
      each->rejected(rule, root, reason);
  }

  std::vector<Observer*> members;
};

/// For models that do not agree.
std::vector<Message> blame(const validate::Validation& validation, const std::string& modelName) {
  const std::string place = validation.culprit ? placeOf(*validation.culprit->rule) : modelName;
  std::vector<Message> messages{{Kind::Error, place, validation.fault()}};
  if (validation.culprit)
    messages.push_back({Kind::Note, place, validation.evidence()});
  if (std::optional<Message> advice = adviceOn(validation.comparison))
    messages.push_back(std::move(*advice));
  return messages;
}

} // namespace

llvm::Error Job::run() {
  return take({&Job::checkOptions, &Job::read, &Job::loadRules, &Job::infer, &Job::rewrite, &Job::validate,
               &Job::deliver});
}

llvm::Error Job::runOn(Model& model) {
  model_ = &model;
  model.limits = options_.limits;
  report_.before.ops = model.opCount();
  return take({&Job::checkOptions, &Job::loadRules, &Job::rewrite, &Job::validate, &Job::deliver});
}

/// A step that is cut short may fail in any way, or seem to succeed. A job that has delivered has succeeded.
llvm::Error Job::take(std::initializer_list<Step> steps) {
  for (const Step step : steps) {
    if (isCancelled_())
      return cancellation();
    if (llvm::Error error = (this->*step)()) {
      if (!isCancelled_())
        return error;
      llvm::consumeError(std::move(error));
      return cancellation();
    }
  }
  return llvm::Error::success();
}

llvm::Error Job::checkOptions() {
  const bool hasInputs = std::visit([](const auto& inputs) { return !inputs.empty(); }, options_.inputs);
  if (!options_.validates && (hasInputs || options_.tolerance))
    return wrongRequest(
        failure("--inputs and --tolerance need --validate (in C++ and Python, the options of those names)"));
  if (options_.output.empty())
    return llvm::Error::success();
  return wrongRequest(findFormat(options_.output, formats_).moveInto(outputFormat_), options_.output);
}

llvm::Error Job::read() {
  if (llvm::Error error = source_.read(options_.limits, origin_).moveInto(ownModel_))
    return error;
  model_ = ownModel_.get();
  report_.before = {model_->opCount(), origin_.size()};
  if (llvm::Error error = prepare::checkPreparation(*model_, options_.preparation))
    return wrongRequest(std::move(error));
  if (llvm::Error error = prepare::prepareModel(*model_, options_.preparation))
    return at(source_.name, std::move(error));
  front_.endedPhase("read");
  return llvm::Error::success();
}

llvm::Error Job::loadRules() {
  llvm::Expected<std::vector<NamedRules>> all = front_.rulesFor(model_->dialect());
  if (!all)
    return all.takeError();
  for (const auto& [name, set] : *all) {
    if (set)
      ruleSets_.push_back(set);
    if (!set || (set->rules.empty() && !set->declaresAnything()))
      warn({Kind::Warning, name,
            fmt::format("it has no rules for the model's dialect, {}", model_->dialect().name())});
  }
  front_.endedPhase("compile");

  run_.enable = options_.enable;
  run_.disable = options_.disable;
  run_.settings = options_.settings;
  run_.host = front_.host();
  if (options_.stop.stop_possible())
    run_.isCancelled = isCancelled_;
  constexpr llvm::StringRef advice = "; rulec --list shows them";
  if (llvm::Error error = checkSwitches(ruleSets_, run_, advice))
    return wrongRequest(std::move(error));
  const std::vector<OptionInfo> declared = optionsOf(ruleSets_);
  // The fault is the rules' if they disagree, and no setting can mend it.
  if (llvm::Error error = resolveOptions(declared, {}).takeError())
    return at("", std::move(error));
  return wrongRequest(checkSettings(declared, run_.settings, advice));
}

llvm::Error Job::infer() {
  inferTypes(*model_);
  front_.endedPhase("infer");
  return llvm::Error::success();
}

llvm::Error Job::rewrite() {
  // Now, so that a wrong tolerance or file of inputs leaves the model alone.
  if (llvm::Error error = settingsOf(options_).moveInto(settings_))
    return error;
  Audience audience;
  if (llvm::Error error = front_.beforeRewriting(*model_, ruleSets_, audience.members))
    return error;
  RunLog log;
  audience.members.push_back(&log);
  RunOptions watched = run_;
  watched.observer = &audience;
  if (llvm::Error error = applyRules(*model_, ruleSets_, watched)) {
    std::vector<Message> messages{{Kind::Error, "", llvm::toString(std::move(error))}};
    if (std::optional<std::string> cycle =
            isCancelled_() ? std::nullopt : trace::replayCycle(*model_, ruleSets_, run_))
      messages.push_back({Kind::Listing, "", std::move(*cycle)});
    return llvm::make_error<Failure>(std::move(messages));
  }

  front_.afterRewriting(ruleSets_, run_);
  for (const RunLog::Message& message : log.messages())
    warn({message.isNote ? Kind::Note : Kind::Warning, message.place, message.text});
  report_.rewrites = log.rewritesByName();
  front_.endedPhase("rewrite");
  return llvm::Error::success();
}

llvm::Error Job::validate() {
  if (!options_.validates)
    return llvm::Error::success();
  const auto cannotValidate = [&](llvm::Error cause) {
    return at(source_.name, failure("cannot validate it: {}", llvm::toString(std::move(cause))));
  };
  // A dialect that has a runtime also has a format.
  if (llvm::Error error = validate::requireExecutor(*model_).takeError())
    return cannotValidate(std::move(error));

  const validate::Replay replay{[&] { return source_.readAgain(options_.limits, origin_); },
                                options_.preparation, ruleSets_, run_};
  llvm::Expected<validate::Validation> validation = validate::validateResult(
      *model_, outputFormat_ ? *outputFormat_ : *formats_.front(), replay, settings_);
  if (!validation)
    return cannotValidate(validation.takeError());
  if (isCancelled_())
    return cancellation();

  const validate::Comparison& comparison = report_.comparison.emplace(validation->comparison);
  front_.compared(comparison);
  if (std::optional<Message> warning = warningAbout(comparison))
    warn(std::move(*warning));
  if (!comparison.agrees()) {
    std::vector<Message> messages = blame(*validation, source_.name);
    if (outputFormat_)
      messages.push_back({Kind::Note, source_.name, "nothing was written"});
    return llvm::make_error<Failure>(std::move(messages));
  }
  front_.endedPhase("validate");
  return llvm::Error::success();
}

llvm::Error Job::deliver() {
  if (outputFormat_)
    return write();
  if (llvm::Error error = front_.takeResult(*model_))
    return error;
  report_.after.ops = model_->opCount();
  return llvm::Error::success();
}

/// All that can fail comes before the commit, so that a failure never leaves a new model.
llvm::Error Job::write() {
  Transaction transaction(options_.output, *access_, options_.stop);
  const auto stage = [&]() -> llvm::Error {
    if (llvm::Error error = origin_.checkUnchanged())
      return error;
    if (llvm::Error error = outputFormat_->stage(*model_, transaction))
      return error;
    report_.after = {model_->opCount(), transaction.size()};
    front_.endedPhase("write");
    return front_.addFiles(*model_, transaction);
  };
  if (llvm::Error error = origin_.isMapped ? origin_.checkUnchanged(stage()) : stage())
    return at(options_.output, std::move(error));
  if (llvm::Error error = front_.beforeCommit())
    return error;
  return isCancelled_() ? cancellation() : at(options_.output, transaction.commit());
}

void Job::warn(Message message) { front_.warned(report_.warnings.emplace_back(std::move(message))); }

} // namespace rulec::job
