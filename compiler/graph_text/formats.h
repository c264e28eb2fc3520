// Every kind of model file: those of the dialects, and `.graph`.
#pragma once

#include "runtime/io/files/format.h"

namespace rulec {

llvm::ArrayRef<const Format*> modelFormats();
/// For messages: `.onnx, .onnxtxt, ...`
std::string modelExtensions();
/// The format whose extension ends `path`, in upper or lower case. The error lists the known ones.
llvm::Expected<const Format*> findFormat(llvm::StringRef path);

} // namespace rulec
