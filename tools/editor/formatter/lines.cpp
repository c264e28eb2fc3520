#include "tools/editor/formatter/lines.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Unicode.h>

#include <vector>

namespace rulec::formatter {
namespace {

/// Spaces to put into a line.
struct Padding {
  size_t offset = 0;
  size_t width = 0;
};

void alignSections(llvm::ArrayRef<Line> lines, llvm::MutableArrayRef<Padding> paddings) {
  for (size_t begin = 0, end = 0; begin < lines.size(); begin = std::max(end, begin + 1)) {
    size_t width = 0;
    for (end = begin; end < lines.size() && (lines[end].keywordLength > 0 || lines[end].isBetweenSections);) {
      width = std::max(width, lines[end].keywordLength);
      if (lines[end++].opensBlock)
        break;
    }
    for (size_t i = begin; i < end; ++i)
      if (const size_t length = lines[i].keywordLength;
          length > 0 && !lines[i].opensBlock && lines[i].text.size() > length)
        paddings[i] = {length, width - length};
  }
}

void alignAssignments(llvm::ArrayRef<Line> lines, llvm::MutableArrayRef<Padding> paddings) {
  const auto widthOfTargets = [](const Line& line) {
    return widthOf(llvm::StringRef(line.text).take_front(line.assignment->offset));
  };
  for (size_t begin = 0, end = 0; begin < lines.size(); begin = std::max(end, begin + 1)) {
    size_t width = 0;
    bool wasPadded = false;
    for (end = begin; end < lines.size() && lines[end].assignment &&
                      lines[end].assignment->originalColumn == lines[begin].assignment->originalColumn;
         ++end) {
      width = std::max(width, widthOfTargets(lines[end]));
      wasPadded |= lines[end].assignment->wasPadded;
    }
    for (size_t i = begin; i < end && wasPadded; ++i)
      paddings[i] = {lines[i].assignment->offset, width - widthOfTargets(lines[i])};
  }
}

} // namespace

size_t widthOf(llvm::StringRef text) {
  const int width = llvm::sys::unicode::columnWidthUTF8(text);
  return width < 0 ? text.size() : width;
}

std::string joinLines(llvm::MutableArrayRef<Line> lines, llvm::StringRef lineBreak) {
  std::vector<Padding> paddings(lines.size());
  alignSections(lines, paddings);
  alignAssignments(lines, paddings);
  std::string text;
  for (auto [line, padding] : llvm::zip_equal(lines, paddings)) {
    if (const auto& anchor = line.anchor)
      line.indent = lines[anchor->line].indent + paddings[anchor->line].width +
                    widthOf(llvm::StringRef(lines[anchor->line].text).take_front(anchor->offset));
    if (!line.text.empty())
      text +=
          std::string(line.indent, ' ') + std::string(line.text).insert(padding.offset, padding.width, ' ');
    text += lineBreak;
  }
  return text;
}

} // namespace rulec::formatter
