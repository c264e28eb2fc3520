// What one run did, as a web page that needs no other file.
#pragma once

#include "runtime/job/trace/change.h"

#include <llvm/ADT/MapVector.h>

#include <map>

namespace rulec::html_report {

/// A model, before or after the run.
struct Snapshot {
  Snapshot() = default;
  Snapshot(const Model& model, llvm::StringRef path, uint64_t bytes);

  std::string path;
  uint64_t bytes = 0;
  size_t ops = 0;
  std::map<std::string, size_t> opsByName;
};

struct FiredRule {
  size_t count = 0;
  trace::Change example;
};

/// Keeps the first rewrite of each rule and counts the others, so its work does not grow with the model.
class Collector final : public trace::Recorder {
public:
  void applied(const RewriteEvent& event) override;

  /// The most frequent first.
  std::vector<const FiredRule*> firedRules() const;

private:
  bool wants(const RewriteEvent& event) override { return !fired_.contains(&event.rule); }
  void record(trace::Change change) override;

  llvm::MapVector<const RuleInfo*, FiredRule> fired_;
};

struct Page {
  std::string html;
  /// Why the examples are text, if they are. The page says so too.
  std::string whyNotDrawn;
};
Page makePage(const Snapshot& before, const Snapshot& after, llvm::ArrayRef<const FiredRule*> rules);

} // namespace rulec::html_report
