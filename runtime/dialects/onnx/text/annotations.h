// What ONNX's text syntax has no place for: doc strings, metadata, denotations and the `value_info` of
// functions. They travel in comments, which other readers skip:
//
//   #@ graph node "y": metadata "source" "model.py:12"
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace onnx {
class ModelProto;
} // namespace onnx

namespace rulec::onnx_format {

/// Removes the annotations from `model`, and gives the lines that stand for them.
std::string takeAnnotations(onnx::ModelProto& model);

/// Adds the annotations in `text` to `model`, which was parsed from it. One whose owner is gone is skipped.
void restoreAnnotations(llvm::StringRef text, onnx::ModelProto& model);

/// All other comments in `text`, a line each.
std::string commentsIn(llvm::StringRef text);

} // namespace rulec::onnx_format
