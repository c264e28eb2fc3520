// What one run of `--apply` did, as a table for people and as JSON for programs.
#pragma once

#include "runtime/job/front.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/raw_ostream.h>

#include <chrono>
#include <string>
#include <vector>

namespace rulec::command {

class Statistics {
public:
  explicit Statistics(const job::Report& report) : report_(report) {}

  /// Ends the phase that began with the last call, or with this object.
  void endPhase(llvm::StringRef name);

  void printTable(llvm::raw_ostream& out) const;
  double totalSeconds() const;
  std::string json() const;

private:
  using Clock = std::chrono::steady_clock;

  const job::Report& report_;
  Clock::time_point phaseStart_ = Clock::now();
  std::vector<std::pair<llvm::StringRef, double>> phaseSeconds_;
};

} // namespace rulec::command
