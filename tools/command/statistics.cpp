#include "tools/command/statistics.h"
#include "runtime/support/text.h"

#include "compiler/source/diagnostics.h"

#include <llvm/Support/JSON.h>

namespace rulec::command {

void Statistics::endPhase(llvm::StringRef name) {
  const Clock::time_point start = std::exchange(phaseStart_, Clock::now());
  phaseSeconds_.emplace_back(name, std::chrono::duration<double>(phaseStart_ - start).count());
}

double Statistics::totalSeconds() const { return llvm::sum_of(llvm::make_second_range(phaseSeconds_)); }

void Statistics::printTable(llvm::raw_ostream& out) const {
  std::vector<std::pair<std::string, size_t>> fired;
  size_t width = llvm::StringRef("bytes").size();
  for (const auto& [rule, count] : report_.rewrites)
    width = std::max(width, fired.emplace_back(printable(rule), count).first.size());
  llvm::stable_sort(fired, [](const auto& a, const auto& b) { return a.second > b.second; });

  out << (fired.empty() ? "no rule fired\n" : fmt::format("{:<{}}  {:>11}\n", "rule", width, "fired"));
  for (const auto& [rule, count] : fired)
    out << fmt::format("{:<{}}  {:>11}\n", rule, width, count);

  const auto row = [&](llvm::StringRef heading, const auto& left, const auto& right) {
    out << fmt::format("{:<{}}  {:>11}  {:>11}\n", heading, width, left, right);
  };
  out << '\n';
  row("", "before", "after");
  row("ops", report_.before.ops, report_.after.ops);
  row("bytes", report_.before.bytes, report_.after.bytes);
}

std::string Statistics::json() const {
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::json::OStream json(out, /*IndentSize=*/2);
  json.object([&] {
    json.attribute("nodes_before", report_.before.ops);
    json.attribute("nodes_after", report_.after.ops);
    json.attribute("bytes_before", report_.before.bytes);
    json.attribute("bytes_after", report_.after.bytes);
    json.attributeObject("rewrites", [&] {
      for (const auto& [rule, count] : report_.rewrites)
        json.attribute(validText(rule), count);
    });
    json.attributeObject("seconds", [&] {
      const auto time = [&](llvm::StringRef phase, double seconds) {
        json.attributeBegin(phase);
        json.rawValue(fmt::format("{:.6f}", seconds));
        json.attributeEnd();
      };
      for (const auto& [phase, seconds] : phaseSeconds_)
        time(phase, seconds);
      time("total", totalSeconds());
    });
  });
  return text + "\n";
}

} // namespace rulec::command
