#include "runtime/engine/driver/driver.h"

#include "runtime/engine/analyses/analyses.h"
#include "runtime/engine/driver/budget.h"
#include "runtime/engine/driver/quiet_news.h"
#include "runtime/engine/driver/rule_selection.h"
#include "runtime/engine/driver/worklist.h"
#include "runtime/engine/rewrite/host.h"
#include "runtime/engine/rewrite/local_rewrite.h"
#include "runtime/engine/rewrite/match_context.h"
#include "runtime/engine/rewrite/match_memo.h"
#include "runtime/ir/describe.h"
#include "runtime/ir/functions.h"
#include "runtime/ir/inference.h"
#include "runtime/support/error.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <set>

namespace rulec {
namespace {

/// The part of one rule set that takes part in a pass.
struct Participant {
  static constexpr unsigned inactive = ~0U;

  std::unique_ptr<Matcher> matcher;
  /// For each rule of the set: its index in `ActivePass::rules`, which is also its rank.
  std::vector<unsigned> ranks;
};

/// A decision tree that holds an active rule.
struct Tree {
  Matcher* matcher;
  unsigned pass;
  const unsigned* ranks;

  bool operator==(const Tree&) const = default;
};

Questions questionsOf(const ActivePass& pass) {
  Questions questions = Questions::None;
  for (const ActiveRule& rule : pass.rules)
    questions |= rule.info->questions;
  return questions;
}

/// One call of `applyRules`.
class Run final : private RewriteListener {
public:
  Run(Model& model, llvm::ArrayRef<const RuleSet*> ruleSets, Observer& observer, const RunOptions& options,
      OptionValues values)
      : model_(model), observer_(observer), context_(*this), retries_(context_.analyses().retries),
        isFollowed_(observer.followsEachRewrite()),
        recycling_(model.recyclesNodes, !options.holdsNodes && !isFollowed_ && !options.host &&
                                            !model.dialect().readsErasedNodes()) {
    context_.options = std::move(values);
    context_.host = options.host;
    context_.isCancelled = options.isCancelled;
    for (const RuleSet* set : ruleSets)
      participants_.push_back({set->createMatcher(), std::vector<unsigned>(set->rules.size())});
  }

  llvm::Error runPass(const ActivePass& pass) {
    enroll(pass.rules);
    worklist_.emplace(model_, pass.rules);
    const Budget& budget = budget_.emplace(model_, pass);
    const llvm::scope_exit report([&] { budget.reportTo(observer_); });
    context_.analyses().beginPass(questionsOf(pass));
    settledAt_ = 0;
    assumptions_ = model_.dims().assumptionCount();
    revisitsLeft_ = maxInferenceRounds;
    do {
      const bool isDone = visitAllDue();
      context_.endAttempt();
      if (isDone)
        continue;
      if (context_.isCancelled && context_.isCancelled())
        return cancellation();
      return context_.exceeded == &Limits::choices ? tooManyChoices() : budget.explain();
    } while (spreadAssumptions() || retryDeferred());
    return llvm::Error::success();
  }

private:
  void enroll(llvm::ArrayRef<ActiveRule> rules) {
    rules_ = rules;
    trees_.clear();
    for (Participant& participant : participants_)
      std::ranges::fill(participant.ranks, Participant::inactive);
    for (unsigned rank = 0; rank < rules.size(); ++rank) {
      Participant& participant = participants_[rules[rank].set];
      participant.ranks[rules[rank].index] = rank;
      const Tree tree{participant.matcher.get(), rules[rank].info->pass, participant.ranks.data()};
      if (!llvm::is_contained(trees_, tree))
        trees_.push_back(tree);
    }
  }

  /// The loop that all time is spent in, so it is one piece of code. False if the run has to stop.
  [[gnu::flatten, gnu::noinline]] bool visitAllDue() {
    const auto onInferred = [&](const GraphChange& change) {
      context_.noteChange(change);
      retry(retries_.soon);
    };
    while (Node* root = worklist_->next(onInferred)) {
      root_ = root;
      rule_ = nullptr;
      context_.beginAttempt(*root->graph());
      findCandidates();
      if (!candidates_.empty())
        tryCandidates();
      if (context_.exceeded == &Limits::choices || budget_->isSpent() ||
          (context_.isCancelled && context_.isCancelled()))
        return false;
    }
    return true;
  }

