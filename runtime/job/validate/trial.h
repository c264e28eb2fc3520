// Runs two models side by side, and keeps track of what the runs have shown.
#pragma once

#include "runtime/job/validate/coverage.h"
#include "runtime/job/validate/reference.h"

namespace rulec::validate {

class Trial {
public:
  struct Outcome {
    /// Of the original. If it does not run, the rest says nothing.
    bool runs = false;
    bool givesNaN = false;
    /// A graph ran, or a change was tested, for the first time.
    bool advances = false;
  };

  /// `reference` must outlive it. There is a coverage for each model.
  Trial(Reference& reference, Runner candidate, std::vector<Coverage> coverages)
      : reference_(reference), candidate_(std::move(candidate)), coverages_(std::move(coverages)) {}

  /// No feed is run twice.
  Outcome attempt(llvm::Expected<execute::Feed> feed);

  bool hasRun() const { return !comparison_.runs.empty(); }
  /// Why the first attempt that failed did so.
  const std::string& refusal() const { return refusal_; }
  bool isCovered() const { return llvm::all_of(coverages_, std::mem_fn(&Coverage::isComplete)); }
  /// The sample on which the models differ, once there is one. No more attempts are made then.
  std::optional<Sample>& witness() { return witness_; }
  Comparison comparison() const;

private:
  Outcome judge(Sample sample);
  Outcome refuse(std::string reason);

  Reference& reference_;
  Runner candidate_;
  std::vector<Coverage> coverages_;
  Comparison comparison_;
  std::optional<Sample> witness_;
  std::string refusal_;
  /// By the digest of the feed.
  std::unordered_map<uint64_t, Outcome> outcomes_;
};

} // namespace rulec::validate
