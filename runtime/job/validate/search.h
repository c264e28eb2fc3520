// Chooses the inputs of a trial.
#pragma once

#include "runtime/job/validate/feeds.h"
#include "runtime/job/validate/thresholds.h"
#include "runtime/job/validate/trial.h"

namespace rulec::validate {

/// It looks for recipes on which the original runs, and then varies them in one respect at a time.
class Search {
public:
  Search(Trial& trial, const FeedMaker& maker, const Thresholds& thresholds, bool trustsShapes,
         std::stop_token stop)
      : trial_(trial), maker_(maker), thresholds_(thresholds), trustsShapes_(trustsShapes),
        stop_(std::move(stop)) {}

  /// What every model gets: each setting of its flags, with several sizes and ranges of numbers.
  void survey();
  /// Goes on from the survey, until every change is tested or the ideas run out.
  void pursueGaps();

private:
  using Inputs = std::vector<const OpenInput*>;

  std::vector<Recipe> flagSettings() const;
  /// The one that is best to vary, if any runs.
  std::optional<Recipe> trySizes(const Recipe& flags);
  std::optional<Recipe> firstThatRuns(Recipe recipe, llvm::ArrayRef<Scale> scales,
                                      llvm::ArrayRef<Layout> layouts);
  bool chooseNumbers(Recipe& recipe);

  void varyLayout(const Recipe& base);
  void varyNumbers(const Recipe& base);
  void varyDefaults(const Recipe& base);
  void varySettings(const Recipe& base);
  void enlarge(const Recipe& base);
  void crossSizes(const Recipe& base, double largest);
  void crossData(const Recipe& base, const Inputs& inputs, double threshold);
  void followUp(Recipe reached);
  void trySpread(Recipe recipe, const Inputs& inputs, Spread spread);
  void sampleSpread(Recipe recipe, Inputs inputs, Spread spread);
  void trySeeds(Recipe recipe);

  Inputs inputsThat(llvm::function_ref<bool(const OpenInput&)> accepts) const;
  double elementCount(const Recipe& recipe) const;
  Trial::Outcome attempt(const Recipe& recipe);

  Trial& trial_;
  const FeedMaker& maker_;
  const Thresholds& thresholds_;
  bool trustsShapes_;
  std::stop_token stop_;
  /// Those with which the original last ran.
  std::optional<Numbers> numbers_;
  /// Recipes that run, and are worth varying since each took a course of its own.
  std::vector<Recipe> bases_;
  size_t attemptsLeft_ = SIZE_MAX;
};

} // namespace rulec::validate