  /// Leaves their ranks in `candidates_`, best first.
  void findCandidates() {
    candidates_.clear();
    for (const Tree& tree : trees_) {
      const size_t first = candidates_.size();
      tree.matcher->findCandidates(context_, tree.pass, *root_, candidates_);
      for (unsigned& rule : llvm::drop_begin(candidates_, first))
        rule = tree.ranks[rule];
    }
    if (candidates_.size() == 2 && candidates_[0] > candidates_[1])
      std::swap(candidates_[0], candidates_[1]);
    else if (candidates_.size() > 1 && (candidates_.size() > 2 || candidates_[0] == candidates_[1]))
      sortCandidates();
    while (!candidates_.empty() && candidates_.back() == Participant::inactive)
      candidates_.pop_back();
  }

  [[gnu::noinline]] void sortCandidates() {
    std::ranges::sort(candidates_);
    candidates_.erase(llvm::unique(candidates_), candidates_.end());
  }

  /// The best rule that can fire does, but only when it is due. A better one than those that are due may be
  /// waiting for news. Were it to fire now, the rule that it outranks would have given it a turn, and so have
  /// changed the order without firing. Instead all of them wait until the news is in.
  void tryCandidates() {
    llvm::ArrayRef<unsigned> left = candidates_;
    for (; !left.empty() && worklist_->isDue(left.front()); left = left.drop_front())
      if (attempt(left.front()))
        return;
    if (left.size() > 1)
      tryBehindOneNotDue(left);
  }

  [[gnu::noinline]] void tryBehindOneNotDue(llvm::ArrayRef<unsigned> ranks) {
    const auto rehearse = [&](unsigned rank) { return attempt(rank, /*isRehearsal=*/true); };
    llvm::SmallVector<unsigned, 8> passedOver;
    for (const unsigned rank : ranks) {
      if (!worklist_->isDue(rank)) {
        passedOver.push_back(rank);
        continue;
      }
      if (!passedOver.empty()) {
        if (!rehearse(rank))
          continue;
        if (llvm::any_of(passedOver, rehearse)) {
          for (const unsigned better : passedOver)
            retries_.postponed.push_back(Attempt{root_, rules_[better].info}.pinned());
          retries_.postponed.push_back(Attempt{root_, rules_[rank].info}.pinned());
          continue;
        }
        passedOver.clear();
      }
      if (attempt(rank))
        return;
    }
  }

  /// Whether the rule fires, or in a rehearsal whether it would.
  bool attempt(unsigned rank, bool isRehearsal = false) {
    if (context_.exceeded == &Limits::choices)
      return false;
    const ActiveRule& rule = rules_[rank];
    rank_ = rank;
    rule_ = context_.memo().rule = rule.info;
    retries_.current = {root_, rule_};
    context_.beginAttempt(*root_->graph());
    context_.isRehearsal = isRehearsal;
    if (participants_[rule.set].matcher->apply(context_, rule.index, *root_))
      return true;
    if (context_.exceeded && context_.exceeded != &Limits::choices)
      rejectAsTooLarge(context_.exceeded);
    return false;
  }

  /// The model is fine without this rewrite, so the run goes on.
  [[gnu::noinline]] void rejectAsTooLarge(Limit limit) {
    rejected(Fault::InvalidNode,
             fmt::format("it would compute more than {} {}; {}", model_.limits.*limit,
                         limit == &Limits::list ? "elements of a list" : "bytes of a tensor",
                         howToRaise(limit)));
  }

  /// The run ends, since each further node may take as long.
  llvm::Error tooManyChoices() const {
    const std::string who =
        rule_ ? fmt::format("rule '{}' ({}:{})", rule_->name, rule_->file, rule_->line) : "matching";
    return failure("{} takes more than {} steps at {}; {}", who, model_.limits.choices, describe(*root_),
                   howToRaise(&Limits::choices));
  }

