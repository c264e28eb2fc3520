#include "compiler/command/messages.h"
#include "compiler/command/modes.h"
#include "compiler/registry/registry.h"

namespace rulec::command {

ExitStatus runHelp(const Options& /*options*/, const Environment& environment) {
  llvm::raw_ostream& out = environment.out;
  out << "rulec rewrites machine-learning graphs with rules.\n\nModes:\n";
  for (const Mode& mode : modes())
    out << fmt::format("  {:<28}{}\n", fmt::format("{} {}", mode.flag, mode.usage), mode.help);
  out << "\nFlags:\n";
  for (const Flag& flag : flags())
    out << fmt::format("  {:<22}{}\n", fmt::format("{} {}", flag.flag, flag.value), flag.help);
  out << "\nRULES is a .rules file, a folder of them, or 'builtin' for the shipped rules.\n"
      << "MODEL and OUT have their format as an extension: " << modelExtensions() << ".\n"
      << "\nExamples:\n"
         "  rulec --apply builtin model.onnx\n"
         "  rulec --apply builtin --apply mine.rules model.onnx -o small.onnx\n"
         "  rulec --test mine.rules\n";
  return ExitStatus::Success;
}

ExitStatus runVersion(const Options& /*options*/, const Environment& environment) {
  environment.out << programName << " " RULEC_VERSION "\n";
  return ExitStatus::Success;
}

} // namespace rulec::command
