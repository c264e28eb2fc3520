#include "tools/command/side_output.h"

#include "compiler/graph_text/formats.h"
#include "runtime/io/files/files.h"
#include "tools/command/messages.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace rulec::command {
namespace {

namespace fs = llvm::sys::fs;

/// Also for a file that does not exist yet.
bool isSameFile(llvm::StringRef a, llvm::StringRef b) {
  return fs::equivalent(a, b) || (llvm::sys::path::filename(a) == llvm::sys::path::filename(b) &&
                                  fs::equivalent(folderOf(a), folderOf(b)));
}

} // namespace

ExitStatus checkSideOutput(llvm::StringRef flag, llvm::StringRef path, llvm::ArrayRef<std::string> inUse,
                           const Environment& environment) {
  if (path.empty())
    return ExitStatus::Success;
  const std::string extension = llvm::sys::path::extension(path).lower();
  if (llvm::expectedToOptional(findFormat(path)))
    return wrongUsage(environment, fmt::format("{} would overwrite the model '{}'", flag, path));
  if (llvm::is_contained({".rules", ".data", ".onnx_data", ".bin", ".weight"}, extension))
    return wrongUsage(environment,
                      fmt::format("{} would overwrite the rules or weights in '{}'", flag, path));
  if (llvm::any_of(inUse, [&](llvm::StringRef other) { return isSameFile(path, other); }))
    return wrongUsage(environment,
                      fmt::format("{} would overwrite '{}', which this run reads or writes", flag, path));
  if (fs::exists(path) && !fs::is_regular_file(path))
    return fail(environment, path, failure("cannot write it: it is not a regular file"));
  if (const std::error_code cause = fs::access(folderOf(path) + "/.", fs::AccessMode::Write))
    return fail(environment, path, failure("cannot write it: {}", cause.message()));
  return ExitStatus::Success;
}

} // namespace rulec::command
