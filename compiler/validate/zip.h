#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace rulec::validate {

struct ZipMember {
  std::string name;
  std::string bytes;
};

/// Reads members that are stored or deflated, with 32-bit or 64-bit sizes.
llvm::Expected<std::vector<ZipMember>> unzip(llvm::StringRef archive);

} // namespace rulec::validate
