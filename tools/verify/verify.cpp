#include "tools/verify/verify.h"

#include "runtime/ir/executor.h"
#include "tools/test/examples.h"
#include "tools/verify/counterexample.h"
#include "tools/verify/guides/guides.h"
#include "tools/verify/pairs.h"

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
/// The first batches are small, since only what has been run can be a starting point.
constexpr size_t largestBatch = 128;

class Verification {
public:
  Verification(const Subject& subject, const execute::Executor* executor, const VerifyOptions& options)
      : subject_(subject), executor_(executor), options_(options),
        search_(subject, options.seed ^ llvm::xxh3_64bits(subject.info().name)) {}

  llvm::Expected<RuleReport> run(Diagnostics& diagnostics) {
    if (executor_)
      warmUp(subject_, *executor_);
    for (size_t size = 4; !counterexample_ && !isSpent(); size = std::min(2 * size, largestBatch))
      if (llvm::Error error = examine(collect(std::min(size, options_.effort - report_.instances))))
        return error;
    if (!executor_)
      return report_;

    report_.verdict = counterexample_         ? Verdict::Refuted
                      : report_.instances > 0 ? Verdict::Holds
                                              : Verdict::Unexercised;
    if (counterexample_) {
      if (llvm::Error error = shrink(*counterexample_, search_, subject_, *executor_))
        return error;
      report(*counterexample_, subject_, diagnostics);
    } else if (report_.instances == 0) {
      diagnostics
          .error(nameOf(subject_), "rule '{}' fired on no graph that runs, so it is not verified",
                 subject_.info().name)
          .note({}, report_.leftOut > 0 ? "one on which it fired was left out: " + leftOutBecause_
                                        : "a test on which it fires would give the search a start");
    }
    return report_;
  }

private:
  bool isSpent() const {
    return report_.instances >= options_.effort || runs_ >= runsPerInstance * options_.effort + 100 ||
           search_.attempts() >= attemptsPerInstance * options_.effort + 2000;
  }

  /// Some instances that differ from an earlier one only in data are run too, but not counted.
  std::vector<Find> collect(size_t count) {
    std::vector<Find> finds;
    std::vector<Find> variants;
    while (finds.size() < count && !isSpent()) {
      std::optional<Find> find = search_.climb();
      if (!find || !(seen_.insert(find->fingerprint).second || (executor_ && ++repeats_ % 3 == 0)))
        continue;
      if (executor_ && subject_.palette.isHarsh)
        if (std::optional<Find> variant = search_.harshen(find->instance))
          variants.push_back(std::move(*variant));
      finds.push_back(std::move(*find));
    }
    runs_ += finds.size();
    std::ranges::move(variants, std::back_inserter(finds));
    return finds;
  }

  llvm::Error examine(std::vector<Find> finds) {
    llvm::Expected<std::vector<Outcome>> outcomes =
        std::vector<Outcome>(finds.size(), {Outcome::Agrees, 0, ""});
    if (std::vector<Instance> instances; outcomes && executor_) {
      for (const Find& find : finds)
        instances.push_back(find.instance);
      outcomes = judge(instances, subject_, *executor_);
    }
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
  const execute::Executor* executor_;
  const VerifyOptions& options_;
  Search search_;

  /// Fingerprints.
  std::unordered_set<uint64_t> seen_, counted_, leftOut_;
  size_t repeats_ = 0;
  size_t runs_ = 0;
  RuleReport report_;
  std::string leftOutBecause_;
  std::optional<Counterexample> counterexample_;
};

} // namespace

llvm::StringRef spelling(Verdict verdict) {
  static constexpr llvm::StringRef spellings[] = {"holds", "refuted", "unexercised", "skipped"};
  return spellings[static_cast<size_t>(verdict)];
}

llvm::Expected<RuleReport> verifyRule(const CompiledRules& rules, size_t rule, const VerifyOptions& options,
                                      Diagnostics& diagnostics) {
  llvm::Expected<const execute::Executor*> executor = rules.dialect->executor();
  if (!executor)
    return executor.takeError();
  if (!*executor && options.folder.empty())
    return RuleReport();
  Subject subject(rules, rule, guideFor(*rules.dialect), Examples(rules), options.ofRules);
  subject.palette.isHarsh = options.triesInfinities;
  return Verification(subject, *executor, options).run(diagnostics);
}

} // namespace rulec::verify
