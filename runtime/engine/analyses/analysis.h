// What rules can know of the whole graph, and how the engine keeps that knowledge current.
#pragma once

#include "runtime/engine/analyses/graph_change.h"
#include "runtime/engine/analyses/questions.h"

#include <llvm/ADT/DenseSet.h>

namespace rulec {

struct RuleInfo;

/// One rule at one root.
struct Attempt {
  Node* root = nullptr;
  const RuleInfo* rule = nullptr;

  bool operator==(const Attempt&) const = default;

  /// For a list that may outlast the root.
  Attempt pinned() const {
    root->pin();
    return *this;
  }
};

/// The attempts that may turn out otherwise for a reason that lies outside their pattern. The driver makes
/// them again, and no others: had an analysis a whole node tried again, one rule's question would give all
/// other rules a turn that they would not have had.
struct Retries {
  /// The attempt that is going on. It has no root outside the driver.
  Attempt current;
  /// Their answer has changed.
  std::vector<Attempt> soon;
  /// Their answer may change with any rewrite, so they wait until nothing else fires.
  std::vector<Attempt> deferred;
  /// They were not seen through, and are made once nothing else fires, even if nothing has changed.
  std::vector<Attempt> postponed;
  /// The deferred and postponed ones that were taken up at the last such lull.
  llvm::DenseSet<std::pair<const Node*, const RuleInfo*>> afterLull;

  void deferCurrent() {
    // Most went on to fire.
    while (!deferred.empty() && !deferred.back().root->isLive())
      deferred.pop_back();
    if (current.root && (deferred.empty() || deferred.back() != current))
      deferred.push_back(current.pinned());
  }
};

/// An analysis offers its own questions as methods, and overrides what it needs of these.
///
/// **No answer may depend on what was asked before, or on when the first question came**, or a rule that
/// never fires would change what others do. So an analysis may build its tables late and keep answers, but
/// then `update` has to leave them as if they were built anew. Values that a rule has only staged are in no
/// `GraphChange`, and their memory is reused, so nothing may be kept about them. That of removed ops is
/// reused too, so a table goes by id, or `update` drops them from it, or it pins them. Even a pinned node's
/// operands are not to be followed once it has gone.
class Analysis {
public:
  explicit Analysis(Retries& retries) : retries_(retries) {}
  Analysis(const Analysis&) = default;
  Analysis& operator=(const Analysis&) = delete;
  virtual ~Analysis() = default;

  /// `update` begins with the first question. If this is set, it hears of constants before that too.
  static constexpr bool countsConstants = false;

  /// No rule of the pass asks more than that. True if `update` must begin now.
  virtual bool beginPass(Questions /*questions*/) { return false; }
  /// The first rewrite since `beginPass` or `settle` is about to be applied. This is the last chance for an
  /// analysis that speaks of the model as it was, and that nobody has asked yet.
  virtual void prepare(const Model& /*model*/) {}
  virtual void update(const GraphChange& /*change*/) {}
  /// No rule fires any more, unless it is deferred. Every pass ends with this.
  virtual void settle() {}

protected:
  Retries& retries() const { return retries_; }

private:
  Retries& retries_;
};

} // namespace rulec
