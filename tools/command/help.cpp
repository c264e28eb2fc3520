#include "compiler/graph_text/formats.h"
#include "tools/command/messages.h"
#include "tools/command/modes.h"

namespace rulec::command {
namespace {

void printOverview(llvm::raw_ostream& out) {
  out << "rulec rewrites machine-learning graphs with rules.\n";
  llvm::StringRef group;
  for (const Mode& mode : modes()) {
    if (std::exchange(group, mode.group) != mode.group)
      out << '\n' << group << ":\n";
    out << fmt::format("  {:<31}{}\n", fmt::format("{} {}", mode.flag, mode.usage), mode.help);
  }
  out << "\nRULES is a .rules file, a folder of them, or 'builtin' for the shipped rules.\n"
      << "MODEL is one of " << modelExtensions() << ".\n"
      << "\nExamples:\n"
         "  rulec --apply builtin model.onnx --validate\n"
         "  rulec --apply mine.rules model.onnx -o small.onnx --explain my_rule\n";
}

void printFlags(llvm::raw_ostream& out, const Mode& mode) {
  const bool hasFlags = llvm::any_of(flags(), [&](const Flag& flag) { return accepts(mode, flag); });
  out << fmt::format("rulec {} {}\n  {}\n{}", mode.flag, mode.usage, mode.help, hasFlags ? "\n" : "");
  for (const Flag& flag : flags())
    if (accepts(mode, flag))
      out << fmt::format("  {:<24}{}\n", fmt::format("{} {}", flag.flag, flag.value), flag.help);
}

} // namespace

ExitStatus runHelp(const Options& options, const Environment& environment) {
  if (options.topic)
    printFlags(environment.out, *options.topic);
  else
    printOverview(environment.out);
  return ExitStatus::Success;
}

ExitStatus runVersion(const Options& /*options*/, const Environment& environment) {
  environment.out << programName << " " RULEC_VERSION "\n";
  return ExitStatus::Success;
}

} // namespace rulec::command
