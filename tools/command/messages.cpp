#include "tools/command/messages.h"

#include "compiler/graph_text/graph_format.h"
#include "compiler/source/print.h"

namespace rulec::command {

char Reported::ID = 0;

void report(const Environment& environment, llvm::StringRef place, Severity severity,
            llvm::StringRef message) {
  environment.err << printable(place) << ": ";
  printSeverity(environment.err, severity);
  environment.err << printable(message.rtrim()) << '\n';
}

void report(const Environment& environment, const job::Message& message) {
  using enum job::Message::Kind;
  if (message.kind == Listing)
    return printDiagnostic(environment.err, Sources(), {Severity::Note, {}, message.text, {}});
  const Severity severity = message.kind == Error     ? Severity::Error
                            : message.kind == Warning ? Severity::Warning
                                                      : Severity::Note;
  report(environment, message.place.empty() ? programName : llvm::StringRef(message.place), severity,
         message.text);
}

ExitStatus fail(const Environment& environment, llvm::StringRef place, llvm::Error error) {
  ExitStatus status = ExitStatus::Failure;
  llvm::handleAllErrors(
      std::move(error), [&](const graph_text::SourceError& mistakes) { mistakes.log(environment.err); },
      [&](const Reported& earlier) { status = earlier.status; },
      [&](const job::Failure& ofJob) {
        for (const job::Message& message : ofJob.messages)
          report(environment, message);
        if (ofJob.liesInRequest)
          status = ExitStatus::WrongUsage;
      },
      [&](const llvm::ErrorInfoBase& other) {
        report(environment, place, Severity::Error, other.message());
      });
  return status;
}

ExitStatus wrongUsage(const Environment& environment, llvm::StringRef message) {
  report(environment, programName, Severity::Error, message);
  return ExitStatus::WrongUsage;
}

llvm::Error flushResults(const Environment& environment) {
  environment.out.flush();
  auto* file = dynamic_cast<llvm::raw_fd_ostream*>(&environment.out);
  if (!file || !file->has_error())
    return llvm::Error::success();
  const std::error_code cause = file->error();
  file->clear_error();
  if (cause == std::errc::broken_pipe)
    return llvm::Error::success();
  return failure("cannot write the output: {}", cause.message());
}

} // namespace rulec::command
