// The one place that names the dialects and the model formats.
#pragma once

#include "runtime/format/format.h"

namespace rulec {

/// Null if there is no such dialect.
const Dialect* findDialect(llvm::StringRef name);
/// In alphabetical order.
std::vector<llvm::StringRef> dialectNames();

llvm::ArrayRef<const Format*> modelFormats();
/// For messages: `.onnx, .onnxtxt, ...`
std::string modelExtensions();
/// The format whose extension ends `path`, in upper or lower case. The error lists the known ones.
llvm::Expected<const Format*> findFormat(llvm::StringRef path);

} // namespace rulec
