#include "compiler/command/inputs.h"

#include "compiler/command/messages.h"
#include "compiler/registry/registry.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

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

ModelFile readModelFile(llvm::StringRef path, const Environment& environment) {
  llvm::Expected<const Format*> format = findFormat(path);
  llvm::Expected<std::unique_ptr<Model>> model = format ? (*format)->read(path) : format.takeError();
  if (model)
    return {*format, std::move(*model)};
  fail(environment, path, model.takeError());
  return {};
}

ExitStatus checkSideOutput(llvm::StringRef flag, llvm::StringRef path, const Options& options,
                           const Environment& environment, const ModelFile* input) {
  namespace fs = llvm::sys::fs;
  if (path.empty())
    return ExitStatus::Success;
  const std::string extension = llvm::sys::path::extension(path).lower();
  if (llvm::expectedToOptional(findFormat(path)))
    return wrongUsage(environment, fmt::format("{} would overwrite the model '{}'", flag, path));
  if (llvm::is_contained({".rules", ".data", ".onnx_data", ".bin", ".weight"}, extension))
    return wrongUsage(environment,
                      fmt::format("{} would overwrite the rules or weights in '{}'", flag, path));
  const auto isPath = [&](llvm::StringRef input) { return fs::equivalent(input, path); };
  if (isPath(options.inputs) || llvm::any_of(options.rules, isPath) || llvm::any_of(options.models, isPath) ||
      (input && input->format->isDataFileOf(*input->model, path)))
    return wrongUsage(environment, fmt::format("{} would overwrite the input '{}'", flag, path));
  if (fs::exists(path) && !fs::is_regular_file(path))
    return fail(environment, path, failure("cannot write it: it is not a regular file"));
  llvm::SmallString<128> folder = llvm::sys::path::parent_path(path);
  llvm::sys::path::append(folder, ".");
  if (const std::error_code cause = fs::access(folder, fs::AccessMode::Write))
    return fail(environment, path, failure("cannot write it: {}", cause.message()));
  return ExitStatus::Success;
}

} // namespace rulec::command
