#include "compiler/command/run_log.h"

#include "compiler/command/messages.h"

namespace rulec::command {
namespace {

constexpr size_t maxWarningsPerRule = 3;

/// In the names of the model's file, where it has any.
std::string describe(const Node& node) {
  if (!node.name.empty())
    return fmt::format("the {} '{}'", node.op(), node.name);
  for (const Value& result : node.results())
    if (!result.name.empty())
      return fmt::format("the {} that computes '{}'", node.op(), result.name);
  return fmt::format("an unnamed {}", node.op());
}

} // namespace

void RunLog::rejected(const RuleInfo& rule, const Node& root, llvm::StringRef reason) {
  Rejections& rejections = rejections_[&rule];
  if (rejections.roots.insert(root.id()).second && rejections.messages.size() < maxWarningsPerRule)
    rejections.messages.push_back(
        fmt::format("rule '{}' was not applied to {}: {}", rule.name, describe(root), reason));
}

std::map<std::string, size_t> RunLog::rewritesByName() const {
  std::map<std::string, size_t> counts;
  for (const auto& [rule, count] : applied_)
    counts[rule->name] += count;
  return counts;
}

void RunLog::warnOfRejections(const Environment& environment) const {
  for (const auto& [rule, rejections] : rejections_) {
    const std::string place = fmt::format("{}:{}:{}", rule->file, rule->line, rule->column);
    for (const std::string& message : rejections.messages)
      report(environment, place, Severity::Warning, message);
    if (const size_t others = rejections.roots.size() - rejections.messages.size())
      report(environment, place, Severity::Note, "and likewise at " + counted(others, "more node"));
  }
}

} // namespace rulec::command
