#include "runtime/engine/driver/pass_order.h"

#include "runtime/support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

#include <set>

namespace rulec {
namespace {

/// Sorted by preference, so that a lower index wins a tie.
std::vector<PassInfo> mergeByName(llvm::ArrayRef<PassInfo> passes) {
  std::vector<PassInfo> sorted(passes.begin(), passes.end());
  std::ranges::stable_sort(sorted, {}, [](const PassInfo& pass) {
    return std::pair<bool, std::string_view>(pass.name != defaultPassName, pass.name);
  });
  std::vector<PassInfo> merged;
  for (PassInfo& pass : sorted) {
    if (merged.empty() || merged.back().name != pass.name) {
      merged.push_back(std::move(pass));
      continue;
    }
    merged.back().isOptional |= pass.isOptional;
    llvm::append_range(merged.back().after, pass.after);
    llvm::append_range(merged.back().before, pass.before);
    llvm::append_range(merged.back().with, pass.with);
  }
  return merged;
}

struct Constraints {
  /// The passes that must run earlier, and have yet to be placed.
  std::set<size_t> awaited;
  std::vector<size_t> followers;
};

std::vector<Constraints> collectConstraints(llvm::ArrayRef<PassInfo> passes) {
  llvm::StringMap<size_t> indices;
  for (size_t i = 0; i < passes.size(); ++i)
    indices[passes[i].name] = i;

  std::vector<Constraints> constraints(passes.size());
  const auto require = [&](llvm::StringRef earlier, llvm::StringRef later) {
    if (indices.contains(earlier) && indices.contains(later) &&
        constraints[indices[later]].awaited.insert(indices[earlier]).second)
      constraints[indices[earlier]].followers.push_back(indices[later]);
  };
  for (const PassInfo& pass : passes) {
    for (const std::string& earlier : pass.after)
      require(earlier, pass.name);
    for (const std::string& later : pass.before)
      require(pass.name, later);
  }
  return constraints;
}

/// Every pass that could not be placed awaits another such pass, so following them leads into a cycle.
llvm::Error describeCycle(llvm::ArrayRef<PassInfo> passes, llvm::ArrayRef<Constraints> constraints) {
  const auto awaitedBy = [&](size_t pass) { return *constraints[pass].awaited.begin(); };
  size_t start = llvm::find_if(constraints, [](const Constraints& pass) { return !pass.awaited.empty(); }) -
                 constraints.begin();
  for (std::vector<bool> isSeen(passes.size()); !isSeen[start]; start = awaitedBy(start))
    isSeen[start] = true;

  std::string cycle = fmt::format("'{}' runs after '{}'", passes[start].name, passes[awaitedBy(start)].name);
  for (size_t pass = awaitedBy(start); pass != start; pass = awaitedBy(pass))
    cycle += fmt::format(", which runs after '{}'", passes[awaitedBy(pass)].name);
  return failure("the passes cannot be ordered: {}", cycle);
}

} // namespace

llvm::Expected<std::vector<PassInfo>> orderPasses(llvm::ArrayRef<PassInfo> passes) {
  const std::vector<PassInfo> merged = mergeByName(passes);
  std::vector<Constraints> constraints = collectConstraints(merged);
  std::set<size_t> ready;
  for (size_t i = 0; i < merged.size(); ++i)
    if (constraints[i].awaited.empty())
      ready.insert(i);

  std::vector<PassInfo> ordered;
  while (!ready.empty()) {
    const size_t next = ready.extract(ready.begin()).value();
    ordered.push_back(merged[next]);
    for (const size_t follower : constraints[next].followers) {
      constraints[follower].awaited.erase(next);
      if (constraints[follower].awaited.empty())
        ready.insert(follower);
    }
  }
  if (ordered.size() < merged.size())
    return describeCycle(merged, constraints);
  return ordered;
}

} // namespace rulec
