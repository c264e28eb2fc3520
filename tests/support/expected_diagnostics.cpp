#include "tests/support/expected_diagnostics.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

namespace rulec::test {
namespace {

constexpr std::array<llvm::StringRef, 3> severities = {"error", "warning", "note"};

/// Each as `path:line: severity@column: message`.
std::vector<std::string> expectationsIn(const SourceFile& file) {
  std::vector<std::string> expected;
  unsigned number = 0;
  unsigned codeLine = 0;
  for (llvm::StringRef line : llvm::split(file.text, '\n')) {
    ++number;
    line = line.trim();
    if (!line.empty() && !line.starts_with("//"))
      codeLine = number;
    else if (line.consume_front("// ") && line.contains('@') &&
             llvm::is_contained(severities, line.split('@').first))
      expected.push_back(fmt::format("{}:{}: {}", file.path, codeLine, line));
  }
  return expected;
}

} // namespace

std::vector<std::string> findMismatches(const SourceFile& file, const Diagnostics& diagnostics) {
  std::vector<std::string> expected = expectationsIn(file);
  std::vector<std::string> mismatches;
  const auto check = [&](const Diagnostic& diagnostic) {
    const Location place = diagnostics.sources().locate(diagnostic.span);
    const std::string actual =
        fmt::format("{}:{}: {}@{}: {}", place.file ? place.file->path : "", place.line,
                    severities[static_cast<size_t>(diagnostic.severity)], place.column, diagnostic.message);
    if (const auto match = llvm::find(expected, actual); match != expected.end())
      expected.erase(match);
    else
      mismatches.push_back("unexpected: " + actual);
  };

  for (const Diagnostic& diagnostic : diagnostics.sorted()) {
    check(diagnostic);
    for (const Diagnostic& note : diagnostic.notes)
      if (diagnostics.sources().fileOf(note.span) == &file)
        check(note);
  }
  for (const std::string& unmet : expected)
    mismatches.push_back("missing: " + unmet);
  return mismatches;
}

} // namespace rulec::test
