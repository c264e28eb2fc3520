#include "runtime/engine/driver/run_log.h"

#include "runtime/ir/describe.h"
#include "runtime/support/error.h"

namespace rulec {
namespace {

constexpr size_t maxWarningsPerRule = 3;

} // namespace

std::string placeOf(const RuleInfo& rule) {
  return fmt::format("{}:{}:{}", rule.file, rule.line, rule.column);
}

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

std::vector<RunLog::Message> RunLog::messages() const {
  std::vector<Message> all;
  for (const auto& [rule, rejections] : rejections_) {
    const std::string place = placeOf(*rule);
    for (const std::string& message : rejections.messages)
      all.push_back({place, message});
    if (const size_t others = rejections.roots.size() - rejections.messages.size())
      all.push_back({place, fmt::format("and likewise at {}", counted(others, "more node")), true});
  }
  return all;
}

} // namespace rulec
