#include "runtime/dialects/registry/registry.h"
#include "runtime/ir/dialect.h"
#include "runtime/support/misspelling.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"
#include "tools/editor/signature/signature.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::command {

ExitStatus runOps(const Options& options, const Environment& environment) {
  const Dialect* dialect = findDialect(options.dialect);
  if (!dialect) {
    const std::string hint = didYouMean(options.dialect, dialectNames());
    return wrongUsage(environment,
                      fmt::format("unknown dialect '{}'{}", options.dialect,
                                  hint.empty() ? "; there are " + llvm::join(dialectNames(), ", ") : hint));
  }
  std::vector<llvm::StringRef> names = dialect->opNames();
  llvm::erase_if(names, [&](llvm::StringRef name) { return dialect->versionsOf(Name(name)).empty(); });
  llvm::sort(names);
  if (names.empty())
    return wrongUsage(environment,
                      fmt::format("dialect '{}' has only the ops that 'op' items declare", dialect->name()));
  if (options.ops.empty())
    environment.out << llvm::join(names, "\n") << '\n';

  std::vector<std::string> descriptions;
  for (const llvm::StringRef op : options.ops) {
    const llvm::ArrayRef<const OpSchema*> versions = dialect->versionsOf(Name(op));
    if (versions.empty())
      return wrongUsage(environment, fmt::format("dialect '{}' has no op '{}'{}", dialect->name(), op,
                                                 didYouMean(op, names)));
    descriptions.push_back(signatureOf(*versions.back()) + '\n' + remarksOn(versions));
  }
  environment.out << llvm::join(descriptions, "\n");
  return ExitStatus::Success;
}

} // namespace rulec::command
