// What one run of `--apply` did, as a table for people and as JSON for programs.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/raw_ostream.h>

#include <chrono>
#include <map>
#include <string>
#include <vector>

namespace rulec::command {

class Statistics {
public:
  /// Ends the phase that began with the last call, or with this object.
  void endPhase(llvm::StringRef name);

  void printTable(llvm::raw_ostream& out) const;
  double totalSeconds() const;
  std::string json() const;

  struct Size {
    size_t ops = 0;
    uint64_t bytes = 0;
  };
  Size before;
  Size after;
  /// By the rule's name.
  std::map<std::string, size_t> rewrites;

private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point phaseStart_ = Clock::now();
  std::vector<std::pair<llvm::StringRef, double>> phaseSeconds_;
};

} // namespace rulec::command
