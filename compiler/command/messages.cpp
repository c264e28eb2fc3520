#include "compiler/command/messages.h"

#include "compiler/graph_text/graph_format.h"
#include "compiler/source/print.h"

namespace rulec::command {

void report(const Environment& environment, llvm::StringRef place, Severity severity,
            llvm::StringRef message) {
  environment.err << printable(place) << ": ";
  printSeverity(environment.err, severity);
  environment.err << printable(message.rtrim()) << '\n';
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

} // namespace rulec::command
