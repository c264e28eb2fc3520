// Checks by running them that two models compute the same, and finds the rewrite that made them differ.
#pragma once

#include "compiler/prepare/prepare.h"
#include "compiler/validate/reference.h"
#include "runtime/driver/driver.h"

namespace rulec::validate {

/// Fails only if `first` cannot be run. What is wrong with `second` is part of the comparison.
llvm::Expected<Comparison> compareModels(std::unique_ptr<Model> first, std::unique_ptr<Model> second,
                                         const Settings& settings);

/// All that decides what becomes of a model, so that it can be done again and again.
struct Job {
  /// Gives a new copy of the model at each call, as it is read.
  std::function<llvm::Expected<std::unique_ptr<Model>>()> read;
  prepare::Preparation preparation;
  llvm::ArrayRef<const RuleSet*> ruleSets;
  /// Its observer is not called.
  RunOptions run;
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
  size_t rewriteCount = 0;
  /// Of the original with the result or, if they differ, with the first model on the way that does.
  Comparison comparison;
  /// The model agrees before this rewrite and differs after it. If they differ and there is none, the
  /// preparation is to blame.
  std::optional<WrongRewrite> culprit;

  /// Who is to blame, and for what. The models must differ.
  std::string fault() const;
  /// What the culprit did. There must be one.
  std::string evidence() const;
};

/// Does the job on copies of the model. Fails if the job does, or if the original cannot be run.
llvm::Expected<Validation> validateJob(const Job& job, const Settings& settings);

} // namespace rulec::validate
