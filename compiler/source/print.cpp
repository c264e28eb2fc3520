// Shows diagnostics on a terminal.

#include "compiler/source/print.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Unicode.h>

namespace rulec {
namespace {

using Colors = llvm::raw_ostream::Colors;

constexpr size_t maxPrinted = 100;
constexpr size_t tabStop = 8;
/// How much of a long line is shown on each side of the caret, in bytes.
constexpr size_t reach = 120;

/// A source line as it is shown, and the line of marks to go under it.
struct Excerpt {
  std::string text;
  std::string marks;

  void append(llvm::StringRef source, char mark) {
    while (!source.empty()) {
      const std::string shown = source.consume_front("\t")
                                    ? std::string(tabStop - marks.size() % tabStop, ' ')
                                    : takeCharacter(source);
      text += shown;
      marks.append(std::max(llvm::sys::unicode::columnWidthUTF8(shown), 0), mark);
    }
  }
};

Excerpt excerptAt(const SourceFile& file, Span span) {
  llvm::StringRef left = Span{file.text.begin(), span.begin}.text();
  if (const size_t lineBreak = left.find_last_of("\r\n"); lineBreak != llvm::StringRef::npos)
    left = left.drop_front(lineBreak + 1);
  llvm::StringRef right = Span{span.begin, file.text.end()}.text();
  right = right.take_front(right.find_first_of("\r\n"));

  Excerpt excerpt;
  if (left.size() > reach) {
    excerpt.append("...", ' ');
    left = left.take_back(reach).drop_while(continuesCharacter);
  }
  const size_t shown = right.size() - right.substr(reach).drop_while(continuesCharacter).size();
  const size_t marked = std::min(shown, span.text().size());

  excerpt.append(left, ' ');
  const size_t caret = excerpt.marks.size();
  excerpt.append(right.take_front(marked), '~');
  const size_t marksEnd = std::max(excerpt.marks.size(), caret + 1);
  excerpt.append(right.slice(marked, shown), ' ');
  if (shown < right.size())
    excerpt.append("...", ' ');
  excerpt.marks.resize(marksEnd);
  excerpt.marks[caret] = '^';
  return excerpt;
}

void printBold(llvm::raw_ostream& out, Colors color, llvm::StringRef text) {
  if (out.has_colors())
    out.changeColor(color, /*Bold=*/true);
  out << text;
  if (out.has_colors())
    out.resetColor();
}

} // namespace

void printSeverity(llvm::raw_ostream& out, Severity severity) {
  switch (severity) {
  case Severity::Error:
    return printBold(out, Colors::RED, "error: ");
  case Severity::Warning:
    return printBold(out, Colors::MAGENTA, "warning: ");
  case Severity::Note:
    return printBold(out, Colors::CYAN, "note: ");
  }
}

void printDiagnostic(llvm::raw_ostream& out, const Sources& sources, const Diagnostic& diagnostic) {
  const Location place = sources.locate(diagnostic.span);
  if (place.file)
    printBold(out, Colors::SAVEDCOLOR,
              fmt::format("{}:{}:{}: ", printable(place.file->path), place.line, place.column));
  printSeverity(out, diagnostic.severity);

  // Further lines are indented, so that quoted text cannot pass for a diagnostic of its own.
  llvm::ListSeparator lineBreak("\n  ");
  for (const llvm::StringRef line : llvm::split(diagnostic.message, '\n')) {
    out << lineBreak;
    printBold(out, Colors::SAVEDCOLOR, printable(line));
  }
  out << '\n';

  if (place.file) {
    const Excerpt excerpt = excerptAt(*place.file, diagnostic.span);
    out << excerpt.text << '\n';
    printBold(out, Colors::GREEN, excerpt.marks);
    out << '\n';
  }
  for (const Diagnostic& note : diagnostic.notes)
    printDiagnostic(out, sources, note);
}

void Diagnostics::print(llvm::raw_ostream& out) const {
  // Each severity has its own allowance, so that warnings never crowd out an error.
  size_t errors = 0;
  size_t others = 0;
  size_t omitted = 0;
  for (const Diagnostic& diagnostic : sorted()) {
    if (++(diagnostic.severity == Severity::Error ? errors : others) <= maxPrinted)
      printDiagnostic(out, sources_, diagnostic);
    else
      ++omitted;
  }
  if (omitted > 0)
    printDiagnostic(out, sources_, {Severity::Note, {}, fmt::format("{} more not shown", omitted), {}});
}

} // namespace rulec
