#include "tools/editor/signature/body_files.h"

namespace rulec {

llvm::ArrayRef<BodyFile> bodyFiles() {
  static constexpr BodyFile files[] = {
#include "body_files.inc"
  };
  return files;
}

} // namespace rulec
