// Rule sets, and applying them.
#pragma once

#include "rulec/host_functions.h"
#include "rulec/model.h"

#include <stop_token>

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
  /// For messages; empty if it is not known.
  std::string name_;
};

/// The shipped rules, compiled. Link `rulec::builtin`.
Rules builtinRules();

/// A value for an `option` of the rules. A dtype or a member of an enumeration is its name. A string is read
/// as
/// `--set` reads it, so it can stand for a value of any type.
using Setting = std::variant<bool, int64_t, double, std::string, std::vector<bool>, std::vector<int64_t>,
                             std::vector<double>, std::vector<std::string>>;

/// Each member does what the flag of `--apply` does that its comment or its name gives.
struct Options {
  /// Names of rules and passes.
  std::vector<std::string> enable = {};
  std::vector<std::string> disable = {};
  HostFunctions functions = {};

  /// `-o`. The result is saved there as part of the call, and is validated in that format. A model of any
  /// format may be saved as ONNX, and stays in its own dialect meanwhile.
  std::filesystem::path output = {};

  // These prepare the model, for which `apply` reads it anew. Views from before the call then stay valid, but
  // show the model as it was, and only they have the handles. The `Report` is about the new copy.

  /// `--dim`
  std::map<std::string, int64_t> dims = {};
  /// `--input-shape`, with `std::nullopt` for `_`.
  std::map<std::string, std::vector<std::optional<int64_t>>> shapes = {};
  /// It holds for later calls on the model too.
  bool trustShapes = false;
  bool freeze = false;
  std::optional<int64_t> opset = {};

  /// Fails unless the model computes after the call what it did before.
  bool validate = false;
  /// An `.npz` file, or tensors by the names of inputs.
  std::variant<std::filesystem::path, std::map<std::string, Tensor>> inputs = {};
  std::optional<double> tolerance = {};

  /// What these leave open is as in the model's `LoadOptions`.
  Limits limits = {};
  /// For what the call reads anew, to prepare or validate the model.
  std::optional<bool> allowOutsideData = {};

  /// Once any thread requests it, the call soon fails, and writes nothing.
  std::stop_token stop = {};

  /// `--set`
  std::map<std::string, Setting> settings = {};

  /// `--signature`
  std::string signature = {};
};

/// What one call of `apply` did.
struct Report {
  struct Added {
    Node node;
    /// The node from before the call whose place it took, or helped to take. `node.origins()` has all that it
    /// came from.
    Node origin;
    std::string rule;
  };
  struct Removed {
    /// It is no longer in the graph, but still has its op and its handle.
    Node node;
    std::string rule;
  };

  struct Changed {
    /// `value.properties()` has what the property is now.
    Value value;
    std::string property;
    /// The last that changed it.
    std::string rule;
  };

  /// The number of ops, those in subgraphs included and literals left out.
  size_t opsBefore = 0;
  size_t opsAfter = 0;
  /// For each rule that fired, how often.
  std::map<std::string, size_t> rewrites;
  /// Rewrites that were refused as faulty, and rules that have nothing for the model's dialect.
  std::vector<std::string> warnings;
  /// After validation: for each output, the largest absolute difference.
  std::map<std::string, double> differences;

  /// The net change to the main graph, in the order of its nodes. All other nodes are the same as before,
  /// though they may now read other values.
  std::vector<Added> added;
  std::vector<Removed> removed;
  /// Likewise for its subgraphs, at any depth, and also those that came or went with their op.
  std::vector<Added> addedInSubgraphs = {};
  std::vector<Removed> removedFromSubgraphs = {};
  /// The properties that differ from before the call, of the nodes that stayed in any of these graphs.
  std::vector<Changed> changed = {};
};

/// Rewrites `model` until no rule fires, as `rulec --apply` does. After a failure no file has changed, and
/// the model is valid, but may be rewritten in part or, if validation has failed, wrongly.
Result<Report> apply(Model& model, const std::vector<Rules>& rules, const Options& options = {});

} // namespace rulec::api
