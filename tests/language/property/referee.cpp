#include "tests/language/property/referee.h"

#include "runtime/engine/rewrite/match_context.h"
#include "runtime/io/printing/printer.h"
#include "tests/language/property/naive_matcher.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::property {
namespace {

/// The lowest goes first.
auto rankOf(const check::Rule& rule) {
  int64_t opCount = 0;
  for (const check::Variant& variant : rule.variants)
    opCount = std::max(opCount, std::ssize(variant.ops));
  return std::tuple(-rule.info.priority, -opCount, rule.info.line);
}

bool listsReaders(const check::Rule& rule) {
  return llvm::any_of(rule.variants.front().eachPatterns,
                      [](const check::EachPattern& each) { return each.readers.has_value(); });
}

} // namespace

/// The back end's rules, with the referee as their matcher.
class Referee::Proxy final : public RuleSet, public Matcher {
public:
  explicit Proxy(Referee& referee) : RuleSet(referee.backEnd_), referee_(referee) {
    // Makes the driver visit every op, whatever the checker holds to be a root.
    for (RuleInfo& rule : rules)
      rule.triggers.push_back({Name(), 1});
  }

  std::unique_ptr<Matcher> createMatcher() const override { return std::make_unique<Proxy>(referee_); }
  void findCandidates(MatchContext& context, unsigned pass, Node& root, Candidates& candidates) override {
    referee_.findCandidates(context, pass, root, candidates);
  }
  bool apply(MatchContext& context, unsigned rule, Node& root) override {
    return referee_.apply(context, rule, root);
  }

private:
  Referee& referee_;
};

llvm::Error Referee::run(Model& model, RunOptions options) {
  const Proxy proxy(*this);
  options.observer = this;
  disabled_ = options.disable;
  if (llvm::Error error = applyRules(model, {&proxy}, options))
    return error;
  llvm::append_range(faults, putOff_);
  walk(model.mainGraph(), [&](const Node& node) {
    if (node.isOp() && !visited_.contains(&node))
      faults.push_back("the driver never visits " + graph_text::spellNode(node));
  });
  return llvm::Error::success();
}

bool Referee::allow(const RewriteEvent& event) {
  if (!vetoed_)
    return Trace::allow(event);
  vetoed_->push_back(describe(event));
  return false;
}

/// Proposes every rule, so that the naive matcher also gets to see those that a decision tree rules out.
void Referee::findCandidates(MatchContext& context, unsigned pass, Node& root,
                             Matcher::Candidates& candidates) {
  // One visit asks once for each pass whose rules are running.
  if (const bool isOtherRoot = std::exchange(root_, &root) != &root;
      std::exchange(hasTriedRule_, false) || isOtherRoot) {
    waiting_.clear();
    proposed_.clear();
  }
  visited_.insert(&root);
  matcher_->findCandidates(context, pass, root, proposed_);
  for (const auto& [index, rule] : llvm::enumerate(program_.rules)) {
    if (rule.info.pass != pass || llvm::is_contained(disabled_, rule.info.name))
      continue;
    candidates.push_back(index);
    waiting_.push_back(index);
  }
}

void Referee::checkTurn(unsigned rule, const Node& root) {
  for (const unsigned other : waiting_)
    if (rankOf(program_.rules[other]) < rankOf(program_.rules[rule]))
      faults.push_back(fmt::format("{} is tried before {} at {}", program_.rules[rule].info.name,
                                   program_.rules[other].info.name, graph_text::spellNode(root)));
}

std::vector<std::string> Referee::possibleRewrites(MatchContext& context, unsigned rule, Node& root) {
  std::vector<std::string> possible;
  const bool isRehearsal = std::exchange(context.isRehearsal, false);
  vetoed_ = &possible;
  proposeEveryRewrite(context, program_.rules[rule], root);
  vetoed_ = nullptr;
  context.isRehearsal = isRehearsal;
  return possible;
}

bool Referee::apply(MatchContext& context, unsigned rule, Node& root) {
  const std::vector<std::string> possible = possibleRewrites(context, rule, root);
  const bool isRehearsal = context.isRehearsal;

  hasTriedRule_ = true;
  llvm::erase(waiting_, rule);
  if (!isRehearsal)
    checkTurn(rule, root);
  const bool isProposed = llvm::is_contained(proposed_, rule);
  const bool hasFired = isProposed && matcher_->apply(context, rule, root);
  if (!hasFired && !possible.empty())
    (isProposed && listsReaders(program_.rules[rule]) ? putOff_ : faults)
        .push_back(fmt::format("the {} misses {}", isProposed ? "matcher" : "decision tree", possible[0]));
  if (hasFired && !isRehearsal)
    putOff_.clear();
  if (hasFired && isRehearsal && possible.empty())
    faults.push_back(
        fmt::format("{} would fire at {}", program_.rules[rule].info.name, graph_text::spellNode(root)));
  if (hasFired && !isRehearsal && !llvm::is_contained(possible, rewrites.back()))
    faults.push_back(fmt::format("{} is not among [{}]", rewrites.back(), llvm::join(possible, " | ")));
  return hasFired;
}

} // namespace rulec::property
