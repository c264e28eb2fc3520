// Zip archives: the weights of a PNNX model, the files after a TFLite model, and NumPy's .npz.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

namespace rulec::zip {

/// What an archive says besides names and bytes.
struct Notes {
  struct OfMember {
    uint32_t time = 0;
    llvm::StringRef comment;
  };
  llvm::StringMap<OfMember> members;
  llvm::StringRef comment;
};

/// An archive whose members are not compressed, and so can be views.
struct StoredArchive {
  /// Bytes by name, in the order of the directory.
  llvm::MapVector<llvm::StringRef, llvm::StringRef> entries;
  bool isZip64 = true;
  Notes notes = {};
};

llvm::Expected<StoredArchive> readStored(llvm::StringRef file);

/// Lays it out as pnnx does, and as ZIP64 also where the plain form is too small. Names must be under 64 KiB.
void writeStored(const StoredArchive& archive, llvm::raw_ostream& out);

struct Member {
  std::string name;
  std::string bytes;
};

/// Copies out members that are stored or deflated.
llvm::Expected<std::vector<Member>> unzip(llvm::StringRef file);

/// Whether `file` holds nothing from position `from` on but padding and an archive that `moveTail` can move.
bool isMovableTail(llvm::StringRef file, size_t from);

/// The bytes of such a tail, made fit to stand at `to`.
llvm::Expected<std::string> moveTail(llvm::StringRef file, size_t from, size_t to);

} // namespace rulec::zip
