#include "tools/verify/verify.h"

#include "compiler/check/options.h"
#include "runtime/ir/op_body.h"
#include "tools/test/examples.h"
#include "tools/verify/counterexample.h"
#include "tools/verify/guides/guides.h"
#include "tools/verify/loaded.h"
#include "tools/verify/pairs.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <iterator>
#include <unordered_set>

namespace rulec::verify {
namespace {

/// The search gives up after this many attempts for each instance that is asked for.
constexpr size_t attemptsPerInstance = 200;
/// Likewise for runs, which a rule may spend on instances that are left out.
constexpr size_t runsPerInstance = 10;
/// Until the rule has fired, the statements that it runs are bounded too, by this many for each attempt
/// allowed. That suits a long rule. One with several `reading` lines tries every tuple of readers before it
/// declines, and so may run thousands.
constexpr size_t statementsPerAttempt = 500;
/// The first batches are small, since only what has been run can be a starting point.
constexpr size_t largestBatch = 128;

class Verification {
public:
  Verification(const Subject& subject, const execute::Executor& executor, const VerifyOptions& options)
      : subject_(subject), executor_(executor), options_(options),
        search_(subject, options.seed ^ llvm::xxh3_64bits(subject.info().name)) {}

  llvm::Expected<RuleReport> run(Diagnostics& diagnostics) {
    warmUp(subject_, executor_);
    for (size_t size = 4; !counterexample_ && !isSpent(); size = std::min(2 * size, largestBatch))
      if (llvm::Error error = examine(collect(std::min(size, options_.effort - report_.instances))))
        return error;
    // Without a body the search has little to go by, which may be why the rule did not fire.
    for (const Name op : subject_.patternOps)
      if (!withoutBody_ && !hasFired() && op != pseudoOp(NodeKind::Constant) && subject_.lacksBody(op))
        withoutBody_ = op;

    report_.verdict = counterexample_         ? Verdict::Refuted
                      : withoutBody_          ? Verdict::Skipped
                      : report_.instances > 0 ? Verdict::Holds
                                              : Verdict::Unexercised;
    if (counterexample_) {
      if (llvm::Error error = shrink(*counterexample_, search_, subject_, executor_))
        return error;
      report(*counterexample_, subject_, diagnostics);
    }
    return report_;
  }

  bool hasFired() const { return !seen_.empty(); }

  void reportUnexercised(Diagnostics& diagnostics) const {
    diagnostics
        .error(nameOf(subject_), "rule '{}' fired on no graph that runs, so it is not verified",
               subject_.info().name)
        .note({}, report_.leftOut > 0 ? "one on which it fired was left out: " + leftOutBecause_
                                      : "a test on which it fires would give the search a start");
  }

  void reportSkipped(Diagnostics& diagnostics) const {
    const std::string text =
        fmt::format("rule '{}' is skipped, since {} has no body", subject_.info().name, withoutBody_);
    if (options_.allowsSkipped)
      diagnostics.warning(nameOf(subject_), "{}", text);
    else
      diagnostics.error(nameOf(subject_), "{}", text)
          .note({}, "an 'op' item can give it one, or --allow-skipped lets the rule pass");
  }

private:
  bool isSpent() const {
    const size_t maxAttempts = attemptsPerInstance * options_.effort + 2000;
    return std::max(report_.instances, skipped_) >= options_.effort ||
           runs_ >= runsPerInstance * options_.effort + 100 || search_.attempts() >= maxAttempts ||
           (!hasFired() && search_.statements() >= statementsPerAttempt * maxAttempts);
  }

  /// Some instances that differ from an earlier one only in data are run too, but not counted.
  std::vector<Find> collect(size_t count) {
    std::vector<Find> finds;
    std::vector<Find> variants;
    while (finds.size() < count && !isSpent()) {
      std::optional<Find> find = search_.climb();
      if (!find || !(seen_.insert(find->fingerprint).second || ++repeats_ % 3 == 0))
        continue;
      std::ranges::move(search_.variantsOf(find->instance), std::back_inserter(variants));
      finds.push_back(std::move(*find));
    }
    runs_ += finds.size();
    std::ranges::move(variants, std::back_inserter(finds));
    return finds;
  }

