// Each mode has a file of its own and a row in modes.cpp.
#pragma once

#include "tools/command/options.h"

namespace rulec::command {

ExitStatus runApply(const Options& options, const Environment& environment);
ExitStatus runCompare(const Options& options, const Environment& environment);
ExitStatus runCheck(const Options& options, const Environment& environment);
ExitStatus runTest(const Options& options, const Environment& environment);
ExitStatus runVerify(const Options& options, const Environment& environment);
ExitStatus runList(const Options& options, const Environment& environment);
ExitStatus runOps(const Options& options, const Environment& environment);
ExitStatus runDump(const Options& options, const Environment& environment);
ExitStatus runEmitCpp(const Options& options, const Environment& environment);
ExitStatus runPrint(const Options& options, const Environment& environment);
ExitStatus runFind(const Options& options, const Environment& environment);
ExitStatus runDraft(const Options& options, const Environment& environment);
ExitStatus runFormat(const Options& options, const Environment& environment);
ExitStatus runLanguageServer(const Options& options, const Environment& environment);
ExitStatus runHelp(const Options& options, const Environment& environment);
ExitStatus runVersion(const Options& options, const Environment& environment);

} // namespace rulec::command
