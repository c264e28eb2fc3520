#include "runtime/dialects/pnnx/script.h"

#include "runtime/support/error.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace rulec::pnnx {
namespace {

constexpr size_t extensionSize = llvm::StringRef(".pnnx.bin").size();

/// The path in the script's `zipfile.ZipFile('...', 'r')`, if it can mean `binPath`. A relative one counts
/// from the folder in which pnnx ran.
std::optional<llvm::StringRef> findArchivePath(llvm::StringRef script, llvm::StringRef binPath) {
  using llvm::sys::path::filename;
  const llvm::StringRef path = script.split("zipfile.ZipFile('").second.split("', 'r')").first;
  if (filename(path) != filename(binPath) ||
      (llvm::sys::path::is_absolute(path) && !llvm::sys::fs::equivalent(path, binPath)))
    return std::nullopt;
  return path;
}

} // namespace

llvm::Error detachScript(llvm::StringRef binPath, const Limits& limits, Transaction& transaction) {
  const llvm::StringRef stem = binPath.drop_back(extensionSize);
  const std::string scriptPath = fmt::format("{}_pnnx.py", stem);
  const auto script = llvm::expectedToOptional(mapFile(scriptPath));
  const llvm::StringRef text = script ? (*script)->getBuffer() : "";
  const std::optional<llvm::StringRef> path = findArchivePath(text, binPath);
  if (!path)
    return llvm::Error::success();

  std::string ending = "_pnnx.bin";
  for (int number = 1; isTaken(stem.str() + ending); ++number)
    ending = fmt::format("_pnnx.{}.bin", number);
  llvm::Expected<InputFile> archive = mapDataFile(binPath, transaction.path(), limits.allowsOutsideData);
  if (!archive)
    return failure("cannot keep the weights of {:?}: {}", llvm::sys::path::filename(scriptPath),
                   toString(archive.takeError()));
  if (llvm::Error error = transaction.add(OutputFile::of(stem.str() + ending, archive->bytes()), binPath))
    return error;
  const size_t end = path->end() - text.begin();
  const std::string edited = (text.take_front(end - extensionSize) + ending + text.substr(end)).str();
  return transaction.add(OutputFile::of(scriptPath, edited));
}

} // namespace rulec::pnnx
