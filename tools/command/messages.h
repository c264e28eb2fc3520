// What the command says on standard error. A message is one line, and shows control codes as text.
#pragma once

#include "compiler/source/diagnostics.h"
#include "runtime/job/message.h"
#include "tools/command/command.h"

namespace rulec::command {

/// The place of a message that is about no file.
inline constexpr llvm::StringRef programName = "rulec";

/// Ends a job for a failure that the command has reported already.
class Reported : public llvm::ErrorInfo<Reported> {
public:
  static char ID; // NOLINT(readability-identifier-naming): the name that LLVM looks for.

  explicit Reported(ExitStatus exitStatus) : status(exitStatus) {}

  void log(llvm::raw_ostream& /*out*/) const override {}
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  ExitStatus status;
};

/// `place: severity: message`
void report(const Environment& environment, llvm::StringRef place, Severity severity,
            llvm::StringRef message);
void report(const Environment& environment, const job::Message& message);

/// These report an error and return the status to exit with. A `job::Failure` has places of its own.
ExitStatus fail(const Environment& environment, llvm::StringRef place, llvm::Error error);
ExitStatus wrongUsage(const Environment& environment, llvm::StringRef message);

/// Fails if some of the results could not be written since the last call, unless their reader has gone.
llvm::Error flushResults(const Environment& environment);

} // namespace rulec::command
