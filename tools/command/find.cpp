#include "runtime/ir/inference.h"
#include "runtime/ir/naming.h"
#include "tools/command/inputs.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"
#include "tools/inspect/find/query.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::command {

ExitStatus runFind(const Options& options, const Environment& environment) {
  ModelFile file = readModelFile(options.models.front(), options.limits, environment);
  if (!file.model)
    return ExitStatus::Failure;
  const find::Query query(options.pattern, file.model->dialect(), options.limits);
  if (!query.isValid()) {
    query.printErrors(environment.err);
    return ExitStatus::Failure;
  }
  inferTypes(*file.model);
  assignNames(*file.model);

  llvm::raw_ostream& out = environment.out;
  llvm::ListSeparator comma(",");
  out << (options.json ? "[" : "");
  const auto [matches, isComplete] = query.search(*file.model, [&](const find::Match& match) {
    if (options.json)
      return find::printMatchAsJson(out << comma << '\n', match);
    find::printMatch(out, match);
    out << '\n';
  });
  out << (options.json ? "\n]\n" : fmt::format("{} match{}\n", matches, matches == 1 ? "" : "es"));
  out.flush();

  if (!isComplete)
    report(environment, programName, Severity::Warning,
           fmt::format("at some nodes, only the first {} ways to match were tried",
                       find::Query::maxWaysPerNode));
  if (matches == 0)
    query.printNearestMisses(environment.err, *file.model);
  discard(std::move(file.model), environment);
  return checkUnchanged(file, environment);
}

} // namespace rulec::command
