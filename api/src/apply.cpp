#include "api/src/change_log.h"
#include "api/src/job_options.h"
#include "api/src/registered_host.h"
#include "runtime/io/files/scratch_folder.h"
#include "runtime/job/job.h"

namespace rulec::api {
namespace {

using detail::Access;
using detail::ModelState;

/// The front of a job for a model that the program holds.
class HeldModel final : private job::Front {
public:
  HeldModel(ModelState& state, llvm::ArrayRef<Rules> rules, const HostFunctions& functions)
      : state_(state), rules_(rules), host_(functions, state) {}

  HeldModel(const HeldModel&) = delete;
  HeldModel& operator=(const HeldModel&) = delete;
  /// A prepared copy is gone if the call has failed.
  ~HeldModel() override {
    if (rewritten_ != state_.model.get())
      state_.lineages.erase(rewritten_);
  }

  Result<Report> apply(job::Options request) {
    rulec::Model& model = *state_.model;
    model.limits = request.limits;
    state_.isAsLoaded &= !model.isModified;
    const bool prepares = !request.preparation.empty();
    request.preparation.trustsShapes |= state_.trustsShapes;
    job::Source source{state_.path, nullptr};
    if (prepares && !state_.format)
      return Error{"a model of your own IR cannot be frozen, converted or given sizes"};
    if (state_.format && (prepares || request.validates))
      if (llvm::Error error = findOriginal(source))
        return detail::toError(job::at(state_.path, std::move(error)));

    const std::vector<const rulec::Format*> formats = state_.outputFormats();
    job::Job job(std::move(source), formats, request, *this);
    job.inheritAccess(state_.origin);
    if (llvm::Error error = prepares ? job.run() : job.runOn(model))
      return Error{detail::toError(std::move(error)).message, detail::toReport(job.report()).warnings};
    if (prepares) {
      state_.formerModels.push_back(std::exchange(state_.model, job.takeModel()));
      state_.isAsLoaded = false;
      state_.trustsShapes = request.preparation.trustsShapes;
    }
    Report report = detail::toReport(job.report());
    changes_->describe(state_, report);
    return report;
  }

private:
  /// Lets `source` read the model as it is before the call: from its own files if they still hold it, and
  /// else from a copy.
  llvm::Error findOriginal(job::Source& source) {
    const rulec::Format& format = state_.path.empty()
                                      ? *state_.fileFormats().front()
                                      : *llvm::cantFail(findFormat(state_.path, state_.fileFormats()));
    const bool hasOwnFiles = state_.isAsLoaded && !llvm::errorToBool(state_.origin.checkUnchanged());
    llvm::Expected<std::string> path =
        hasOwnFiles ? state_.origin.files.front().path : scratch_.write(*state_.model, format);
    if (!path)
      return path.takeError();
    source.open = [this, &format, hasOwnFiles,
                   path = *path](const rulec::Limits& limits,
                                 Origin& files) -> llvm::Expected<std::unique_ptr<rulec::Model>> {
      if (llvm::Error error = hasOwnFiles ? state_.origin.checkUnchanged() : llvm::Error::success())
        return error;
      return format.open(path, limits, files);
    };
    return llvm::Error::success();
  }

  llvm::Expected<std::vector<job::NamedRules>> rulesFor(const Dialect& dialect) override {
    for (const Rules& each : rules_)
      state_.use(each);
    return detail::toNamedRules(rules_, dialect);
  }

  Host* host() override { return &host_; }

  llvm::Error beforeRewriting(rulec::Model& model, llvm::ArrayRef<const RuleSet*> /*ruleSets*/,
                              std::vector<Observer*>& observers) override {
    // The program never sees a translation.
    if (rewritten_)
      return llvm::Error::success();
    rewritten_ = &model;
    observers.push_back(&changes_.emplace(model, state_.lineages[&model]));
    return llvm::Error::success();
  }

  llvm::Error takeResult(rulec::Model& /*model*/) override { return host_.checkAnswers(); }
  llvm::Error beforeCommit() override { return host_.checkAnswers(); }

  ModelState& state_;
  llvm::ArrayRef<Rules> rules_;
  detail::RegisteredHost host_;
  ScratchFolder scratch_;
  const rulec::Model* rewritten_ = nullptr;
  std::optional<detail::ChangeLog> changes_;
};

} // namespace

const RuleSet* detail::setFor(const Rules& rules, const Dialect& dialect) {
  const LoadedRules* loaded = Access::loadedOf(rules);
  if (!loaded)
    return Access::generatedOf(rules)(dialect.name());
  const auto set =
      llvm::find_if(loaded->sets, [&](const auto& each) { return each->dialect == dialect.name(); });
  return set == loaded->sets.end() ? nullptr : set->get();
}

const RuleSet* ModelState::use(const Rules& rules) {
  const RuleSet* set = setFor(rules, model->dialect());
  const LoadedRules* loaded = Access::loadedOf(rules);
  const auto isSame = [&](const Rules& kept) { return Access::loadedOf(kept) == loaded; };
  const bool declares = set && set->declaresAnything();
  if (loaded && declares && llvm::none_of(declaringRules, isSame))
    declaringRules.push_back(rules);
  return set;
}

std::string_view Rules::warnings() const { return loaded_ ? loaded_->warnings : std::string_view(); }

Result<Report> apply(Model& model, const std::vector<Rules>& rules, const Options& options) {
  ModelState& state = Access::stateOf(model);
  llvm::Expected<job::Options> request = detail::toJobOptions(options, state.trust);
  if (!request)
    return detail::toError(request.takeError());
  return HeldModel(state, rules, options.functions).apply(std::move(*request));
}

} // namespace rulec::api
