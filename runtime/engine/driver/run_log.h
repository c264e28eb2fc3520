#pragma once

#include "runtime/engine/driver/driver.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

#include <map>

namespace rulec {

/// `file:line:column`
std::string placeOf(const RuleInfo& rule);

/// Counts the rewrites of each rule, and keeps the first few that were rejected.
class RunLog final : public Observer {
public:
  bool followsEachRewrite() const override { return false; }
  void fired(const RuleInfo& rule, size_t times) override { applied_[&rule] += times; }
  void rejected(const RuleInfo& rule, const Node& root, llvm::StringRef reason) override;

  /// Rules of the same name in several sets count together.
  std::map<std::string, size_t> rewritesByName() const;

  struct Message {
    /// That of the rule.
    std::string place;
    std::string text;
    /// It only counts more cases of the message before it.
    bool isNote = false;
  };
  /// About the rewrites that were rejected.
  std::vector<Message> messages() const;

private:
  struct Rejections {
    /// The driver may come back to a node.
    llvm::DenseSet<uint32_t> roots;
    std::vector<std::string> messages;
  };

  llvm::DenseMap<const RuleInfo*, size_t> applied_;
  llvm::MapVector<const RuleInfo*, Rejections> rejections_;
};

} // namespace rulec
