#include "tools/command/inputs.h"

#include "compiler/graph_text/formats.h"
#include "tools/command/messages.h"

namespace rulec::command {

ExitStatus compileRules(Compilation& compilation, llvm::ArrayRef<llvm::StringRef> paths,
                        const Environment& environment) {
  if (llvm::is_contained(paths, builtinWord))
    return wrongUsage(environment, "'builtin' is already compiled, so only --apply and --list take it; "
                                   "write ./builtin for a path of that name");
  for (const llvm::StringRef path : paths)
    if (llvm::Error error = compilation.addPath(path))
      return fail(environment, programName, std::move(error));
  const bool isSound = compilation.run();
  compilation.diagnostics().print(environment.err);
  return isSound ? ExitStatus::Success : ExitStatus::Failure;
}

ExitStatus requireBuiltin(const Environment& environment) {
  return environment.builtin ? ExitStatus::Success
                             : wrongUsage(environment, "this program was built without 'builtin'");
}

ModelFile readModelFile(llvm::StringRef path, const Limits& limits, const Environment& environment) {
  llvm::Expected<const Format*> format = findFormat(path);
  Origin origin;
  llvm::Expected<std::unique_ptr<Model>> model =
      format ? (*format)->open(path, limits, origin) : format.takeError();
  if (model)
    return {*format, std::move(*model), std::move(origin)};
  fail(environment, path, model.takeError());
  return {};
}

ExitStatus checkUnchanged(const ModelFile& file, const Environment& environment) {
  if (llvm::Error error = file.origin.checkUnchanged())
    return fail(environment, programName, std::move(error));
  return ExitStatus::Success;
}

} // namespace rulec::command
