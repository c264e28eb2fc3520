#include "tools/command/inputs.h"

#include "compiler/graph_text/formats.h"
#include "runtime/job/source.h"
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
  return runCompilation(compilation, environment);
}

ExitStatus runCompilation(Compilation& compilation, const Environment& environment) {
  const bool isSound = compilation.run();
  compilation.diagnostics().print(environment.err);
  return isSound ? ExitStatus::Success : ExitStatus::Failure;
}

ExitStatus requireBuiltin(const Environment& environment) {
  return environment.builtin ? ExitStatus::Success
                             : wrongUsage(environment, "this program was built without 'builtin'");
}

ModelFile readModelFile(llvm::StringRef path, const Limits& limits, const Environment& environment) {
  ModelFile file;
  if (llvm::Error error =
          job::Source::ofFile(path, modelFormats()).read(limits, file.origin).moveInto(file.model))
    fail(environment, programName, std::move(error));
  return file;
}

ExitStatus checkUnchanged(const ModelFile& file, const Environment& environment) {
  if (llvm::Error error = file.origin.checkUnchanged())
    return fail(environment, programName, std::move(error));
  return ExitStatus::Success;
}

} // namespace rulec::command
