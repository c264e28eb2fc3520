#include "runtime/io/files/scratch_folder.h"

#include "runtime/support/error.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <cerrno>
#include <cstdlib>

namespace rulec {

ScratchFolder::~ScratchFolder() {
  if (!path_.empty())
    std::ignore = llvm::sys::fs::remove_directories(path_);
}

llvm::Expected<std::string> ScratchFolder::write(Model& model, const Format& format) {
  llvm::SmallString<128> parent;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, parent);
  const auto misfortune = [&](const std::string& reason) {
    return failure("cannot write a trial copy under {:?}: {}", parent.str(), reason);
  };
  // LLVM's own function would let the user's group read the weights.
  std::string folder = fmt::format("{}/rulec-XXXXXX", parent.str());
  if (!mkdtemp(folder.data()))
    return misfortune(std::generic_category().message(errno) + "; TMPDIR names another place");
  path_ = std::move(folder);

  std::string file = fmt::format("{}/model{}", path_, format.extension());
  if (llvm::Error error = format.write(model, file))
    return misfortune(llvm::toString(std::move(error)));
  return file;
}

} // namespace rulec
