// Keeps a runtime that crashes or hangs from taking the verifier with it.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace rulec::verify {

/// Gives the answer of the running task, which stands unless it gives another. So a task says beforehand
/// what it would mean if it got no further.
using Answer = llvm::function_ref<void(llvm::StringRef)>;

/// Runs the tasks in order in a child process, until one returns false, and gives their answers. A task that
/// crashes or takes many seconds is ended, and a new child goes on with the next. The caller must have no
/// other thread that is at work.
llvm::Expected<std::vector<std::string>> runIsolated(size_t taskCount,
                                                     llvm::function_ref<bool(size_t, Answer)> task);

} // namespace rulec::verify
