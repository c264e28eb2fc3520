// The records of a zip archive, after section 4.3 of PKWARE's APPNOTE.TXT.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <vector>

namespace rulec::zip {

/// The part of a record whose size is fixed, signature included.
struct Record {
  llvm::StringRef signature;
  size_t size;

  bool starts(llvm::StringRef bytes) const { return bytes.size() >= size && bytes.starts_with(signature); }
};

constexpr Record localHeader{"PK\3\4", 30};
constexpr Record centralHeader{"PK\1\2", 46};
constexpr Record endRecord{"PK\5\6", 22};
constexpr Record end64Record{"PK\6\6", 56};
constexpr Record end64Locator{"PK\6\7", 20};

/// Where a central header has the offset of its member, and the end record that of the directory.
constexpr size_t memberOffsetField = 42;
constexpr size_t directoryOffsetField = 16;
/// The extra field with the numbers that need 64 bits.
constexpr uint16_t zip64FieldId = 1;

struct Entry {
  llvm::StringRef name;
  /// Of the central header.
  uint64_t position = 0;
  bool isEncrypted = false;
  uint16_t method = 0;
  uint32_t checksum = 0;
  uint64_t packedSize = 0;
  uint64_t size = 0;
  /// Of the local header.
  uint64_t offset = 0;
  /// With the date, as MS-DOS packs them.
  uint32_t time = 0;
  llvm::StringRef comment;
};

struct Directory {
  std::vector<Entry> entries;
  uint64_t position = 0;
  uint64_t endPosition = 0;
  bool isZip64 = false;
  llvm::StringRef comment;
};

llvm::Expected<Directory> readDirectory(llvm::StringRef file);

uint32_t checksum(llvm::StringRef bytes);

} // namespace rulec::zip
