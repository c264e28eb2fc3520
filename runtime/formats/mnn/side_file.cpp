#include "runtime/formats/mnn/side_file.h"

#include "runtime/support/error.h"

#include <llvm/Support/FileSystem.h>

namespace rulec::mnn_format {
namespace {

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
  if (op.bytes("externalPath").empty())
    collectExtents(op, extents);
  return extents;
}

} // namespace

bool usesSideFile(const Table& op) { return !extentsOf(op).empty(); }

llvm::Error SideFile::require(const Table& op) {
  for (const flatbuffer::Scalars extent : extentsOf(op)) {
    if (!file_)
      if (llvm::Error error = mapDataFile(path_, modelPath_).moveInto(file_))
        return failure("its weights are in '{}': {}", path_, llvm::toString(std::move(error)));
    uint64_t left = bytes().size();
    for (const uint64_t size : extent.integers()) {
      if (size > left)
        return failure("its weights lie past the end of '{}', which is damaged or cut short", path_);
      left -= size;
    }
  }
  return llvm::Error::success();
}

void SideFile::accompany(llvm::StringRef modelPath, std::vector<OutputFile>& files) const {
  if (file_ && !llvm::sys::fs::equivalent(path_, pathFor(modelPath)))
    files.push_back({pathFor(modelPath), [this](llvm::raw_ostream& out) { out << bytes(); }});
}

} // namespace rulec::mnn_format
