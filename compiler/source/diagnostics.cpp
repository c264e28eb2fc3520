#include "compiler/source/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

#include <set>
#include <tuple>

namespace rulec {

Diagnostic& Diagnostic::note(Span where, std::string text) {
  notes.push_back({Severity::Note, where, std::move(text), {}});
  return *this;
}

Diagnostic& Diagnostics::report(Severity severity, Span span, std::string message) {
  if (severity == Severity::Error)
    ++errorCount_;
  return diagnostics_.emplace_back(Diagnostic{severity, span, std::move(message), {}});
}

void Diagnostics::withdraw(size_t count, Span text) {
  const auto isWithdrawn = [&](const Diagnostic& diagnostic) {
    const char* place = diagnostic.span.begin;
    const bool isInside = !std::less()(place, text.begin) && std::less()(place, text.end);
    errorCount_ -= isInside && diagnostic.severity == Severity::Error ? 1 : 0;
    return isInside;
  };
  const auto first = std::next(diagnostics_.begin(), static_cast<ptrdiff_t>(count));
  diagnostics_.erase(std::remove_if(first, diagnostics_.end(), isWithdrawn), diagnostics_.end());
}

std::vector<Diagnostic> Diagnostics::sorted() const {
  std::set<std::tuple<const char*, Severity, llvm::StringRef>> seen;
  std::vector<Diagnostic> result;
  for (const Diagnostic& diagnostic : diagnostics_)
    if (seen.emplace(diagnostic.span.begin, diagnostic.severity, diagnostic.message).second)
      result.push_back(diagnostic);

  const auto place = [this](const Diagnostic& diagnostic) -> std::pair<llvm::StringRef, ptrdiff_t> {
    const SourceFile* file = sources_.fileOf(diagnostic.span);
    if (!file)
      return {};
    return {file->path, diagnostic.span.begin - file->text.begin()};
  };
  llvm::stable_sort(result, [&](const Diagnostic& a, const Diagnostic& b) { return place(a) < place(b); });
  return result;
}

} // namespace rulec
