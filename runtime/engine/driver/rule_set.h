// What the driver needs of a set of rules, whether it is interpreted or generated.
#pragma once

#include "runtime/engine/analyses/questions.h"
#include "runtime/engine/driver/settings.h"
#include "runtime/ir/op_body.h"

#include <llvm/ADT/SmallVector.h>

#include <deque>
#include <string>
#include <vector>

namespace rulec {

class MatchContext;

inline constexpr llvm::StringRef defaultPassName = "default";

/// A place in a rule's pattern where an op can stand, which tells the driver how far a change can matter.
struct Trigger {
  /// Empty for any op.
  Name op;
  /// Bit `d` is set if the op can stand `d` readers above a root. Bit 63 also stands for all beyond.
  uint64_t depths = 0;
};

struct RuleInfo {
  std::string name;
  std::string documentation;
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  /// An index into `RuleSet::passes`.
  unsigned pass = 0;
  int64_t priority = 0;
  /// How many ops the pattern has; more win over fewer.
  unsigned opCount = 0;
  bool changesRounding = false;
  /// It may replace the inputs and outputs of a graph.
  bool changesInterface = false;

  std::vector<Trigger> triggers;
  Questions questions = Questions::None;
  /// The signatures of those that it may call.
  std::vector<Name> hostFunctions;
};

/// Passes of the same name in several rule sets are one pass.
struct PassInfo {
  std::string name;
  bool isOptional = false;
  std::vector<std::string> after;
  std::vector<std::string> before;
  /// The passes whose rules run in this one too.
  std::vector<std::string> with;
};

/// The state of a rule set during one run, which is what lets threads share the set itself.
class Matcher {
public:
  using Candidates = llvm::SmallVectorImpl<unsigned>;

  virtual ~Matcher() = default;

  /// Walks the decision tree of a pass, and appends the rules that may match with `root` as a root, in any
  /// order and perhaps more than once.
  virtual void findCandidates(MatchContext& context, unsigned pass, Node& root, Candidates& candidates) = 0;

  /// Tries each way for the rule to match there, until one rewrites the graph.
  virtual bool apply(MatchContext& context, unsigned rule, Node& root) = 0;
};

/// The rules of one dialect. Immutable once built.
class RuleSet {
public:
  virtual ~RuleSet() = default;

  virtual std::unique_ptr<Matcher> createMatcher() const = 0;

  std::string dialect;
  /// In order of file path and line.
  std::vector<RuleInfo> rules;
  std::vector<PassInfo> passes;
  std::vector<OptionInfo> options;
  std::deque<OpSchema> declaredOps;
  std::vector<Parameter> declaredProperties;
  OpBodies bodies;

  /// Whether a model that it is applied to refers to it from then on.
  bool declaresAnything() const {
    return !declaredOps.empty() || !declaredProperties.empty() || !bodies.all().empty();
  }
};

/// Null for none.
inline const OpBodies* bodiesIn(const RuleSet* set) { return set ? &set->bodies : nullptr; }

} // namespace rulec
