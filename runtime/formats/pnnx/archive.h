// A .pnnx.bin: a zip archive whose entries are not compressed.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

namespace rulec::pnnx {

struct Archive {
  /// Bytes by name, in the order of the file.
  llvm::MapVector<llvm::StringRef, llvm::StringRef> entries;
  /// pnnx has written ZIP64 since 2024. Readers from before then know only the plain form.
  bool isZip64 = true;
};

/// The names and bytes are views of `file`.
llvm::Expected<Archive> readArchive(llvm::StringRef file);

/// Lays it out as pnnx does, and as ZIP64 also where the plain form is too small. Names must be under 64 KiB.
void writeArchive(const Archive& archive, llvm::raw_ostream& out);

} // namespace rulec::pnnx
