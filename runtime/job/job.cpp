#include "runtime/job/job.h"

#include "runtime/engine/driver/rule_selection.h"
#include "runtime/engine/driver/run_log.h"
#include "runtime/io/files/transaction.h"
#include "runtime/ir/inference.h"
#include "runtime/job/compare.h"
#include "runtime/job/trace/cycle.h"
#include "runtime/job/translation/signature_choice.h"
#include "runtime/job/translation/translation.h"
#include "runtime/job/validate/validate.h"
#include "runtime/support/error.h"
#include "runtime/tensor/element_memory.h"

namespace rulec::job {
namespace {

using Kind = Message::Kind;

/// Lets several observers watch one run.
struct Audience final : Observer {
  bool followsEachRewrite() const override {
    return llvm::any_of(members, std::mem_fn(&Observer::followsEachRewrite));
  }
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
  void fired(const RuleInfo& rule, size_t times) override {
    for (Observer* each : members)
      each->fired(rule, times);
  }
  void rejected(const RuleInfo& rule, const Node& root, llvm::StringRef reason) override {
    for (Observer* each : members)
      each->rejected(rule, root, reason);
  }

  std::vector<Observer*> members;
};

bool isEmpty(const RuleSet& set) { return set.rules.empty() && !set.declaresAnything(); }

/// Unlike a run of the rules, this infers no types, which must not reach a runtime.
void declareBodies(Model& model, llvm::ArrayRef<const RuleSet*> ruleSets) {
  for (const RuleSet* set : ruleSets)
    if (set->dialect == model.dialect().name() && model.declare(set->bodies))
      for (const OpSchema& schema : set->declaredOps)
        model.declare(schema);
}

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
  return take({&Job::checkOptions, &Job::read, &Job::planTranslation, &Job::prepareModel, &Job::loadRules,
               &Job::infer, &Job::rewrite, &Job::translate, &Job::validate, &Job::deliver});
}

llvm::Error Job::runOn(Model& model) {
  model_ = &model;
  model.limits = options_.limits;
  report_.before.ops = model.opCount();
  return take({&Job::checkOptions, &Job::planTranslation, &Job::loadRules, &Job::rewrite, &Job::translate,
               &Job::validate, &Job::deliver});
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
  return llvm::Error::success();
}

llvm::Error Job::planTranslation() {
  ownPreparation_ = options_.preparation;
  const Dialect* target = outputFormat_ ? outputFormat_->translationTarget() : nullptr;
  if (!target || target == &model_->dialect())
    return options_.signature.empty()
               ? llvm::Error::success()
               : wrongRequest(failure("--signature needs a model of another dialect that is written as ONNX "
                                      "(in C++ and Python, the option 'signature')"));
  target_ = target;

  const std::vector<Signature> signatures = signaturesOf(*model_);
  llvm::Expected<Signature> chosen = translation::findSignature(signatures, options_.signature);
  if (!chosen)
    return wrongRequest(chosen.takeError());
  translatedGraph_ = chosen->graph;
  if (const std::string text = translation::describeLeftOut(signatures, translatedGraph_, "written");
      options_.signature.empty() && !text.empty())
    warn({Kind::Warning, source_.name, text});

  // The model's own rules gain from sizes, so it gets those if its dialect takes them.
  targetPreparation_ = std::exchange(ownPreparation_, {});
  if (!llvm::errorToBool(prepare::checkPreparation(*model_, {.sizes = targetPreparation_.sizes})))
    std::swap(ownPreparation_.sizes, targetPreparation_.sizes);
  return llvm::Error::success();
}

llvm::Error Job::prepareModel() {
  if (llvm::Error error = prepare::checkPreparation(*model_, ownPreparation_))
    return wrongRequest(std::move(error));
  if (llvm::Error error = prepare::prepareModel(*model_, ownPreparation_))
    return at(source_.name, std::move(error));
  front_.endedPhase("read");
  return llvm::Error::success();
}

llvm::Error Job::loadRules() {
  llvm::Expected<std::vector<NamedRules>> all = front_.rulesFor(model_->dialect());
  if (!all)
    return all.takeError();
  llvm::Expected<std::vector<NamedRules>> forTarget =
      target_ ? front_.rulesFor(*target_) : std::vector<NamedRules>(all->size());
  if (!forTarget)
    return forTarget.takeError();
  for (const auto& [own, other] : llvm::zip_equal(*all, *forTarget)) {
    bool hasAny = false;
    for (const RuleSet* set : {own.set, other.set})
      if (set)
        hasAny |= !isEmpty(*ruleSets_.emplace_back(set));
    if (!hasAny)
      warn({Kind::Warning, own.name,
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
  if (llvm::Error error = applyWatched(*model_))
    return error;
  front_.endedPhase("rewrite");
  return llvm::Error::success();
}

llvm::Error Job::translate() {
  if (!target_)
    return llvm::Error::success();
  if (llvm::Error error = translationOf(*model_).moveInto(translation_))
    return error;
  if (llvm::Error error = applyWatched(*translation_))
    return error;
  for (const Use& output : translation_->mainGraph().outputs().operands())
    if (!output.value()->type.hasRank)
      warn(
          {Kind::Warning, source_.name,
           fmt::format("the rank of '{}' is unknown, which ONNX's checker objects to, though runtimes do not",
                       output.value()->name)});
  front_.endedPhase("translate");
  return llvm::Error::success();
}

llvm::Expected<std::unique_ptr<Model>> Job::translationOf(const Model& model) const {
  llvm::Expected<std::unique_ptr<Model>> translated =
      translation::translate(*model.graphs()[translatedGraph_]);
  if (!translated)
    return at(source_.name, failure("cannot write it as ONNX: {}", llvm::toString(translated.takeError())));
  if (targetPreparation_.empty())
    return translated;
  if (llvm::Error error = prepare::checkPreparation(**translated, targetPreparation_))
    return wrongRequest(std::move(error));
  if (llvm::Error error = prepare::prepareModel(**translated, targetPreparation_))
    return at(source_.name, std::move(error));
  inferTypes(**translated);
  return translated;
}

llvm::Error Job::applyWatched(Model& model) {
  Audience audience;
  if (llvm::Error error = front_.beforeRewriting(model, ruleSets_, audience.members))
    return error;
  RunLog log;
  audience.members.push_back(&log);
  const ElementRecycler recycler;
  RunOptions watched = run_;
  watched.observer = &audience;
  watched.holdsNodes = &model != ownModel_.get();
  if (llvm::Error error = applyRules(model, ruleSets_, watched)) {
    std::vector<Message> messages{{Kind::Error, "", llvm::toString(std::move(error))}};
    if (std::optional<std::string> cycle =
            isCancelled_() ? std::nullopt : trace::replayCycle(model, ruleSets_, run_))
      messages.push_back({Kind::Listing, "", std::move(*cycle)});
    return llvm::make_error<Failure>(std::move(messages));
  }

  front_.afterRewriting(ruleSets_, run_);
  for (const RunLog::Message& message : log.messages())
    warn({message.isNote ? Kind::Note : Kind::Warning, message.place, message.text});
  for (const auto& [rule, count] : log.rewritesByName())
    report_.rewrites[rule] += count;
  return llvm::Error::success();
}

llvm::Expected<std::unique_ptr<Model>> Job::redo(Observer& observer) const {
  llvm::Expected<std::unique_ptr<Model>> model = source_.readAgain(options_.limits, origin_);
  if (!model)
    return model;
  if (llvm::Error error = prepare::prepareModel(**model, ownPreparation_))
    return error;
  inferTypes(**model);
  RunOptions watched = run_;
  watched.observer = &observer;
  if (llvm::Error error = applyRules(**model, ruleSets_, watched))
    return error;
  if (!target_)
    return model;

  llvm::Expected<std::unique_ptr<Model>> translated = translationOf(**model);
  if (!translated)
    return translated;
  translation::keepSource(**translated, std::move(*model));
  if (llvm::Error error = applyRules(**translated, ruleSets_, watched))
    return error;
  return translated;
}

llvm::Expected<const Format*> Job::formatToValidate() const {
  if (outputFormat_)
    return outputFormat_;
  const Dialect* target = formats_.empty() ? nullptr : formats_.front()->translationTarget();
  if (formats_.empty() || (target && target != &model_->dialect()))
    return findFormat(source_.name, formats_);
  return formats_.front();
}

llvm::Error Job::validate() {
  if (!options_.validates)
    return llvm::Error::success();
  const auto cannotValidate = [&](llvm::Error cause) {
    return at(source_.name, failure("cannot validate it: {}", llvm::toString(std::move(cause))));
  };
  llvm::Expected<const Format*> format = formatToValidate();
  if (!format)
    return cannotValidate(format.takeError());

  const validate::Replay replay{[&] { return source_.readAgain(options_.limits, origin_); },
                                [&](Observer& observer) { return redo(observer); },
                                [&](Model& model) { declareBodies(model, ruleSets_); }};
  llvm::Expected<validate::Validation> validation =
      validate::validateResult(result(), **format, replay, settings_);
  if (!validation)
    return cannotValidate(validation.takeError());
  if (isCancelled_())
    return cancellation();

  validate::Comparison& comparison = report_.comparison.emplace(validation->comparison);
  // The job has said itself which signatures it does not write.
  comparison.leftOut.clear();
  front_.compared(comparison);
  for (Message& warning : warningsAbout(comparison))
    warn(std::move(warning));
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
    if (llvm::Error error = outputFormat_->stage(result(), transaction))
      return error;
    report_.after = {result().opCount(), transaction.size()};
    front_.endedPhase("write");
    return front_.addFiles(result(), transaction);
  };
  if (llvm::Error error = origin_.isMapped ? origin_.checkUnchanged(stage()) : stage())
    return at(options_.output, std::move(error));
  if (llvm::Error error = front_.beforeCommit())
    return error;
  return isCancelled_() ? cancellation() : at(options_.output, transaction.commit());
}

void Job::warn(Message message) { front_.warned(report_.warnings.emplace_back(std::move(message))); }

} // namespace rulec::job
