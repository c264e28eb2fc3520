#include "compiler/command/messages.h"

#include "compiler/graph_text/graph_format.h"

namespace rulec::command {

void report(const Environment& environment, llvm::StringRef place, Severity severity,
            llvm::StringRef message) {
  using Colors = llvm::raw_ostream::Colors;
  static constexpr std::pair<llvm::StringLiteral, Colors> styles[] = {
      {"error: ", Colors::RED}, {"warning: ", Colors::MAGENTA}, {"note: ", Colors::CYAN}};
  const auto& [label, color] = styles[static_cast<size_t>(severity)];

  llvm::raw_ostream& err = environment.err;
  err << printable(place) << ": ";
  if (err.has_colors())
    err.changeColor(color, /*Bold=*/true);
  err << label;
  if (err.has_colors())
    err.resetColor();
  err << printable(message.rtrim()) << '\n';
}

ExitStatus fail(const Environment& environment, llvm::StringRef place, llvm::Error error) {
  llvm::handleAllErrors(
      std::move(error), [&](const graph_text::SourceError& mistakes) { mistakes.log(environment.err); },
      [&](const llvm::ErrorInfoBase& other) {
        report(environment, place, Severity::Error, other.message());
      });
  return ExitStatus::Failure;
}

ExitStatus wrongUsage(const Environment& environment, llvm::StringRef message) {
  report(environment, programName, Severity::Error, message);
  return ExitStatus::WrongUsage;
}

std::string counted(size_t count, llvm::StringRef noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace rulec::command
