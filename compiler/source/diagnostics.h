// Source text, places in it, and messages about them.
#pragma once

#include "runtime/support/error.h"
#include "runtime/support/misspelling.h"
#include "runtime/support/text.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/raw_ostream.h>

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace rulec {

/// A range of bytes in a buffer that `Sources` owns.
struct Span {
  const char* begin = nullptr;
  const char* end = nullptr;

  llvm::StringRef text() const { return {begin, static_cast<size_t>(end - begin)}; }
  Span through(Span last) const { return {begin, last.end}; }
};

struct SourceFile {
  std::string path;
  /// Without any byte-order mark.
  llvm::StringRef text;
};

/// Lines and columns count from 1, and columns count characters.
struct Location {
  const SourceFile* file = nullptr;
  unsigned line = 0;
  unsigned column = 0;
};

/// Owns the text of every file that a compilation reads.
class Sources {
public:
  Sources();
  ~Sources();

  /// Reading one file twice, by whatever path, gives the same object.
  llvm::Expected<const SourceFile*> load(llvm::StringRef path);
  const SourceFile& add(llvm::StringRef path, llvm::StringRef text);

  /// Null, like the file of a `Location`, for a span that lies in no file.
  const SourceFile* fileOf(Span span) const;
  Location locate(Span span) const;

private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

enum class Severity : uint8_t { Error, Warning, Note };

struct Diagnostic {
  Severity severity;
  Span span;
  std::string message;
  std::vector<Diagnostic> notes;

  Diagnostic& note(Span where, std::string text);
};

class Diagnostics {
public:
  explicit Diagnostics(const Sources& sources) : sources_(sources) {}

  template <typename... Args> Diagnostic& error(Span span, fmt::format_string<Args...> text, Args&&... args) {
    return report(Severity::Error, span, fmt::format(text, std::forward<Args>(args)...));
  }
  template <typename... Args>
  Diagnostic& warning(Span span, fmt::format_string<Args...> text, Args&&... args) {
    return report(Severity::Warning, span, fmt::format(text, std::forward<Args>(args)...));
  }
  Diagnostic& report(Severity severity, Span span, std::string message);

  const Sources& sources() const { return sources_; }
  /// Counts repeats too, so that a stage can tell whether it has just reported something.
  size_t errorCount() const { return errorCount_; }
  /// Counts again an error that has been reported, for what depends on the faulty item.
  void noteEarlierError() { ++errorCount_; }

  size_t reportCount() const { return diagnostics_.size(); }
  /// Takes back what has been reported inside `text` since `reportCount` was `count`.
  void withdraw(size_t count, Span text);

  /// In order of file and position, and without the repeats that come from checking a file for several
  /// dialects or a pattern at several uses.
  std::vector<Diagnostic> sorted() const;
  /// As Clang does: `file:line:column: error: message`, the source line and a caret. Past the first
  /// hundred, diagnostics are only counted.
  void print(llvm::raw_ostream& out) const;

private:
  const Sources& sources_;
  std::deque<Diagnostic> diagnostics_;
  size_t errorCount_ = 0;
};

} // namespace rulec
