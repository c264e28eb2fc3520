#include "tools/editor/server/positions.h"

namespace rulec::lsp {
namespace {

/// What a byte of UTF-8 adds to a column. A character of four bytes takes a pair of surrogates.
int codeUnits(unsigned char byte) { return (byte & 0xC0) == 0x80 ? 0 : byte >= 0xF0 ? 2 : 1; }

bool isLineBreak(char byte) { return byte == '\n' || byte == '\r'; }

/// Takes one line with its break off `text`.
llvm::StringRef dropLine(llvm::StringRef text) {
  text = text.drop_until(isLineBreak);
  return text.substr(text.starts_with("\r\n") ? 2 : 1);
}

llvm::lsp::Position toPosition(llvm::StringRef text, const char* pointer) {
  llvm::lsp::Position position;
  for (; text.drop_until(isLineBreak).begin() < pointer; ++position.line)
    text = dropLine(text);
  for (const char* byte = text.begin(); byte < pointer; ++byte)
    position.character += codeUnits(*byte);
  return position;
}

} // namespace

const char* toPointer(llvm::StringRef text, llvm::lsp::Position position) {
  for (; position.line > 0 && !text.empty(); --position.line)
    text = dropLine(text);
  const llvm::StringRef line = text.take_until(isLineBreak);
  int column = 0;
  return llvm::find_if(line, [&](char byte) { return (column += codeUnits(byte)) > position.character; });
}

llvm::lsp::Range toRange(llvm::StringRef text, Span span) {
  return {toPosition(text, span.begin), toPosition(text, std::max(span.begin, span.end))};
}

} // namespace rulec::lsp