  /// What a node tells about a symbol, once rewrites have refined its operands, holds for all other nodes
  /// too.
  bool spreadAssumptions() {
    const size_t now = model_.dims().assumptionCount();
    if (std::exchange(assumptions_, now) == now || revisitsLeft_ == 0)
      return false;
    --revisitsLeft_;
    worklist_->revisitAll();
    return true;
  }

  [[gnu::noinline]] void retry(std::vector<Attempt>& attempts) {
    for (const Attempt attempt : attempts)
      worklist_->retry(attempt);
    attempts.clear();
  }

  /// Without a rewrite since the last time, the deferred attempts have seen the graph as it is. They are kept
  /// while a postponed one may yet change it.
  bool retryDeferred() {
    context_.analyses().settle();
    const bool hasChanged = std::exchange(settledAt_, budget_->rewrites()) != budget_->rewrites();
    std::vector<Attempt> due = std::exchange(retries_.postponed, {});
    if (hasChanged)
      llvm::append_range(due, retries_.deferred);
    if (hasChanged || due.empty())
      retries_.deferred.clear();
    std::erase_if(due, [](Attempt attempt) { return !attempt.root->isLive(); });
    retries_.afterLull.clear();
    for (const Attempt attempt : due)
      retries_.afterLull.insert({attempt.root, attempt.rule});
    retry(due);
    return !retries_.afterLull.empty();
  }

  RewriteEvent eventFor(const RewriteSummary& rewrite) const {
    return {*rule_, rewrite.matched, rewrite.built, rewrite.replacements, rewrite.propertyChanges};
  }

  void rejected(Fault fault, llvm::StringRef reason) override {
    // A rewrite anywhere may cut the path that closes the cycle.
    if (fault == Fault::Cycle)
      retries_.deferCurrent();
    if (reported_.emplace(rule_, root_->id(), reason.str()).second)
      observer_.rejected(*rule_, *root_, reason);
  }

  bool allow(const RewriteSummary& rewrite) override {
    if (!rewrite.isLocal)
      worklist_->finishSweep();
    return !isFollowed_ || observer_.allow(eventFor(rewrite));
  }

  void erasing(const Node& node) override {
    if (isFollowed_)
      observer_.erasing(node);
  }

  [[gnu::flatten]] void applied(const RewriteSummary& rewrite, const GraphChange& change) override {
    budget_->chargeRewrite(rank_);
    for (const Node* node : change.added)
      budget_->chargeNode(*node);
    worklist_->noteRewrite(rewrite, change);
    if (!retries_.soon.empty())
      retry(retries_.soon);
    if (isFollowed_)
      observer_.applied(eventFor(rewrite));
  }

  [[gnu::flatten]] bool applyQuietly(LocalRewrite& rewrite) override {
    if (isFollowed_)
      return false;
    budget_->chargeRewrite(rank_);
    QuietNews news{context_, *worklist_, *budget_};
    rewrite.apply(news);
    for (Node* node : rewrite.summary().matched)
      worklist_->noteChanged(*node);
    return true;
  }

  Model& model_;
  Observer& observer_;
  std::vector<Participant> participants_;
  MatchContext context_;
  Retries& retries_;
  std::set<std::tuple<const RuleInfo*, uint32_t, std::string>> reported_;
  bool isFollowed_;
  llvm::SaveAndRestore<bool> recycling_;

  // Of the current pass.
  llvm::ArrayRef<ActiveRule> rules_;
  std::vector<Tree> trees_;
  std::optional<Worklist> worklist_;
  std::optional<Budget> budget_;
  /// The number of rewrites when the worklist last ran out.
  size_t settledAt_ = 0;
  size_t assumptions_ = 0;
  int revisitsLeft_ = 0;

