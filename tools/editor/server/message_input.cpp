#include "tools/editor/server/message_input.h"

#include <fmt/format.h>

namespace rulec::lsp {
namespace {

constexpr int maxJsonDepth = 256;

/// A parser stops at the first mistake, so only the text up to there has to be counted right.
bool isTooDeep(llvm::StringRef json) {
  int depth = 0;
  bool isInString = false;
  for (size_t i = 0; i < json.size() && depth >= 0; ++i) {
    const char byte = json[i];
    if (byte == '"')
      isInString = !isInString;
    else if (isInString)
      i += byte == '\\' ? 1 : 0;
    else if (byte == '[' || byte == '{')
      ++depth;
    else if (byte == ']' || byte == '}')
      --depth;
    if (depth > maxJsonDepth)
      return true;
  }
  return false;
}

} // namespace

llvm::LogicalResult MessageInput::readStandardMessage(std::string& json) {
  if (llvm::failed(file_.readStandardMessage(json)))
    return llvm::failure();
  if (!isTooDeep(json))
    return llvm::success();
  refuse(fmt::format("the message nests arrays and objects more than {} deep", maxJsonDepth));
  return llvm::failure();
}

} // namespace rulec::lsp
