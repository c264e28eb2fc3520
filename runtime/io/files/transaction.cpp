#include "runtime/io/files/transaction.h"

#include "runtime/support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <csignal>
#include <fcntl.h>
#include <unistd.h>

namespace rulec {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;

constexpr llvm::StringLiteral asideSuffix = ".rulec-old";

std::string asidePath(llvm::StringRef path) { return (path + asideSuffix).str(); }

bool isMovedAside(llvm::StringRef path) { return !isTaken(path) && isTaken(asidePath(path)); }

/// Keeps a power cut from undoing a rename but not the next.
void syncFolderOf(llvm::StringRef path) {
  if (const int folder = open(folderOf(path).str().c_str(), O_RDONLY | O_CLOEXEC); folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

llvm::Error cannotBringBack(llvm::StringRef model, std::error_code cause) {
  return failure(
      "a run that was replacing it has left it as {:?}, and it cannot be brought back: {}; drop {} "
      "from that name, and from that of its weights if they have it too",
      filename(asidePath(model)), cause.message(), asideSuffix.str());
}

/// The model goes last, and not without its weights.
llvm::Error bringBack(llvm::StringRef model, llvm::StringRef weights) {
  if (!isMovedAside(model))
    return llvm::Error::success();
  for (const llvm::StringRef path : {weights, model}) {
    if (const std::error_code code =
            isTaken(asidePath(path)) ? fs::rename(asidePath(path), path) : std::error_code())
      return cannotBringBack(model, code);
    syncFolderOf(path);
  }
  return llvm::Error::success();
}

/// The model goes first, so that one which lies aside always has its weights.
void discardAside(llvm::StringRef model, llvm::StringRef weights) {
  for (const llvm::StringRef path : {model, weights})
    std::ignore = fs::remove(asidePath(path));
}

llvm::Error moveAside(llvm::StringRef model, llvm::StringRef weights) {
  discardAside(model, weights);
  for (const llvm::StringRef path : {model, weights}) {
    if (const std::error_code code = isTaken(path) ? fs::rename(path, asidePath(path)) : std::error_code())
      return cannotWrite(path, code);
    syncFolderOf(path);
  }
  return llvm::Error::success();
}

llvm::Error belongsToAnother(llvm::StringRef path) {
  return failure("cannot write {:?}: that file may hold the weights of another model; move or remove it, or "
                 "write to another place",
                 filename(path));
}

} // namespace

llvm::Error Transaction::recover(llvm::StringRef model, llvm::StringRef weights) {
  if (weights.empty() || !isMovedAside(model))
    return llvm::Error::success();
  // The run that moved it may still be at work.
  OutputLock lock;
  const std::error_code code = lock.acquire(model);
  return code ? cannotBringBack(model, code) : bringBack(model, weights);
}

llvm::Error Transaction::lock() {
  if (const std::error_code code = lock_.acquire(path_, stop_))
    return cannotWrite(path_, code);
  replacesModel_ = fs::exists(path_) || isMovedAside(path_);
  return llvm::Error::success();
}

llvm::Error Transaction::stage(const OutputFile& file, llvm::StringRef like, Temporary*& staged) {
  const bool exists = fs::exists(file.path);
  const Access access{llvm::expectedToOptional(FileStamp::of(exists ? file.path : like)), origin_.files};
  staged = &temporaries_.emplace_back(lock_.prefix());
  // Where nothing is replaced, a power cut can take only what can be made again.
  return staged->fill(file, access, /*syncs=*/exists || replacesModel_);
}

llvm::Error Transaction::add(const OutputFile& file, llvm::StringRef like) {
  return stage(file, like, others_.emplace_back());
}

llvm::Error Transaction::addData(const OutputFile& file) {
  Temporary*& data = data_.emplace_back();
  if (llvm::Error error = stage(file, path_, data))
    return error;
  size_ += data->size();
  return isTaken(file.path) && !data->changesNothing() ? belongsToAnother(file.path) : llvm::Error::success();
}

llvm::Error Transaction::addWeights(const OutputFile& file, llvm::function_ref<bool()> usesWeights) {
  if (llvm::Error error = bringBack(path_, file.path))
    return error;
  if (!isTaken(path_) || !usesWeights())
    return addData(file);
  if (llvm::Error error = stage(file, path_, weights_))
    return error;
  size_ += weights_->size();
  if (weights_->changesNothing())
    data_.push_back(std::exchange(weights_, nullptr));
  return llvm::Error::success();
}

llvm::Error Transaction::addModel(const OutputFile& file) {
  for (size_t index = 1; index < origin_.files.size(); ++index)
    if (fs::equivalent(origin_.files[index].path, path_))
      return failure("cannot write {:?}: it holds the weights of the input", filename(path_));
  llvm::Error error = stage(file, {}, model_);
  size_ += model_->size();
  return error;
}

llvm::Error Transaction::addRenaming(const OutputFile& data, const OutputFile& model) {
  if (llvm::Error error = stage(data, path_, renamedData_))
    return error;
  llvm::Error error = stage(model, {}, renamedModel_);
  size_ += renamedModel_->size() - model_->size();
  return error;
}

llvm::Error Transaction::commit() {
  // A signal between two renames would leave the work half done.
  sigset_t all, earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &earlier);
  const llvm::scope_exit unblock([&] { pthread_sigmask(SIG_SETMASK, &earlier, nullptr); });

  if (llvm::Error error = placeAll()) {
    for (const llvm::StringRef path : created_)
      std::ignore = fs::remove(path);
    if (weights_)
      return llvm::joinErrors(std::move(error), bringBack(path_, weights_->target()));
    return error;
  }
  if (weights_)
    discardAside(path_, weights_->target());
  if (renamedModel_)
    finishRenaming();
  return llvm::Error::success();
}

llvm::Error Transaction::placeAll() {
  for (Temporary* file : others_) {
    // A replacement cannot be taken back, and may refer to the files before it.
    const bool replaces = isTaken(file->target());
    if (llvm::Error error = place(*file))
      return error;
    if (replaces)
      created_.clear();
  }
  for (Temporary* file : data_)
    if (llvm::Error error = place(*file))
      return error;
  if (weights_) {
    if (llvm::Error error = moveAside(path_, weights_->target()))
      return error;
    if (llvm::Error error = place(*weights_))
      return error;
  }
  return model_ ? place(*model_) : llvm::Error::success();
}

llvm::Error Transaction::place(Temporary& file) {
  const bool isNew = !isTaken(file.target());
  if (llvm::Error error = file.moveIntoPlace())
    return error;
  if (isNew)
    created_.push_back(file.target());
  // A model of one file is whole whether or not its rename outlasts a power cut.
  if (replacesModel_ && (weights_ || !data_.empty()))
    syncFolderOf(file.target());
  return llvm::Error::success();
}

void Transaction::finishRenaming() {
  for (Temporary* file : {renamedData_, renamedModel_}) {
    if (llvm::errorToBool(file->moveIntoPlace()))
      return;
    syncFolderOf(path_);
  }
  std::ignore = fs::remove(data_.back()->target());
}

} // namespace rulec
