#include "runtime/dialects/registry/registry.h"
#include "runtime/ir/dialect.h"
#include "runtime/support/misspelling.h"
#include "tools/command/inputs.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"
#include "tools/editor/signature/reference.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::command {
namespace {

void listOps(llvm::raw_ostream& out, const OpReference& reference, llvm::ArrayRef<llvm::StringRef> names) {
  const size_t width = std::ranges::max(names, {}, &llvm::StringRef::size).size();
  for (const llvm::StringRef name : names) {
    const std::vector<const OpBody*> bodies = reference.bodiesOf(name);
    if (bodies.empty())
      out << name << '\n';
    else
      out << fmt::format("{:<{}}  {}\n", name, width,
                         llvm::all_of(bodies, std::mem_fn(&OpBody::givesOnlyTypes)) ? "types" : "body");
  }
}

} // namespace

ExitStatus runOps(const Options& options, const Environment& environment) {
  const Dialect* dialect = findDialect(options.dialect);
  if (!dialect) {
    const std::string hint = didYouMean(options.dialect, dialectNames());
    return wrongUsage(environment,
                      fmt::format("unknown dialect '{}'{}", options.dialect,
                                  hint.empty() ? "; there are " + llvm::join(dialectNames(), ", ") : hint));
  }
  Compilation compilation(options.limits, {.dialect = dialect, .parseTests = false});
  if (const ExitStatus status = compileRules(compilation, options.rules, environment);
      status != ExitStatus::Success)
    return status;
  const OpReference reference(*dialect, options.limits, &compilation);
  std::vector<llvm::StringRef> names = reference.opNames();
  llvm::erase_if(names, [&](llvm::StringRef name) { return reference.versionsOf(name).empty(); });
  if (names.empty())
    return wrongUsage(environment, fmt::format("dialect '{}' has only the ops that 'op' items declare; "
                                               "--rules takes their files",
                                               dialect->name()));
  if (options.ops.empty())
    listOps(environment.out, reference, names);

  const auto asItIs = [](llvm::StringRef code) { return code.str() + '\n'; };
  std::vector<std::string> descriptions;
  for (const llvm::StringRef name : options.ops) {
    descriptions.push_back(reference.versionsOf(name).empty() ? reference.describeHelper(name, asItIs)
                                                              : reference.describeOp(name, asItIs));
    if (descriptions.back().empty())
      return wrongUsage(environment, fmt::format("dialect '{}' has no op '{}'{}", dialect->name(), name,
                                                 didYouMean(name, names)));
  }
  environment.out << llvm::join(descriptions, "\n");
  return ExitStatus::Success;
}

} // namespace rulec::command
