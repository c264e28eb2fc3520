// Checks that a result computes what the original does, and finds the rewrite that made them differ.
#pragma once

#include "runtime/engine/driver/driver.h"
#include "runtime/io/files/format.h"
#include "runtime/job/validate/compare.h"

namespace rulec::validate {

/// A job that can be done again and again.
struct Replay {
  /// Gives the original.
  Reader read;
  /// Makes a new result of it, with the rewrites that `observer` allows.
  std::function<llvm::Expected<std::unique_ptr<Model>>(Observer& observer)> redo;
  /// Gives a model that has been read the bodies that the rules have for its ops.
  std::function<void(Model& model)> declareBodies;
};

struct WrongRewrite {
  const RuleInfo* rule = nullptr;
  /// Its place among all rewrites, from 1.
  size_t number = 0;
  /// The ops that it matched, in words. The root comes first.
  std::vector<std::string> matched;
  /// The names of the ops that it built.
  std::vector<std::string> built;
};

struct Validation {
  /// Counted only if the models differ.
  size_t rewriteCount = 0;
  /// Of the original with the result or, if they differ, with the first model on the way that does.
  Comparison comparison;
  /// The model agrees before this rewrite and differs after it.
  std::optional<WrongRewrite> culprit;
  /// The models differ although doing the job again gives one that agrees. If they differ, and neither this
  /// nor a culprit explains it, the preparation is to blame.
  bool differsOnlyAsWritten = false;

  /// Who is to blame, and for what. The models must not agree.
  std::string fault() const;
  /// What the culprit did. There must be one.
  std::string evidence() const;
};

/// Writes `result`, which the job has made, to a scratch folder, and compares that file with the original.
/// The job is done again only to find a culprit. Fails if the original cannot be run.
llvm::Expected<Validation> validateResult(Model& result, const Format& format, const Replay& job,
                                          const Settings& settings);

} // namespace rulec::validate