  llvm::Error examine(std::vector<Find> finds) {
    const auto instances = llvm::map_to_vector<0>(finds, std::mem_fn(&Find::instance));
    llvm::Expected<std::vector<Outcome>> outcomes = judge(instances, subject_, executor_);
    if (!outcomes)
      return outcomes.takeError();

    for (auto [find, outcome] : llvm::zip(finds, *outcomes)) {
      if (outcome.refutes()) {
        counterexample_ = {std::move(find.instance), std::move(outcome)};
      } else if (find.isVariant) {
        continue;
      } else if (outcome.kind == Outcome::LeftOut) {
        report_.leftOut += leftOut_.insert(find.fingerprint).second;
        leftOutBecause_ = std::move(outcome.message);
      } else if (outcome.kind == Outcome::LacksBody) {
        withoutBody_ = withoutBody_ ? withoutBody_ : Name(outcome.message);
        skipped_ += !counted_.contains(find.fingerprint);
        if (llvm::Error error = options_.folder.empty() ? llvm::Error::success() : count(find))
          return error;
        search_.keep(std::move(find));
      } else if (outcome.kind == Outcome::Agrees) {
        if (llvm::Error error = count(find))
          return error;
        search_.keep(std::move(find));
      }
    }
    return llvm::Error::success();
  }

  llvm::Error count(const Find& find) {
    if (!counted_.insert(find.fingerprint).second)
      return llvm::Error::success();
    if (options_.folder.empty()) {
      ++report_.instances;
      return llvm::Error::success();
    }
    // A name in backquotes may hold anything, such as a slash.
    std::string folder = fmt::format("{}/{}/", options_.folder, subject_.dialect.name());
    for (const char letter : subject_.info().name)
      folder += llvm::isAlnum(letter) || letter == '_' ? std::string(1, letter) : "%" + llvm::toHex(letter);
    if (const std::error_code error = llvm::sys::fs::create_directories(folder))
      return failure("cannot make the folder '{}': {}", folder, error.message());
    llvm::Expected<bool> isWritten =
        writePair(find.instance, subject_, fmt::format("{}/{}", folder, report_.instances));
    if (!isWritten)
      return isWritten.takeError();
    ++(*isWritten ? report_.instances : report_.leftOut);
    return llvm::Error::success();
  }

  const Subject& subject_;
  const execute::Executor& executor_;
  const VerifyOptions& options_;
  Search search_;

  /// Fingerprints.
  std::unordered_set<uint64_t> seen_, counted_, leftOut_;
  size_t repeats_ = 0;
  size_t runs_ = 0;
  size_t skipped_ = 0;
  Name withoutBody_;
  RuleReport report_;
  std::string leftOutBecause_;
  std::optional<Counterexample> counterexample_;
};

/// `given`, and then `given` with the other options of each test that expects a change.
std::vector<OptionSettings> settingsToTry(llvm::ArrayRef<const ast::Test*> tests,
                                          const OptionSettings& given) {
  std::vector<OptionSettings> all{given};
  for (const ast::Test* test : tests) {
    OptionSettings settings = given;
    settings.merge(check::settingsOf(*test));
    if (test->expect && !llvm::is_contained(all, settings))
      all.push_back(std::move(settings));
  }
  return all;
}

} // namespace

llvm::StringRef spelling(Verdict verdict) {
  static constexpr llvm::StringRef spellings[] = {"holds", "refuted", "unexercised", "skipped"};
  return spellings[static_cast<size_t>(verdict)];
}

llvm::Expected<RuleReport> verifyRule(const CompiledRules& rules, size_t rule, const VerifyOptions& options,
                                      Diagnostics& diagnostics) {
  llvm::Expected<const execute::Executor*> executor = dialectOfBodies().executor();
  if (!executor)
    return executor.takeError();
  const Examples examples(rules);
  const std::vector<OptionSettings> settings = settingsToTry(examples.testsOf(rule), options.ofRules);
  for (size_t turn = 0;; ++turn) {
    Subject subject(rules, rule, guideFor(*rules.dialect), examples, settings[turn]);
    subject.palette.isHarsh = options.triesInfinities;
    Verification verification(subject, **executor, options);
    llvm::Expected<RuleReport> report = verification.run(diagnostics);
    if (report && !verification.hasFired() && turn + 1 < settings.size())
      continue;
    if (report && report->verdict == Verdict::Unexercised)
      verification.reportUnexercised(diagnostics);
    if (report && report->verdict == Verdict::Skipped)
      verification.reportSkipped(diagnostics);
    return report;
  }
}

} // namespace rulec::verify