  // Of the current attempt.
  Node* root_ = nullptr;
  const RuleInfo* rule_ = nullptr;
  unsigned rank_ = 0;
  llvm::SmallVector<unsigned, 16> candidates_;
};

/// Clears those of `functions` that rewrites have left without a call.
void dropUncalled(llvm::ArrayRef<Graph*> functions, const Model& model) {
  const llvm::DenseSet<const Graph*> wereCalled(llvm::from_range, functions);
  const auto others =
      llvm::filter_to_vector(model.graphs(), [&](const Graph* graph) { return !wereCalled.contains(graph); });
  const llvm::DenseSet<const Graph*> called(llvm::from_range, functionsCalledBy(others));
  for (Graph* function : functions)
    if (!called.contains(function))
      clearGraph(*function);
}

/// Up front, so that a missing function is noticed whether or not the model would lead to a call.
llvm::Error checkHostFunctions(llvm::ArrayRef<ActivePass> passes, Host* host) {
  for (const ActivePass& pass : passes)
    for (const ActiveRule& rule : pass.rules)
      for (const Name signature : rule.info->hostFunctions)
        if (llvm::Error error =
                host ? host->require(signature) : failure("which only a program that links rulec can supply"))
          return failure("rule '{}' ({}:{}) calls the host function '{}', {}", rule.info->name,
                         rule.info->file, rule.info->line, signature, llvm::toString(std::move(error)));
  return llvm::Error::success();
}

/// Without a host those types stay unknown, so that the command can test and apply such rules.
llvm::Error checkHostFunctions(const RuleSet& set, Host* host) {
  for (const OpSchema& schema : set.declaredOps)
    for (const ResultSchema& result : schema.results)
      for (const Name signature : result.hostFunctions)
        if (llvm::Error error = host ? host->require(signature) : llvm::Error::success())
          return failure("the result type of the op '{}' calls the host function '{}', {}", schema.name,
                         signature, llvm::toString(std::move(error)));
  return llvm::Error::success();
}

/// A model has one meaning for an op, so the rules of the later set would be applied with another's.
llvm::Error checkBodiesAgree(llvm::ArrayRef<const RuleSet*> ruleSets) {
  llvm::DenseMap<uint32_t, const OpBody*> first;
  for (const RuleSet* set : ruleSets)
    for (const OpBody& body : set->bodies.all())
      if (const OpBody& other = body.schema ? *first.try_emplace(body.op.id(), &body).first->second : body;
          other.text != body.text)
        return failure("{} and {} declare '{}' with different bodies", other.place, body.place, body.op);
  return llvm::Error::success();
}

void declareOps(Model& model, llvm::ArrayRef<const RuleSet*> ruleSets) {
  const auto asksHost = [](const ResultSchema& result) { return !result.hostFunctions.empty(); };
  bool knowsMore = false;
  for (const RuleSet* set : ruleSets) {
    knowsMore |= model.declare(set->bodies);
    for (const OpSchema& schema : set->declaredOps)
      knowsMore |= model.declare(schema) || (model.host && llvm::any_of(schema.results, asksHost));
  }
  if (knowsMore)
    inferTypes(model);
}

} // namespace

llvm::Error applyRules(Model& model, llvm::ArrayRef<const RuleSet*> ruleSets, const RunOptions& options) {
  llvm::SmallVector<const RuleSet*, 4> applicable;
  for (const RuleSet* set : ruleSets)
    if (set->dialect == model.dialect().name())
      applicable.push_back(set);
  llvm::Expected<std::vector<ActivePass>> passes = selectRules(applicable, options);
  if (!passes)
    return passes.takeError();
  if (llvm::Error error = checkHostFunctions(*passes, options.host))
    return error;
  for (const RuleSet* set : applicable)
    if (llvm::Error error = checkHostFunctions(*set, options.host))
      return error;
  if (llvm::Error error = checkBodiesAgree(applicable))
    return error;
  llvm::Expected<OptionValues> values = resolveOptions(optionsOf(applicable), options.settings);
  if (!values)
    return values.takeError();

  const llvm::SaveAndRestore host(model.host, options.host);
  for (const RuleSet* set : applicable)
    if (llvm::Error error = model.declareProperties(set->declaredProperties))
      return error;
  declareOps(model, applicable);
  Observer nobody;
  Run run(model, applicable, options.observer ? *options.observer : nobody, options, std::move(*values));
  for (const ActivePass& pass : *passes) {
    const std::vector<Graph*> functions = functionsCalledBy(&model.mainGraph());
    if (llvm::Error error = run.runPass(pass))
      return error;
    dropUncalled(functions, model);
  }
  return llvm::Error::success();
}

} // namespace rulec
