// The one pipeline behind `--apply`, `api::apply` and `rulec.apply`: read, prepare, rewrite, validate, write.
// For an ONNX file, a model of another dialect is translated after it is rewritten, and then rewritten again.
//
// It names no dialect and no format. A front says which formats there are, and a model's dialect knows how to
// prepare and to run it, so a program links only those that it uses.
#pragma once

#include "runtime/job/front.h"
#include "runtime/job/options.h"
#include "runtime/job/source.h"
#include "runtime/job/validate/compare.h"

namespace rulec::job {

/// It is run once. If that fails, no file has changed.
class Job {
public:
  /// The output may have any of `formats`. A result that is not written is validated in the first that can
  /// hold it as it is.
  Job(Source source, Formats formats, Options options, Front& front)
      : source_(std::move(source)), formats_(formats), options_(std::move(options)), front_(front) {}

  /// For a model that a program holds: the output is as private as these files, and not as the source's.
  void inheritAccess(const Origin& origin) { access_ = &origin; }

  llvm::Error run();
  /// Rewrites `model` in place, and reads the source only to validate. The model has its types, so it must
  /// have been prepared as the options say.
  llvm::Error runOn(Model& model);

  const Report& report() const { return report_; }
  /// The files that `run` has read, and the model that it has made of them.
  const Origin& origin() const { return origin_; }
  std::unique_ptr<Model> takeModel() { return std::move(ownModel_); }

private:
  using Step = llvm::Error (Job::*)();

  llvm::Error take(std::initializer_list<Step> steps);
  llvm::Error checkOptions();
  llvm::Error read();
  llvm::Error planTranslation();
  llvm::Error prepareModel();
  llvm::Error loadRules();
  llvm::Error infer();
  llvm::Error rewrite();
  llvm::Error translate();
  llvm::Error validate();
  llvm::Error deliver();
  llvm::Error write();

  llvm::Error applyWatched(Model& model);
  /// With its types, ready for the rules.
  llvm::Expected<std::unique_ptr<Model>> translationOf(const Model& model) const;
  /// All steps up to validation, on a new copy of the source, with no front.
  llvm::Expected<std::unique_ptr<Model>> redo(Observer& observer) const;
  llvm::Expected<const Format*> formatToValidate() const;
  Model& result() const { return translation_ ? *translation_ : *model_; }

  void warn(Message message);

  Source source_;
  Formats formats_;
  Options options_;
  Front& front_;
  Origin origin_;
  const Origin* access_ = &origin_;

  const Format* outputFormat_ = nullptr;
  std::unique_ptr<Model> ownModel_;
  Model* model_ = nullptr;
  prepare::Preparation ownPreparation_;
  /// Null unless the model must be translated for the output.
  const Dialect* target_ = nullptr;
  /// The place of the graph that is then translated, and the part of the preparation that waits for that.
  size_t translatedGraph_ = 0;
  prepare::Preparation targetPreparation_;
  std::unique_ptr<Model> translation_;
  /// Of the model's dialect and of the target.
  std::vector<const RuleSet*> ruleSets_;
  /// For the run, and for those that explain a cycle or look for a wrong rewrite. It has no observer.
  RunOptions run_;
  std::function<bool()> isCancelled_ = [stop = options_.stop] { return stop.stop_requested(); };
  validate::Settings settings_;
  Report report_;
};

} // namespace rulec::job
