#include "runtime/dialects/onnx/text/annotations.h"
#include "runtime/dialects/onnx/text/scan.h"
#include "runtime/dialects/onnx/text/text.h"
#include "runtime/dialects/onnx/wire/validate.h"
#include "runtime/support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <onnx/defs/parser.h>

namespace rulec::onnx_format {
namespace {

std::string withPlainLineEnds(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> lines;
  text.split(lines, "\r\n");
  return llvm::join(lines, "\n");
}

/// Columns count characters.
llvm::Error failureAt(llvm::StringRef text, size_t offset, llvm::StringRef message) {
  const llvm::StringRef before = text.take_front(offset);
  const llvm::StringRef line = before.substr(before.rfind('\n') + 1);
  const auto column = llvm::count_if(line, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
  std::string printable;
  llvm::raw_string_ostream stream(printable);
  llvm::printEscapedString(message, stream);
  return failure("line {}, column {}: {}", before.count('\n') + 1, column + 1, printable);
}

/// ONNX's parser recurses on brackets, without a limit of its own.
llvm::Error checkNesting(llvm::StringRef text, size_t maxDepth) {
  unsigned depth = 0;
  const size_t tooDeep = findInCode(text, 0, [&](size_t offset) {
    if (text[offset] == '(' || text[offset] == '{')
      ++depth;
    else if ((text[offset] == ')' || text[offset] == '}') && depth > 0)
      --depth;
    return depth > maxDepth;
  });
  if (tooDeep == llvm::StringRef::npos)
    return llvm::Error::success();
  return failureAt(
      text, tooDeep,
      fmt::format("brackets are nested more than {} deep; {}", maxDepth, howToRaise(&Limits::subgraphs)));
}

class Parser : public onnx::OnnxParser {
public:
  using OnnxParser::OnnxParser;
  size_t offset() const { return next_ - start_; }
};

} // namespace

llvm::Expected<std::string> parseText(llvm::StringRef text, const Limits& limits) {
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}))
    return failure("the file is in UTF-16; save it as UTF-8");
  text.consume_front("\xef\xbb\xbf");
  if (text.trim().empty())
    return failure("the file is empty");
  const std::string source = withPlainLineEnds(text);
  if (const size_t zero = source.find('\0'); zero != std::string::npos)
    return failureAt(source, zero, "a zero byte; this is not ONNX's text syntax");
  if (llvm::Error error = checkNesting(source, maxMessageDepth(limits.subgraphs)))
    return error;

  Parser parser(source.c_str());
  onnx::ModelProto model;
  try {
    // The message starts with two lines of its own about the place.
    if (const onnx::Common::Status status = parser.Parse(model); !status.IsOK())
      return failureAt(source, parser.offset(), llvm::StringRef(status.ErrorMessage()).rsplit('\n').second);
  } catch (const std::logic_error&) {
    return failureAt(source, parser.offset(), "the number before this is malformed or out of range");
  } catch (const std::exception& exception) {
    return failureAt(source, parser.offset(), exception.what());
  }
  restoreAnnotations(source, model);
  return model.SerializeAsString();
}

} // namespace rulec::onnx_format
