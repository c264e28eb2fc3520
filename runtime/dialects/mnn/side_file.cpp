#include "runtime/dialects/mnn/side_file.h"

#include "runtime/dialects/mnn/reader.h"
#include "runtime/dialects/mnn/records.h"
#include "runtime/io/files/transaction.h"
#include "runtime/support/error.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace rulec::mnn_format {
namespace {

namespace fs = llvm::sys::fs;

/// Each is an offset followed by the sizes of the pieces that start there.
using Extents = llvm::SmallVector<flatbuffer::Scalars, 1>;

void collectExtents(const Table& table, Extents& extents) {
  if (const flatbuffer::Scalars extent = table.scalars("external"); extent.size() > 1)
    extents.push_back(extent);
  for (const flatbuffer::Field& field : table.layout().fields) {
    if (field.kind == flatbuffer::FieldKind::Tables)
      for (const Table* child : table.tables(field))
        collectExtents(*child, extents);
    else if ((field.table || field.members) && table.table(field))
      collectExtents(*table.table(field), extents);
  }
}

Extents extentsOf(const Table& op) {
  Extents extents;
  collectExtents(op, extents);
  return extents;
}

std::string pathBeside(llvm::StringRef modelPath, llvm::StringRef name) {
  return (folderOf(modelPath) + "/" + name).str();
}

/// A model that cannot be read gets the benefit of the doubt.
bool mayUseSideFile(llvm::StringRef modelPath, const Limits& limits) {
  const auto model = llvm::expectedToOptional(readModel(modelPath, limits));
  return !model || !recordOf(**model)->sideFile.bytes().empty();
}

bool liesAt(const InputFile& file, llvm::StringRef path) {
  return fs::equivalent(file.stamp.path, path) && file.stamp.isCurrent();
}

llvm::Error addNamedCopy(llvm::StringRef name, const InputFile& file, Transaction& transaction) {
  const std::string path = pathBeside(transaction.path(), name);
  if (liesAt(file, path)) {
    transaction.keep(file.stamp);
    return llvm::Error::success();
  }
  if (llvm::is_contained(llvm::make_range(llvm::sys::path::begin(name), llvm::sys::path::end(name)), ".."))
    return failure("its weights in {:?} would lie outside the output's folder; write it beside the input",
                   name);
  if (const std::error_code code = fs::create_directories(folderOf(path)))
    return cannotWrite(path, code);
  return transaction.addData(OutputFile::of(path, file.bytes()));
}

} // namespace

std::string sideFilePathFor(llvm::StringRef modelPath) { return (modelPath + ".weight").str(); }

bool usesSideFile(const Table& op) { return op.bytes("externalPath").empty() && !extentsOf(op).empty(); }

llvm::Error SideFile::require(const Table& op) {
  const Extents extents = extentsOf(op);
  if (extents.empty())
    return llvm::Error::success();
  if (const llvm::StringRef name = op.bytes("externalPath"); !name.empty())
    return requireNamed(name);

  const std::string path = sideFilePathFor(modelPath_);
  const llvm::StringRef name = llvm::sys::path::filename(path);
  if (!weights_.buffer)
    if (llvm::Error error = mapDataFile(path, modelPath_, mayLieOutside_).moveInto(weights_))
      return failure("its weights are in '{}': {}", name, llvm::toString(std::move(error)));
  for (const flatbuffer::Scalars extent : extents) {
    uint64_t left = bytes().size();
    for (const uint64_t size : extent.integers()) {
      if (size > left)
        return failure("its weights lie past the end of '{}', which is damaged or cut short", name);
      left -= size;
    }
  }
  return llvm::Error::success();
}

/// MNN opens the path as it stands. One that is absolute, or leads to nothing beside the model, means the
/// same file wherever the model goes.
llvm::Error SideFile::requireNamed(llvm::StringRef name) {
  const std::string path = pathBeside(modelPath_, name);
  if (named_.contains(name) || llvm::sys::path::is_absolute(name) || name.contains('\0') || !fs::exists(path))
    return llvm::Error::success();
  if (llvm::Error error = mapDataFile(path, modelPath_, mayLieOutside_).moveInto(named_[name.str()]))
    return failure("its weights are in {:?}: {}", name, llvm::toString(std::move(error)));
  return llvm::Error::success();
}

std::vector<FileStamp> SideFile::stamps() const {
  std::vector<FileStamp> stamps;
  if (weights_.buffer)
    stamps.push_back(weights_.stamp);
  for (const InputFile& file : llvm::make_second_range(named_))
    stamps.push_back(file.stamp);
  return stamps;
}

llvm::Error SideFile::accompany(Transaction& transaction, const Limits& limits) const {
  const std::string path = sideFilePathFor(transaction.path());
  for (const auto& [name, file] : named_) {
    if (weights_.buffer && file.bytes() != bytes() &&
        llvm::sys::path::remove_leading_dotslash(name) == llvm::sys::path::filename(path))
      return failure("two of its weight files would be called {:?}; choose another name", name);
    if (llvm::Error error = addNamedCopy(name, file, transaction))
      return error;
  }
  if (!weights_.buffer)
    return llvm::Error::success();
  if (!liesAt(weights_, path))
    return transaction.addWeights(OutputFile::of(path, bytes()),
                                  [&] { return mayUseSideFile(transaction.path(), limits); });
  transaction.keep(weights_.stamp);
  return llvm::Error::success();
}

} // namespace rulec::mnn_format
