#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <stop_token>

namespace rulec::python {

/// `pause` waits until the caller's thread has had its say, after which `stop` may be requested.
using Work = llvm::function_ref<void(std::stop_token stop, llvm::function_ref<void()> pause)>;

/// Does `work` without the GIL, and throws what it throws. `catchUp` runs with the GIL when the work pauses,
/// and when it has ended. If that throws, or one of Python's signal handlers does, as that of Ctrl-C, the
/// work is asked to stop, and the exception goes on once it has.
///
/// Python runs its handlers only on the main thread, and only when asked. The work cannot ask from within
/// ONNX Runtime, so it gets a thread of its own, while the caller's keeps asking.
void runInterruptibly(Work work, llvm::function_ref<void()> catchUp);

} // namespace rulec::python
