#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace rulec {

struct BodyFile {
  /// From the root of the repository.
  llvm::StringRef path;
  llvm::StringRef text;
};

/// Those from which the shipped bodies of all stacks were compiled.
llvm::ArrayRef<BodyFile> bodyFiles();

} // namespace rulec
