#pragma once

#include "runtime/io/files/output_lock.h"
#include "runtime/io/files/temporary.h"

#include <deque>

namespace rulec {

/// The files of one result. Each goes to a temporary as it is added, so a full disk shows before anything is
/// replaced. `commit` then only renames, in such an order that a kill at any point leaves no model beside
/// weights that are not its own.
///
/// A file that is replaced keeps its permissions, and no file is open to anyone who cannot read the origin.
class Transaction {
public:
  /// For files among which there is no model.
  Transaction() = default;
  /// `stop` ends a wait for another writer.
  Transaction(llvm::StringRef modelPath, Origin origin, std::stop_token stop = {})
      : path_(modelPath), origin_(std::move(origin)), stop_(std::move(stop)) {}

  const std::string& path() const { return path_; }
  /// Waits until no one else is writing that model. What is on disk may be relied on from then on.
  llvm::Error lock();

  // The files go into place in the order of these functions.

  /// A file that no model refers to, such as a report. If it is new, it gets the permissions of `like`.
  llvm::Error add(const OutputFile& file, llvm::StringRef like = {});
  /// A data file that the model names. It must be new, or hold the same bytes already.
  llvm::Error addData(const OutputFile& file);
  /// The data file whose name follows from the model's. Other bytes in its place are replaced only if there
  /// is a model to replace that `usesWeights`. Both are moved aside until the new pair is whole.
  llvm::Error addWeights(const OutputFile& file, llvm::function_ref<bool()> usesWeights);
  llvm::Error addModel(const OutputFile& file);
  /// Gives a result that is whole already better names: `data` and then `model` replace what is there, and
  /// the data file that was added last is removed. If that fails, the result stays as it is.
  llvm::Error addRenaming(const OutputFile& data, const OutputFile& model);

  /// Whether `addWeights` has found other bytes in their place.
  bool replacesWeights() const { return weights_ && isTaken(weights_->target()); }
  /// Counts a data file that the result uses where it is.
  void keep(const FileStamp& data) { size_ += data.status.st_size; }
  /// Of the model and its data files.
  uint64_t size() const { return size_; }

  /// On failure the model and its data files are as they were.
  llvm::Error commit();

  /// Brings back a pair that a kill has left moved aside.
  static llvm::Error recover(llvm::StringRef model, llvm::StringRef weights);

private:
  llvm::Error stage(const OutputFile& file, llvm::StringRef like, Temporary*& staged);
  llvm::Error placeAll();
  llvm::Error place(Temporary& file);
  void finishRenaming();

  std::string path_;
  Origin origin_;
  std::stop_token stop_;
  uint64_t size_ = 0;
  OutputLock lock_;
  bool replacesModel_ = false;
  /// What to remove if the commit fails.
  std::vector<llvm::StringRef> created_;

  std::deque<Temporary> temporaries_;
  std::vector<Temporary*> others_;
  std::vector<Temporary*> data_;
  Temporary* weights_ = nullptr;
  Temporary* model_ = nullptr;
  Temporary* renamedData_ = nullptr;
  Temporary* renamedModel_ = nullptr;
};

} // namespace rulec
