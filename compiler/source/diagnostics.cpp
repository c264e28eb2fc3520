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

std::optional<llvm::StringRef> nearestSpelling(llvm::StringRef typed,
                                               llvm::ArrayRef<llvm::StringRef> candidates) {
  // A third of the letters may be wrong, but never all of them.
  const unsigned limit = typed.size() < 2 ? 0 : (typed.size() + 2) / 3;
  std::optional<std::tuple<unsigned, unsigned, llvm::StringRef>> best;
  for (const llvm::StringRef candidate : candidates) {
    if (candidate == typed)
      continue;
    unsigned distance = typed.edit_distance_insensitive(candidate, true, limit + 1);
    // Two letters that changed places are one slip.
    if (distance == 2 && std::ranges::is_permutation(typed, candidate))
      distance = 1;
    if (distance > limit)
      continue;
    const std::tuple rank(distance, typed.edit_distance(candidate), candidate);
    if (!best || rank < *best)
      best = rank;
  }
  if (!best)
    return std::nullopt;
  return std::get<llvm::StringRef>(*best);
}

std::string didYouMean(llvm::StringRef typed, llvm::ArrayRef<llvm::StringRef> candidates) {
  const std::optional<llvm::StringRef> nearest = nearestSpelling(typed, candidates);
  return nearest ? fmt::format("; did you mean '{}'?", *nearest) : "";
}

} // namespace rulec
