// Stands between the driver and a back end, and holds both to the naive matcher.
//
// Which of several matches of one rule is taken is up to the plan, so the naive matcher cannot just run on a
// copy of the graph. Instead, at each node that the driver visits:
//  - no rule has its turn, other than in a rehearsal, before all that outrank it have had theirs;
//  - a rule fires if and only if the naive matcher finds a rewrite, and then with one of those that it finds.
#pragma once

#include "compiler/check/program.h"
#include "tests/language/property/trace.h"

#include <llvm/ADT/DenseSet.h>

namespace rulec::property {

class Referee final : public Trace {
public:
  /// `backEnd` must have been compiled from `program`.
  Referee(const check::Program& program, const RuleSet& backEnd)
      : program_(program), backEnd_(backEnd), matcher_(backEnd.createMatcher()) {}

  /// Like `applyRules`, with each disagreement added to `faults`. It is a fault too if the driver passes over
  /// an op, so a run that rewrites nothing shows that the naive matcher finds nothing anywhere.
  llvm::Error run(Model& model, RunOptions options);

  bool allow(const RewriteEvent& event) override;

private:
  class Proxy;

  void findCandidates(MatchContext& context, unsigned pass, Node& root, Matcher::Candidates& candidates);
  bool apply(MatchContext& context, unsigned rule, Node& root);
  std::vector<std::string> possibleRewrites(MatchContext& context, unsigned rule, Node& root);
  void checkTurn(unsigned rule, const Node& root);

  const check::Program& program_;
  const RuleSet& backEnd_;
  std::unique_ptr<Matcher> matcher_;
  std::vector<std::string> disabled_;
  llvm::DenseSet<const Node*> visited_;
  /// Matches of readers since the last rewrite. They may wait, but the run must not end with them.
  std::vector<std::string> putOff_;

  /// Of the current visit: the rules that have yet to be tried, and those that the decision trees propose.
  std::vector<unsigned> waiting_;
  llvm::SmallVector<unsigned> proposed_;
  bool hasTriedRule_ = false;
  const Node* root_ = nullptr;

  /// Set while the naive matcher runs.
  std::vector<std::string>* vetoed_ = nullptr;
};

} // namespace rulec::property
