#include "tools/command/validation.h"

#include "runtime/support/error.h"
#include "runtime/support/text.h"

#include <llvm/ADT/SetVector.h>

namespace rulec::command {
namespace {

/// The run that shows a difference, or else the first few.
void printRuns(llvm::raw_ostream& out, const validate::Comparison& comparison) {
  constexpr size_t mostShown = 3;
  llvm::ArrayRef<std::string> runs = comparison.runs;
  if (comparison.differs())
    runs = runs.take_back();
  const llvm::SetVector<llvm::StringRef> distinct(runs.begin(), runs.end());
  for (const llvm::StringRef inputs : distinct.getArrayRef().take_front(mostShown))
    out << "ran on " << printable(inputs) << '\n';
  if (distinct.size() > mostShown)
    out << fmt::format("and on {} more\n", distinct.size() - mostShown);
}

std::string describeLeeway(const validate::Comparison& comparison) {
  if (!comparison.allowsStep)
    return fmt::format("{:g}", comparison.tolerance);
  return comparison.tolerance == 0
             ? "one step"
             : fmt::format("{:g}, and the quantized ones within one step", comparison.tolerance);
}

} // namespace

void printComparison(llvm::raw_ostream& out, const validate::Comparison& comparison) {
  printRuns(out, comparison);
  size_t width = llvm::StringRef("output").size();
  for (const validate::OutputComparison& output : comparison.outputs)
    width = std::max(width, printable(output.name).size());
  if (!comparison.outputs.empty())
    out << fmt::format("\n{:<{}}  largest difference\n", "output", width);
  for (const validate::OutputComparison& output : comparison.outputs)
    out << fmt::format("{:<{}}  {:>18.3g}{}\n", printable(output.name), width, output.largest,
                       output.mismatch.empty() ? "" : "  differs");
  if (comparison.agrees())
    out << fmt::format("\nthe outputs agree within {}\n", describeLeeway(comparison));
  out.flush();
}

} // namespace rulec::command
