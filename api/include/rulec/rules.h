// Rule sets, and applying them.
#pragma once

#include "rulec/host_functions.h"
#include "rulec/model.h"

namespace llvm {
class StringRef;
}
namespace rulec {
class RuleSet;
}

namespace rulec::api {

namespace detail {
struct LoadedRules;
}

/// Rules for one dialect or several. They never change, copies share them, and any number of threads may
/// apply them at once.
class Rules {
public:
  /// Takes `rulec::rules::NAME`, which `rulec_add_rules` generates.
  Rules(const RuleSet* (*generated)(llvm::StringRef)) : generated_(generated) {}

  /// What the compiler had to say about rules that were loaded at run time; else empty.
  std::string_view warnings() const;

private:
  friend detail::Access;

  const RuleSet* (*generated_)(llvm::StringRef);
  std::shared_ptr<const detail::LoadedRules> loaded_;
};

/// The shipped rules, compiled. Link `rulec::builtin`.
Rules builtinRules();

struct Options {
  /// Names of rules and passes, as for `--enable` and `--disable`.
  std::vector<std::string> enable = {};
  std::vector<std::string> disable = {};
  HostFunctions functions = {};
  Limits limits = {};
};

/// What one call of `apply` did.
struct Report {
  struct Added {
    Node node;
    /// The node from before the call whose place it took, or helped to take.
    Node origin;
    std::string rule;
  };
  struct Removed {
    /// It is no longer in the graph, but still has its op and its handle.
    Node node;
    std::string rule;
  };

  /// The number of ops, those in subgraphs included and literals left out.
  size_t opsBefore = 0;
  size_t opsAfter = 0;
  /// For each rule that fired, how often.
  std::map<std::string, size_t> rewrites;
  /// Rewrites that were refused as faulty, and rules that have nothing for the model's dialect.
  std::vector<std::string> warnings;

  /// The net change to the main graph, in the order of its nodes. All other nodes are the same as before,
  /// though they may now read other values.
  std::vector<Added> added;
  std::vector<Removed> removed;
};

/// Rewrites `model` until no rule fires. After a failure the model is valid, but may be partly rewritten.
Result<Report> apply(Model& model, const std::vector<Rules>& rules, const Options& options = {});

} // namespace rulec::api
