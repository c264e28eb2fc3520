// Formatted lines, and what lines up from one to the next.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace rulec::formatter {

struct Line {
  size_t indent = 0;
  std::string text;

  /// The length of the `before`, `let`, `when` or `after` that starts the line, if one does.
  size_t keywordLength = 0;
  /// The keyword's statements follow in braces.
  bool opensBlock = false;
  /// It is a comment, or the rest of a statement, between the sections of a rule.
  bool isBetweenSections = false;

  /// The `=` of a statement that fills the line.
  struct Assignment {
    size_t offset;
    size_t originalColumn;
    bool wasPadded;
  };
  std::optional<Assignment> assignment;

  /// The line starts just inside a bracket that an earlier line has left open.
  struct Anchor {
    size_t line;
    size_t offset;
  };
  std::optional<Anchor> anchor;
};

size_t widthOf(llvm::StringRef text);

/// Lines up what follows the keywords of neighbouring sections, and the `=` that the author had lined up.
std::string joinLines(llvm::MutableArrayRef<Line> lines, llvm::StringRef lineBreak);

} // namespace rulec::formatter
